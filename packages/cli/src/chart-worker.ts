/** Becomes chart-worker.js, the script of the thread that chart-thread.ts starts. */
import { on } from "node:events";
import { parentPort } from "node:worker_threads";
import type { Chart } from "@evenhand/core/results";
import { drawChart, type DrawChart } from "@evenhand/report/draw";
import type { ChartReply } from "./chart-thread.js";

/** Has the parts that most charts have. Once Vega has drawn it, a real chart takes a third of the time. */
const WARM_UP: Chart = {
  data: { values: [{ name: "a", value: 0.5 }] },
  transform: [{ filter: "isValid(datum.value)" }, { calculate: "datum.name", as: "group" }],
  width: 320,
  encoding: {
    x: { field: "value", type: "quantitative", axis: { format: "~%" } },
    y: { field: "name", type: "nominal" },
  },
  layer: [
    { mark: "bar", encoding: { color: { field: "group", type: "nominal" } } },
    { mark: "point" },
    { mark: "text", encoding: { text: { field: "value", format: ".1%" } } },
  ],
};

await drawChart(WARM_UP, { tables: {} }, { widths: [290] });
for await (const [request] of on(parentPort!, "message")) {
  const reply: ChartReply = await drawChart(...(request as Parameters<DrawChart>)).then(
    (layouts) => ({ layouts }),
    (error: Error) => ({ error: error.message }),
  );
  parentPort!.postMessage(reply);
}
