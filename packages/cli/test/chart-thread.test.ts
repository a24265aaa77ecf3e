import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { drawChart } from "@evenhand/report/draw";
import { expect, it } from "vitest";
import { folderWith, ROOT } from "#support";
import { startChartThread } from "../src/chart-thread.js";

const result = { tables: { rates: { columns: [], rows: [{ group: "f_1", rate: 0.25 }] } } };
const options = { widths: [560, 290], names: new Map([["f_1", "Women"]]) };
const chart = {
  data: { name: "rates" },
  mark: "bar",
  width: 400,
  encoding: { x: { field: "rate", type: "quantitative" }, y: { field: "group", type: "nominal" } },
};

it("draws what this thread would, and goes on after a chart that fails", async () => {
  const draw = startChartThread(pathToFileURL(join(ROOT, "dist/chart-worker.js")));
  const linked = { ...chart, data: { url: "rates.csv" } };
  const [refused, drawn] = await Promise.allSettled(
    [linked, chart].map((each) => draw(each, result, options)),
  );
  expect(refused.reason.message).toMatch(/may not load or link/);
  expect(drawn.value).toEqual(await drawChart(chart, result, options));
  expect(drawn.value[1]).toContain(">Women<");
});

it("fails every chart, and waits for none, once the thread has died", async () => {
  const folder = folderWith({ "worker.mjs": 'throw new Error("out of memory");' });
  const draw = startChartThread(pathToFileURL(join(folder, "worker.mjs")));
  await expect(draw(chart, result, options)).rejects.toThrow("out of memory");
  await expect(draw(chart, result, options)).rejects.toThrow("out of memory");
});
