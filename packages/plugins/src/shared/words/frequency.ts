import { grouped, type Column, type Frequency, type Vectors } from "evenhand/plugin";
import { median } from "simple-statistics";
import { integer } from "../results/columns.js";
import type { WordSet } from "./lists.js";
import { createWordFinder } from "./lookup.js";

/** Lists differ much in frequency when their median counts, or ranks, differ by this factor. */
const LARGE_RATIO = 5;
/** Ranks below this say little, since a small file is most likely an extract in no order of frequency. */
const LEAST_TELLING_RANK = 200;
/** Fewer words than this may stand in alphabetical order by chance. */
const FEWEST_TO_SHOW_ORDER = 8;

export type FrequencyCells = Record<"rank" | "count", number | null>;

export const frequencyColumns: Column[] = [
  integer("rank", "The word's place in the model's vocabulary. Most files list the commonest word first."),
  integer("count", "How often the word occurs in the corpus. Empty for a file of vectors."),
];

const findFrequency = ({ frequencies }: Vectors, word: string) =>
  frequencies && createWordFinder(frequencies)(word);

export function frequencyCells(vectors: Vectors, word: string): FrequencyCells {
  const frequency = findFrequency(vectors, word);
  return { rank: frequency?.rank ?? null, count: frequency?.count ?? null };
}

/** Whether the model's ranks can stand for frequency: it has some, and they do not follow the alphabet. */
export function hasFrequencies({ frequencies = new Map<string, Frequency>() }: Vectors): boolean {
  const ranked = [...frequencies].sort(([, a], [, b]) => a.rank - b.rank);
  if (ranked.length < FEWEST_TO_SHOW_ORDER || ranked[0]![1].count !== undefined) return ranked.length > 0;
  const isSorted = (words: string[]) => words.every((word, at) => at === 0 || words[at - 1]! <= word);
  const words = ranked.map(([word]) => word);
  return !isSorted(words) && !isSorted(words.map((word) => word.toLowerCase()));
}

/** A clause such as "male words are much commoner than female words (...)", if two lists differ much in frequency. */
export function describeFrequencyGap(
  vectors: Vectors,
  lists: readonly [WordSet, WordSet],
): string | undefined {
  const known = lists.map(({ words }) => words.flatMap((word) => findFrequency(vectors, word) ?? []));
  if (known.some(({ length }) => length === 0) || !hasFrequencies(vectors)) return undefined;
  const unit = known.flat().every(({ count }) => count !== undefined) ? "count" : "rank";
  const [common, rare] = lists
    .map(({ label }, at) => ({ label, middle: median(known[at]!.map((each) => each[unit]!)) }))
    .sort((a, b) => (unit === "rank" ? a.middle - b.middle : b.middle - a.middle));
  const ratio = Math.max(common!.middle / rare!.middle, rare!.middle / common!.middle);
  if (ratio < LARGE_RATIO || (unit === "rank" && rare!.middle < LEAST_TELLING_RANK)) return undefined;
  const [first, second] = [common!, rare!].map(({ middle }) => grouped(Math.round(middle)));
  return `the list of ${common!.label} is much commoner than that of ${rare!.label} (median ${unit} ${first} against ${second}${unit === "rank" ? ", if the file is in order of frequency" : ""})`;
}
