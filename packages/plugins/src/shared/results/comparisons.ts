import {
  counted,
  InputError,
  listed,
  quoted,
  type Column,
  type Groups,
  type MetricData,
} from "evenhand/plugin";

/** A finding is stated when its q-value is below this. */
export const CLEAR = 0.05;

const SMALL_GROUP = 10;

export const isClear = ({ q }: { q: number | null }) => q !== null && q < CLEAR;

/** The levels that are compared with the reference. */
export function comparedLevels({ levels, reference }: Groups): number[] {
  return [...levels.keys()].filter((level) => level !== reference);
}

export const comparisonColumns = {
  group: { name: "group", type: "string", values: "groups", description: "The group." },
  reference: {
    name: "reference",
    type: "string",
    values: "groups",
    description: "The reference group, which `group` is compared with.",
  },
  p: {
    name: "p",
    type: "number",
    format: "p",
    description: "How often chance alone would give a gap this large, for this row taken by itself.",
  },
  q: {
    name: "q",
    type: "number",
    format: "p",
    description:
      "p, adjusted for the number of rows tested (Benjamini-Hochberg). Below 0.05 counts as clear.",
  },
  reason: { name: "reason", type: "string", description: "Why a value in this row could not be estimated." },
} as const satisfies Record<string, Column>;

export function intervalColumns(format?: "percent"): Column[] {
  return [
    { name: "low", type: "number", format, description: "The lower end of the 95% interval." },
    { name: "high", type: "number", format, description: "The upper end of the 95% interval." },
  ];
}

export function smallGroupWarnings(
  { levels, sizes }: Pick<Groups, "levels" | "sizes">,
  noun = "image",
): string[] {
  const small = levels.flatMap((level, at) =>
    sizes[at]! < SMALL_GROUP ? [`${level} has only ${counted(sizes[at]!, noun)}`] : [],
  );
  return small.length
    ? [
        `${listed(small, 6)}. So few say little about a group: only a very large disparity could show, and one ${noun} can decide it.`,
      ]
    : [];
}

/** Refuses clustered rows, for a metric that takes rows as independent and would flag far too much. */
export function refuseClusters(id: string, { datasets }: MetricData): void {
  for (const { name, clusters, pairs, table } of datasets) {
    if (pairs && pairs.levels.length < pairs.codes.filter((code) => code >= 0).length)
      throw new InputError(`the dataset ${quoted(name)} has pairs, and ${id} cannot allow for them.`, {
        fix: "`aggregate` or `pivot` it to one row per pair.",
      });
    const clustered = clusters ? clusters.codes.filter((code) => code >= 0).length : 0;
    if (!clusters || clusters.levels.length === clustered) continue;
    throw new InputError(
      `the dataset ${quoted(name)} has ${counted(table.size, "row")} in ${counted(clusters.levels.length, "cluster")}, ` +
        `and ${id} cannot allow for clusters: its p-values and intervals would be far too small.`,
      { fix: "`aggregate` it to one row per cluster." },
    );
  }
}

/** Colours by group, with the reference first so that it looks the same in every chart. */
export function groupColour(field: string, groups: readonly string[], reference: string) {
  return {
    field,
    type: "nominal",
    title: null,
    scale: { domain: [reference, ...groups.filter((group) => group !== reference)] },
  };
}
