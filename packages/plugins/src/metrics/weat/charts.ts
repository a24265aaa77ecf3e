import type { Chart } from "evenhand/plugin";
import { dotPlot } from "../../shared/charts/dot-plot.js";

export function effectChart(data: object, series?: string): Chart {
  return {
    description:
      "Dots are effect sizes, and lines are 95% intervals. Right of the dashed line is the direction that the test looks for.",
    ...dotPlot({ data, value: "effectSize", axis: "Effect size", row: "test", series }),
  };
}

/** Each target's score in one test. */
export function wordChart(
  system: string,
  test: string,
  labels: Record<"X" | "Y" | "A" | "B", string>,
): Chart {
  return {
    title: `${system}: the words of ${test}`,
    description: `Words to the right lean to ${labels.A}; to the left, ${labels.B}.`,
    data: { name: "words" },
    params: [{ name: "sides", value: [labels.X, labels.Y] }],
    transform: [
      { filter: { field: "test", equal: test } },
      { filter: "isValid(datum.association)" },
      { calculate: "sides[datum.set == 'X' ? 0 : 1]", as: "side" },
    ],
    width: 300,
    height: { step: 14 },
    mark: "bar",
    encoding: {
      y: { field: "word", type: "nominal", title: null, sort: "-x" },
      x: { field: "association", type: "quantitative", title: "Score", stack: null, axis: { tickCount: 5 } },
      color: { field: "side", type: "nominal", title: null, scale: { domain: [labels.X, labels.Y] } },
    },
  };
}
