import { expect, it } from "vitest";
import { errorsOf, run } from "#support";

const show = {
  id: "show",
  needs: () => ({ datasets: true }),
  create: () => ({
    run: ({ datasets }) => ({ findings: [...datasets[0].table.cells("before")], tables: {} }),
  }),
};
const options = { plugins: [{ name: "show", apiVersion: 1, metrics: [show] }] };
const PANEL = "country,year,bias\nNA,2010,3\nDE,2000,10\nNA,1990,1\nDE,2020,30\nNA,2000,2\nDE,1990,NA\n";
const files = (lag, table = PANEL) => ({
  "panel.csv": table,
  "audit.yaml": {
    datasets: {
      d: { file: "panel.csv", lag: { before: { from: "bias", by: "country", time: "year", ...lag } } },
    },
    metrics: { m: { use: "show" } },
  },
});

it.each([
  [{ back: 10 }, PANEL, ["2", "", "", "", "1", ""]],
  [{ back: 20 }, PANEL, ["1", "", "", "10", "", ""]],
  [{ back: -10 }, PANEL, ["", "", "2", "", "3", "10"]],
  [{ by: undefined, back: 0.1 }, "year,bias\n0.3,c\n0.2,b\n0.1,a\n", ["b", "a", ""]],
])("lags within a unit by time, whatever the order and the gaps: %j", async (lag, table, expected) => {
  expect((await run(files(lag, table), options)).results[0].findings).toEqual(expected);
});

it("counts the rows with no unit or time", async () => {
  const { results } = await run(files({ back: 10 }, `${PANEL},2000,5\nDE,,6\n`), options);
  expect(results[0].warnings.join()).toContain('"before" is empty in 2 rows');
});

it.each([
  [{}, PANEL, "no two rows of one unit are 1 apart"],
  [{ back: 0 }, PANEL, "would only copy"],
  [{ back: 10 }, `${PANEL}DE,2000,11\n`, 'more than one row has country "DE" and year "2000"'],
  [{ from: "bais" }, PANEL, 'Did you mean "bias"'],
  [{ time: "country" }, PANEL, "number"],
])("refuses %j", async (lag, table, message) => {
  expect(await errorsOf(files(lag, table), options)).toEqual([expect.stringContaining(message)]);
});
