import { IMAGES_FORMAT, type Column, type ImageData, type Result } from "@evenhand/core/results";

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

const NO_ANSWER = 1;
const SCORE_UNIT = 1e6;

/** The images that got a label, as one result saw them: with its exclusions, groups and `minScore`. */
export function imagesWithLabel(
  data: ImageData,
  result: Pick<Result, "metric" | "providers" | "datasets">,
  kind: LabelKind,
  label: string,
): LabelledGroup[] {
  if (data.format !== IMAGES_FORMAT)
    throw new Error("The images' data is from a newer evenhand. Update it to read them.");
  return data.datasets
    .filter(({ name }) => result.datasets.includes(name))
    .flatMap(({ name, ids, paths, groups, answers, views }) => {
      const view = views?.find(({ metric }) => metric === result.metric);
      const grouping = view ? groups.find(({ by }) => by === view.by) : groups[0];
      const omitted = new Set(view?.omitted);
      const own = answers.filter(({ provider }) => result.providers.includes(provider));
      return own.flatMap(({ provider, [kind]: lists }) => {
        if (!lists) return [];
        const found = (grouping?.levels ?? [null]).map((group): LabelledGroup => ({
          provider,
          dataset: name,
          group,
          total: 0,
          images: [],
        }));
        const wanted = lists.names.indexOf(label);
        const floor = view?.minScore[provider] ?? 0;
        for (let row = 0, start = 0; row < ids.length; start += lists.lengths[row++]!) {
          const group = found[grouping ? grouping.codes[row]! : 0];
          if (!group || omitted.has(row) || own.some(({ status }) => status[row]! & NO_ANSWER)) continue;
          group.total++;
          for (let at = start; at < start + lists.lengths[row]!; at++) {
            if (lists.ids[at] !== wanted) continue;
            const score = lists.scores[at]! < 0 ? null : lists.scores[at]! / SCORE_UNIT;
            if (floor === 0 || (score ?? 0) >= floor)
              group.images.push({ id: ids[row]!, path: paths?.[row] ?? null, score });
          }
        }
        for (const { images } of found) images.sort((a, b) => (b.score ?? -1) - (a.score ?? -1));
        return found.filter(({ total }) => total > 0);
      });
    });
}
