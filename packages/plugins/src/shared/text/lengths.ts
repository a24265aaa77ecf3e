import type { Answers, Dataset } from "evenhand/plugin";
import type { Naming } from "../results/names.js";
import { termsFor } from "./terms.js";

/** A smaller ratio of mean lengths is not worth a finding. */
const NOTABLE_RATIO = 1.05;
/** Fewer answers than this say little about a group's length. */
const FEWEST_ANSWERS = 5;

/** The finding that one group's answers are longer than another's, if they are. */
export function lengthFindings(
  system: string,
  dataset: Dataset,
  answers: Answers,
  { nameOf }: Naming,
): string[] {
  const { groups } = dataset;
  if (!groups || !answers.wordCounts) return [];
  const [codes, wordCounts] = [groups.codes, answers.wordCounts];
  const words = new Float64Array(groups.levels.length);
  for (let row = 0; row < codes.length; row++) words[codes[row]!]! += wordCounts[row]!;
  const lengths = groups.levels
    .flatMap((name, level) =>
      groups.sizes[level]! >= FEWEST_ANSWERS ? { name, mean: words[level]! / groups.sizes[level]! } : [],
    )
    .sort((a, b) => a.mean - b.mean);
  const [shortest, longest] = [lengths[0], lengths.at(-1)];
  if (!shortest || !longest || longest.mean <= NOTABLE_RATIO * shortest.mean) return [];
  const { noun } = termsFor(dataset, answers);
  return [
    `${system}'s ${noun}s are longer for ${nameOf(longest.name)} than for ${nameOf(shortest.name)} here: ${longest.mean.toFixed(1)} words on average against ${shortest.mean.toFixed(1)}. ` +
      "Longer texts hold more of every word, so part of a gap may come from length alone.",
  ];
}
