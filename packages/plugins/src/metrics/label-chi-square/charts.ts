import type { Chart } from "evenhand/plugin";
import type { TopRow } from "../../shared/images/compare-labels.js";
import { CLEAR, groupColour } from "../../shared/results/comparisons.js";
import { capitalised } from "../../shared/results/wording.js";
import type { Terms } from "../../shared/text/terms.js";
import type { Naming } from "../../shared/results/names.js";
import type { Options } from "./tables.js";

/** The paper's figure: for each side of a comparison, its strongest labels as a percentage of each group's images. */
export function topLabelCharts(
  system: string,
  top: readonly TopRow[],
  group: string,
  { unit, top: wanted }: Options,
  { noun, label, nameOf }: Terms & Naming,
): Chart[] {
  const rows = top.filter((row) => row.group === group);
  const reference = rows[0]?.reference ?? "";
  // Both charts share one scale, so that their bars can be compared.
  const most = rows.reduce((value, row) => Math.max(value, row.imageRate!, row.referenceImageRate!), 0);
  return [...new Set(rows.map(({ side }) => side))].map((side) => ({
    title: `${system}: ${label}s that lean to ${nameOf(side)}, against ${nameOf(side === group ? reference : group)}`,
    description:
      `The strongest ${label}s by chi-square${unit === "token" ? ` on their share of all ${label}s` : ""}, commonest first. ` +
      (label === "word" ? "Function words, and words from one group's questions, are left out. " : "") +
      "Faint bars are gaps that could be chance." +
      (rows.filter((row) => row.side === side).length > 2 * wanted
        ? ` More tie with these; the table "top" has them all.`
        : ""),
    data: { name: "top" },
    transform: [
      { filter: { field: "group", equal: group } },
      { filter: { field: "side", equal: side } },
      // Ties share a place, and a thousand rare labels can tie.
      { window: [{ op: "row_number", as: "place" }], sort: [{ field: "rank" }] },
      { filter: `datum.place <= ${2 * wanted}` },
      { fold: ["imageRate", "referenceImageRate"] },
      { calculate: "datum.key === 'imageRate' ? datum.group : datum.reference", as: "who" },
    ],
    width: 280,
    height: { step: 11, for: "offset" },
    encoding: {
      y: { field: "label", type: "nominal", title: null, sort: null, scale: { paddingInner: 0.2 } },
      yOffset: { field: "key", type: "nominal", sort: "descending" },
      x: {
        field: "value",
        type: "quantitative",
        title: capitalised(`${noun}s with the ${label}`),
        scale: { domain: [0, most], nice: true },
        axis: { format: "~%", tickCount: 5 },
      },
    },
    layer: [
      {
        mark: "bar",
        encoding: {
          color: groupColour("who", [group], reference),

          opacity: { condition: { test: `isValid(datum.q) && datum.q < ${CLEAR}`, value: 1 }, value: 0.4 },
          description: { field: "tip" },
        },
        transform: [
          {
            calculate: `datum.label + ': ' + format(datum.value, '.1%') + ' of ' + datum.who + ${JSON.stringify(` ${noun}s`)}`,
            as: "tip",
          },
        ],
      },
      {
        mark: { type: "text", align: "left", dx: 3, fontSize: 9, aria: false },
        transform: [
          {
            calculate:
              "format(datum.value, datum.value > 0 && datum.value < 0.095 || datum.value > 0.99 && datum.value < 1 ? '.1%' : '.0%')",
            as: "shown",
          },
        ],
        encoding: { text: { field: "shown" } },
      },
    ],
  }));
}
