import { planAudit } from "evenhand";
import { expect, it } from "vitest";
import { csv, folderWith, times } from "#support";

const rows = times(2000, (at) => ({
  g: "ab"[at % 2],
  truth: Number(at < 400),
  flagged: Number(at < 60),
  grade: at % 5,
}));
const powerOf = async (metric, gate) => {
  const audit = {
    datasets: { d: { file: "rows.csv" } },
    metrics: { m: { ...metric, group: "g" } },
    gates: { g: { metric: "m", ...gate } },
  };
  return (await planAudit(folderWith({ "rows.csv": csv(rows), "audit.yaml": audit }))).power;
};

it("plans each error rate on the rows that it is a share of", async () => {
  const { metrics, gates } = await powerOf(
    { use: "error-rates", truth: "truth", prediction: "flagged" },
    { table: "gaps", where: { measure: "false-negative" }, within: [-0.05, 0.05] },
  );
  const sizes = Object.fromEntries(metrics.map(({ outcome, comparisons }) => [outcome, comparisons[0].rows]));
  expect(sizes).toEqual({
    selection: 1000,
    accuracy: 1000,
    "false-positive": 800,
    "false-negative": 200,
    precision: 30,
  });
  // Two rates need 4,203 rows for this margin, and a fifth of the rows count.
  expect(gates[0].needed.rows / 5).toBeCloseTo(4203, -1);
});

it("plans a value as a rate with `positive`, and otherwise by its own spread", async () => {
  const gate = { table: "differences", within: [-0.1, 0.1] };
  const rate = await powerOf({ use: "group-difference", value: "grade", positive: 4 }, gate);
  const mean = await powerOf({ use: "group-difference", value: "grade" }, gate);
  expect([rate, mean].map(({ metrics }) => metrics[0].kind)).toEqual(["rate", "number"]);
  expect(mean.gates[0].spread.assumed).toBeCloseTo(Math.SQRT2, 2);
});
