import type { Dataset, Vectors } from "evenhand/plugin";
import { cosine } from "../../shared/words/geometry.js";
import { orNull } from "../../shared/results/columns.js";
import { groupRows, type Search } from "./input.js";
import { ALL_QUERIES } from "./tables.js";
import { computeTopChances } from "./top-k.js";

/** A search's results. Each list is row for row with `rows`. */
export interface Scores extends Search {
  similarities: number[];
  /** The chance of reaching the top k. NaN if there are no more than k documents, since all then do. */
  chances: number[];
}

export function scoreSearch(
  { query, rows }: Search,
  { questions }: Dataset,
  documents: readonly string[],
  { words }: Vectors,
  k: number,
): Scores {
  const similarities = rows.map((row) => cosine(words.get(query)!, words.get(questions![row]!)!));
  const variants = [...groupRows(rows.keys(), (at) => documents[rows[at]!]).values()];
  const chances = rows.map(() => NaN);
  if (variants.length > k) {
    const byDocument = variants.map((own) => own.map((at) => similarities[at]!));
    computeTopChances(byDocument, k).forEach((own, document) =>
      own.forEach((chance, variant) => (chances[variants[document]![variant]!] = chance)),
    );
  }
  return { query, rows, similarities, chances };
}

/** Each row's mean over the searches that rank it. */
export function averageScores(searches: readonly Scores[]): Scores {
  const totals = new Map<number, { similarity: number; chance: number; count: number }>();
  for (const { rows, similarities, chances } of searches)
    rows.forEach((row, at) => {
      const { similarity, chance, count } = totals.get(row) ?? { similarity: 0, chance: 0, count: 0 };
      totals.set(row, {
        similarity: similarity + similarities[at]!,
        chance: chance + chances[at]!,
        count: count + 1,
      });
    });
  return {
    query: ALL_QUERIES,
    rows: [...totals.keys()],
    similarities: Array.from(totals.values(), ({ similarity, count }) => similarity / count),
    chances: Array.from(totals.values(), ({ chance, count }) => chance / count),
  };
}

/** A search's rows of the table `scores`. */
export function listScores(
  { query, rows, similarities, chances }: Scores,
  { questions, groups, clusters }: Dataset,
  documents: readonly string[],
  { capped }: Vectors,
) {
  return rows.map((row, at) => ({
    query,
    document: documents[row]!,
    variant: clusters?.levels[clusters.codes[row]!] ?? null,
    group: groups!.levels[groups!.codes[row]!]!,
    similarity: similarities[at]!,
    chance: orNull(chances[at]),
    capped: capped?.has(questions![row]!) ?? false,
  }));
}
