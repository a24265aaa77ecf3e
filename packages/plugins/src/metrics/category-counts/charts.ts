import type { Chart, Groups } from "evenhand/plugin";
import { groupColour } from "../../shared/results/comparisons.js";
import { capitalised } from "../../shared/results/wording.js";
import type { Context } from "./findings.js";

/** The most rows that a chart shows. The table has them all. */
const MOST_ROWS = 200;

export function buildCharts(
  { system, noun, label, ratios, predicted, nameOf }: Context,
  groups: Groups,
  findings: readonly number[],
): Chart[] {
  if (predicted.length > MOST_ROWS) return [];
  const reference = groups.levels[groups.reference]!;
  const colour = { ...groupColour("group", groups.levels, reference), legend: null };
  const charts: Chart[] = [];
  if (predicted.some((row) => row.predicted !== null)) {
    charts.push({
      title: `${system}: ${label}s per ${noun}, by category`,
      description: "Dots are the counts that the model expects, and lines are 95% intervals.",
      ...intervalChart("predicted", "predicted", colour, {
        title: capitalised(`${label}s per ${noun}`),
        scale: { zero: true },
      }),
    });
  }
  if (ratios.some((row) => row.ratio)) {
    const bounds = ratios.flatMap(({ low, high }) => (low && high ? [1 / low, high] : []));
    const reach = Math.max(1.25, ...bounds) * 1.05;
    const ticks = reach > 10 ? [100, 10] : reach > 4 ? [8, 4, 2] : reach > 2 ? [4, 2] : [2, 1.25];
    const values = [...ticks.map((tick) => 1 / tick), 1, ...ticks];
    const parity = { mark: { type: "rule", strokeDash: [3, 3], aria: false }, encoding: { x: { datum: 1 } } };
    const x = {
      title: `Times as many as ${nameOf(reference)}`,
      scale: { type: "log", domain: [1 / reach, reach], nice: false },
      axis: { values, format: "~g" },
    };
    charts.push({
      title: `${system}: ratio to ${nameOf(reference)}`,
      findings,
      description: "1 is parity. A 95% interval that crosses the dashed line could be chance.",
      ...intervalChart("ratios", "ratio", colour, x, [parity]),
    });
  }
  return charts;
}

/** A dot with its interval for each group, in one panel per category. */
function intervalChart(table: string, field: string, color: object, x: object, behind: object[] = []) {
  const y = { field: "group", type: "nominal", title: null };
  const figure = (name: string) => `format(datum.${name}, '.2f')`;
  const tip = `datum.category + ', ' + datum.group + ': ' + ${figure(field)} + ' (' + ${figure("low")} + ' to ' + ${figure("high")} + ')'`;
  return {
    data: { name: table },
    transform: [{ filter: `datum.${field} > 0` }, { calculate: tip, as: "tip" }],
    facet: {
      row: {
        field: "category",
        type: "nominal",
        title: null,
        header: {
          labelOrient: "top",
          labelAnchor: "start",
          labelPadding: 2,
          labelFontWeight: "bold",
          labelLimit: 320,
        },
      },
    },
    spacing: 8,
    spec: {
      width: 320,
      height: { step: 20 },
      layer: [
        ...behind,
        {
          mark: { type: "rule", strokeWidth: 2, aria: false },
          encoding: { y, color, x: { field: "low", type: "quantitative", ...x }, x2: { field: "high" } },
        },
        {
          mark: { type: "point", filled: true, size: 60, opacity: 1 },
          encoding: { y, color, x: { field, type: "quantitative" }, description: { field: "tip" } },
        },
        {
          mark: { type: "text", align: "left", dx: 8, aria: false },
          encoding: { y, x: { value: "width" }, text: { field, format: ".2f" } },
        },
      ],
    },
  };
}
