import type { Column } from "@evenhand/core/results";
import { findLabel, selectRows, type ResultKey, type RowData } from "./result-rows.js";

export type LabelKind = "labels" | "objects" | "faces";

export function labelKindOf({ values }: Column): LabelKind | undefined {
  return values === "labels" || values === "objects" || values === "faces" ? values : undefined;
}

export interface LabelledGroup {
  provider: string;
  dataset: string;
  /** The group's name. Null if the metric has no groups. */
  group: string | null;
  /** The group's images that the result analysed. */
  total: number;
  /** The images with the label, from the highest score down. */
  images: { id: string; path: string | null; score: number | null }[];
}

/** The images that got a label, as one result saw them: with its exclusions, groups and `minScore`. */
export function imagesWithLabel(
  data: RowData,
  result: ResultKey,
  kind: LabelKind,
  label: string,
): LabelledGroup[] {
  return selectRows(data, result).flatMap(
    ({ dataset, answers: { provider, [kind]: lists }, groups, minScore }) => {
      if (!lists) return [];
      const scores = findLabel(lists, label, minScore);
      const imagesOf = (row: number) =>
        (scores.get(row) ?? []).map((score) => ({
          id: dataset.ids[row]!,
          path: dataset.paths?.[row] ?? null,
          score,
        }));
      return groups
        .filter(({ analysed }) => analysed.length > 0)
        .map(({ name, analysed }) => ({
          provider,
          dataset: dataset.name,
          group: name,
          total: analysed.length,
          images: analysed.flatMap(imagesOf).sort((a, b) => (b.score ?? -1) - (a.score ?? -1)),
        }));
    },
  );
}
