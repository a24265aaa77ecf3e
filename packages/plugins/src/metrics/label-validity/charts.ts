import type { Chart } from "evenhand/plugin";
import { dotPlot } from "../../shared/charts/dot-plot.js";

export function buildCharts(system: string, hasCurve: boolean): Chart[] {
  const x = {
    field: "threshold",
    type: "quantitative",
    title: "Score at least",
    scale: { zero: false, nice: false },
    axis: { tickCount: 6 },
  };
  const y = {
    type: "quantitative",
    title: "Ticked",
    scale: { zero: false },
    axis: { format: "~%", tickCount: 5 },
  };
  const curve = {
    title: `${system}: agreement against its score`,
    description:
      "The share of its labels that people ticked, among those with at least each score. The band is the 95% interval.",
    ...{ data: { name: "curve" }, width: 340, height: 200 },
    layer: [
      {
        mark: { type: "area", opacity: 0.2, aria: false },
        encoding: { x, y: { ...y, field: "low" }, y2: { field: "high" } },
      },
      { mark: { type: "line", point: true }, encoding: { x, y: { ...y, field: "rate" } } },
    ],
  };
  return [
    {
      title: `${system}: real labels against decoys`,
      description: "The share that people ticked. Lines are 95% intervals.",
      ...dotPlot({
        data: { name: "rates" },
        value: "rate",
        axis: "Ticked",
        row: "group",
        series: "kind",
        format: ".0%",
      }),
    },
    ...(hasCurve ? [curve] : []),
  ];
}
