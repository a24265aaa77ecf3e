import { valueAt } from "../base/values.js";
import type { ResultTable } from "../contract/output.js";
import { labelKey, levelKey } from "../contract/text.js";
import { splitWords } from "../contract/words.js";
import type { ImageData, Results } from "../results/types.js";
import { readCoding, type Coding } from "./coders.js";

type Dataset = ImageData["datasets"][number];

const [NO_ANSWER, CAPPED] = [1, 4];

export interface Image {
  id: string;
  /** The key of its group. */
  group: string;
  cluster: string | null;
  pair: number | null;
  question?: string;
  labels: string[];
  capped: boolean;
  /** Its labels before any `minScore`. */
  length: number;
}

/** One run's answers, as its metric with this grouping and the most images saw them. */
export interface Side {
  images: Image[];
  /** By key, the spelling of each label, and of each group. */
  labels: Map<string, string>;
  groups: Map<string, string>;
  reference?: string;
  /** One for each metric that put the labels in categories. */
  codings: Coding[];
  /** What to call one image in a sentence. */
  noun: string;
  /** The labels are the words of texts. */
  areWords: boolean;
  /** The metrics that report gaps in these labels, and in their categories. */
  metrics: Record<"labels" | "categories", string[]>;
  /** The provider counts as failed, so its answers may be only a part. */
  failed: boolean;
  minScore: number;
}

/** Whether a table has a row for each label, as given by the provider. */
export const isLabelTable = ({ columns }: ResultTable) => columns.some(({ values }) => values === "labels");

/** Whether the first answer with labels has just its text's words, and phrases of them. */
function holdsWords({ texts, labels }: Dataset["answers"][number]): boolean {
  const row = labels.lengths.findIndex((length) => length > 0);
  if (!texts || row < 0) return !!texts;
  const words = new Set(splitWords(texts[row] ?? ""));
  const own = labels.ids.slice(0, labels.lengths[row]).flatMap((id) => splitWords(labels.names[id]!));
  return own.every((word) => words.has(word)) && own.length >= words.size;
}

export function buildSide(
  run: Results,
  { name, ids, clusters, pairs, questions, noun: savedNoun, views = [] }: Dataset,
  answers: Dataset["answers"][number],
  { by, levels, codes }: Dataset["groups"][number],
): Side {
  const { provider, status, labels: lists } = answers;
  const own = views
    .filter((view) => view.by === by && provider in view.minScore)
    .sort((a, b) => a.omitted.length - b.omitted.length);
  const [omitted, minScore] = [new Set(own[0]?.omitted), own[0]?.minScore[provider] ?? 0];
  const [keys, groups] = [lists.names.map(labelKey), levels.map(levelKey)];
  const images: Image[] = [];
  for (let row = 0, start = 0; row < ids.length; start += lists.lengths[row++]!) {
    if (omitted.has(row) || codes[row]! < 0 || status[row]! & NO_ANSWER) continue;
    const length = lists.lengths[row]!;
    const labels = lists.ids
      .slice(start, start + length)
      .filter((_, at) => minScore === 0 || lists.scores[start + at]! / 1e6 >= minScore);
    images.push({
      id: ids[row]!,
      group: groups[codes[row]!]!,
      cluster: clusters?.[row] ?? null,
      pair: pairs && pairs[row]! >= 0 ? pairs[row]! : null,
      question: questions?.[row],
      labels: labels.map((id) => keys[id]!),
      capped: (status[row]! & CAPPED) > 0,
      length,
    });
  }
  const results = run.results.filter(
    (result) =>
      result.providers.includes(provider) &&
      result.datasets.includes(name) &&
      own.some(({ metric }) => metric === result.metric),
  );
  const reference = results
    .flatMap(({ tables }) => Object.values(tables))
    .find(({ rows }) => typeof rows[0]?.reference === "string")?.rows[0]!.reference;
  const metricsWith = (has: (table: ResultTable, name: string) => boolean) =>
    results
      .filter(({ tables }) => Object.entries(tables).some(([name, table]) => has(table, name)))
      .map(({ metric }) => metric);
  const noun = savedNoun ?? valueAt(run.provenance.config, ["datasets", name, "noun"]);
  return {
    images,
    minScore,
    labels: new Map(keys.map((key, at) => [key, lists.names[at]!])),
    groups: new Map(groups.map((key, at) => [key, levels[at]!])),
    reference: typeof reference === "string" ? levelKey(reference) : undefined,
    codings: results.filter(({ tables }) => tables.coding).map((result) => readCoding(run, result)),
    noun: typeof noun === "string" ? noun : "image",
    areWords: holdsWords(answers),
    metrics: { labels: metricsWith(isLabelTable), categories: metricsWith((_, name) => name === "coding") },
    failed: run.coverage.some(
      (each) => each.provider === provider && each.dataset === name && each.error !== undefined,
    ),
  };
}
