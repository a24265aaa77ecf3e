import type { Chart } from "evenhand/plugin";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import type { Naming } from "../../shared/results/names.js";
import type { Rows } from "./rows.js";
import type { Measure } from "./tables.js";

const NAMES: Record<Measure, string> = {
  selection: "Flagged",
  accuracy: "Right",
  "false-positive": "Wrongly flagged",
  "false-negative": "Missed",
  precision: "Flags that are right",
  auc: "Ranking (AUC)",
};

/** Past this many groups, colours cannot be told apart, so each measure gets a chart with a row for each group. */
const MOST_COLOURS = 4;

export function drawCharts({ rates, gaps }: Rows, { nameOf }: Naming): Chart[] {
  const measures = [...new Set(rates.map(({ measure }) => measure))];
  const share = { data: { name: "rates" }, value: "rate", axis: "Rate", format: ".1%" };
  const description = "Dots are rates, and lines are 95% intervals.";
  if (rates.length > MOST_COLOURS * measures.length)
    return measures.map((measure) => ({
      title: `${NAMES[measure]}, by group`,
      description,
      ...dotPlot({ ...share, row: "group", filter: `datum.measure === "${measure}"` }),
    }));
  const byMeasure = { row: "name", rowOf: `${JSON.stringify(NAMES)}[datum.measure]`, series: "group" };
  return [
    { title: "Rates by group", description, ...dotPlot({ ...share, ...byMeasure }) },
    {
      title: `Gaps against ${nameOf(gaps[0]!.reference)}`,
      description: "Dots are a group's rate minus the reference's, and lines are 95% intervals.",
      ...dotPlot({ data: { name: "gaps" }, value: "difference", axis: "Gap", format: "+.1%", ...byMeasure }),
    },
  ];
}
