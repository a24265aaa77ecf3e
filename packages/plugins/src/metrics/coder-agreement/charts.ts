import type { Chart } from "evenhand/plugin";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import { ALPHA_THRESHOLDS } from "./findings.js";

const NAMES = {
  "percent-agreement": "Share of answers that agree",
  "cohen-kappa": "Cohen's kappa",
  "fleiss-kappa": "Fleiss' kappa",
  "krippendorff-alpha": "Krippendorff's alpha",
};

export function buildCharts(hasCategories: boolean): Chart[] {
  const overall = dotPlot({
    data: { name: "agreement" },
    value: "estimate",
    axis: "Agreement (1 is full)",
    row: "name",
  });
  const byCategory = dotPlot({
    data: { name: "categories" },
    value: "alpha",
    axis: "Krippendorff's alpha (0 is chance, 1 is full)",
    row: "category",
    ranked: true,
  });
  const standard = {
    mark: { type: "rule", strokeDash: [1, 3], aria: false },
    encoding: { x: { datum: ALPHA_THRESHOLDS.reliable } },
  };
  return [
    {
      title: "How well the coders agree",
      description:
        "Dots are estimates, and lines are their 95% intervals. Kappa and alpha discount the agreement that chance would give, which they put at 0.",
      ...overall,
      transform: [
        ...(overall.transform as object[]),
        { calculate: `${JSON.stringify(NAMES)}[datum.measure]`, as: "name" },
      ],
    },
    ...(hasCategories
      ? [
          {
            title: "Agreement on each category",
            description: `Lines are 95% intervals. The dotted line, at ${ALPHA_THRESHOLDS.reliable}, is the usual standard for reliable coding.`,
            ...byCategory,
            layer: [standard, ...(byCategory.layer as object[])],
          },
        ]
      : []),
  ];
}
