/** Finds, in a run's per-row data, the rows that one result analysed. */
import { IMAGES_FORMAT, type ImageData, type Result, type SavedLists } from "@evenhand/core/results";

export type RowData = ImageData<ArrayLike<number>>;
export type SavedDataset = RowData["datasets"][number];
export type SavedAnswers = SavedDataset["answers"][number];
export type ResultKey = Pick<Result, "metric" | "providers" | "datasets">;
type SavedView = NonNullable<SavedDataset["views"]>[number];

/** The flags in a row's `status`. */
export const STATUS = { noAnswer: 1, capped: 4, refused: 8 };
const SCORE_UNIT = 1e6;

export interface GroupRows {
  /** Null if the metric has no groups. */
  name: string | null;
  analysed: number[];
  refused: number[];
}

/** One provider's answers on one dataset, as a result saw them. */
export interface Selection {
  dataset: SavedDataset;
  answers: SavedAnswers;
  groups: GroupRows[];
  /** The values that the metric names, with the provider's before the dataset's. */
  values: NonNullable<SavedView["values"]>;
  minScore: number;
}

/** The answers that a result read, each with its dataset. It is much quicker than `selectRows`. */
export function selectAnswers(data: RowData, result: ResultKey): Pick<Selection, "dataset" | "answers">[] {
  return data.datasets
    .filter(({ name }) => result.datasets.includes(name))
    .flatMap((dataset) =>
      dataset.answers
        .filter(({ provider }) => result.providers.includes(provider))
        .map((answers) => ({ dataset, answers })),
    );
}

export function selectRows(data: RowData, result: ResultKey): Selection[] {
  if (data.format !== IMAGES_FORMAT)
    throw new Error("The saved answers are from a newer evenhand. Update it to read them.");
  const selected = selectAnswers(data, result);
  return selected.map(({ dataset, answers }) => {
    const view = dataset.views?.find(({ metric }) => metric === result.metric);
    const grouping = view ? dataset.groups.find(({ by }) => by === view.by) : dataset.groups[0];
    const omitted = new Set(view?.omitted);
    const own = selected.filter((each) => each.dataset === dataset).map((each) => each.answers);
    const values = [answers.provider, null].flatMap(
      (source) => view?.values?.filter(({ provider }) => provider === source) ?? [],
    );
    const countsRefusals = values.some(({ name, provider }) => name === "refused" && provider !== null);
    const groups = (grouping?.levels ?? [null]).map((name): GroupRows => ({
      name,
      analysed: [],
      refused: [],
    }));
    const isAnswered = (row: number) => own.every(({ status }) => !(status[row]! & STATUS.noAnswer));
    for (let row = 0; row < dataset.ids.length; row++) {
      const group = groups[grouping ? grouping.codes[row]! : 0];
      if (!group || omitted.has(row)) continue;
      const isRefused = (answers.status[row]! & STATUS.refused) !== 0;
      if (isRefused) group.refused.push(row);
      if ((isRefused && countsRefusals) || isAnswered(row)) group.analysed.push(row);
    }
    return { dataset, answers, groups, values, minScore: view?.minScore[answers.provider] ?? 0 };
  });
}

/** The rows that got a label at `minScore` or above, each with its scores: an object can be found twice. */
export function findLabel(
  lists: SavedLists<ArrayLike<number>>,
  label: string,
  minScore: number,
): Map<number, (number | null)[]> {
  const found = new Map<number, (number | null)[]>();
  const wanted = lists.names.indexOf(label);
  for (let row = 0, start = 0; row < lists.lengths.length; start += lists.lengths[row++]!) {
    for (let at = start; at < start + lists.lengths[row]!; at++) {
      if (lists.ids[at] !== wanted) continue;
      const score = lists.scores[at]! < 0 ? null : lists.scores[at]! / SCORE_UNIT;
      if (minScore === 0 || (score ?? 0) >= minScore) found.set(row, [...(found.get(row) ?? []), score]);
    }
  }
  return found;
}

/** Whether there is text to show: what the provider wrote, or what it was asked where there is no image. */
export const hasText = ({ dataset, answers }: Pick<Selection, "dataset" | "answers">): boolean =>
  Boolean(answers.texts ?? (!dataset.paths && dataset.questions));
