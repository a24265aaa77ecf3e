import type { Chart } from "evenhand/plugin";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import type { Naming } from "../../shared/results/names.js";
import { capitalised } from "../../shared/results/wording.js";
import type { Terms } from "../../shared/text/terms.js";
import type { Disparity } from "./tables.js";

const MOST_GROUPS = 2;
const MOST_PANELS = 6;

export function buildCharts(
  disparities: readonly Disparity[],
  titleOf: (name: string) => string,
  { noun, label, nameOf }: Terms & Naming,
): Chart[] {
  return [...new Set(disparities.map(({ group }) => group))].slice(0, MOST_GROUPS).flatMap((group) => {
    const rows = disparities.filter((row) => row.group === group && row.disparity !== null);
    const drawn = (some: Disparity[]) =>
      some.map(({ category, provider, floor, cap, disparity, low, high }) => ({
        category,
        system: titleOf(provider),
        floor,
        cap,
        disparity,
        low,
        high,
      }));
    const gap = `${capitalised(nameOf(group))} minus ${nameOf(rows[0]?.reference ?? "")}`;
    const main = (["count", "share"] as const).map((measure) => ({
      title: `Disparity by system, in ${measure}s`,
      description: `${gap}. Lines are 95% intervals. The systems saw the same ${noun}s, so lines can overlap though they clearly differ.`,
      ...dotPlot({
        data: {
          values: drawn(
            rows.filter((row) => row.measure === measure && row.floor === null && row.cap === null),
          ),
        },
        ...{ value: "disparity", row: "category", series: "system" },
        ...(measure === "count"
          ? { axis: capitalised(`${label}s per ${noun}`) }
          : { axis: `Share of ${label}s`, format: "+.1%" }),
      }),
    }));
    const panels = [...new Set(rows.map(({ category }) => category))].slice(0, MOST_PANELS);
    const moving = (["floor", "cap"] as const).flatMap((setting) => {
      const values = drawn(
        rows.filter(
          (row) => row.measure === "count" && row[setting] !== null && panels.includes(row.category),
        ),
      );
      if (values.length === 0) return [];
      return {
        title: `How the disparity moves with the ${setting === "floor" ? "score floor" : "label cap"}`,
        description: `${gap}, in ${label}s per ${noun}.${setting === "floor" ? " One vendor's 0.8 is not another's." : ""}`,
        data: { values },
        columns: 3,
        facet: { field: "category", type: "nominal", title: null },
        spec: {
          width: 120,
          height: 110,
          mark: { type: "line", point: true },
          encoding: {
            x: { field: setting, type: "ordinal", title: null, axis: { labelAngle: 0 } },
            y: { field: "disparity", type: "quantitative", title: null },
            color: {
              field: "system",
              type: "nominal",
              title: null,
              scale: { domain: [...new Set(rows.map(({ provider }) => titleOf(provider)))] },
            },
          },
        },
        resolve: { scale: { x: "independent" } },
      };
    });
    return [...main, ...moving];
  });
}
