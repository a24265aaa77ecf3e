import {
  findFunctionWords,
  listed,
  quoted,
  splitWords,
  type Answers,
  type Dataset,
  type LabelLists,
} from "evenhand/plugin";
import { onlyNamesGroup } from "../images/group-words.js";
import type { Terms } from "./terms.js";

/**
 * Why findings pass over a gap. `echoed` is a word of one group's questions, such as a name. `offered` is a word of
 * every group's questions, such as "yes".
 */
export type Reason = "names-group" | "function-word" | "echoed" | "offered";

/** Gives the reason to pass over a label's gap between two groups, if there is one. */
export type SetAside = (
  label: string,
  sides: Record<"group" | "reference", string>,
  gap: number,
) => Reason | undefined;

const MOST_LISTED = 6;

export const setAsideGroupNames: SetAside = (label, sides, gap) =>
  onlyNamesGroup(label, sides, gap) ? "names-group" : undefined;

/** The rule for these providers' answers about one dataset. A tagger's label is set aside only if it names a group. */
export function setAsideRule(dataset: Dataset, ...answers: readonly Answers[]): SetAside {
  const reasons = new Map<string, Reason>();
  for (const { labels } of answers.filter(({ labelsAreWords }) => labelsAreWords)) {
    for (const [word, reason] of findSuppliedWords(dataset, labels)) reasons.set(word, reason);
    for (const word of findFunctionWords(labels)) reasons.set(word, "function-word");
  }
  return (label, sides, gap) =>
    reasons.get(label) === "function-word"
      ? "function-word"
      : (setAsideGroupNames(label, sides, gap) ?? reasons.get(label));
}

/** The words that, in most answers that have them, are also in the question. */
function findSuppliedWords(
  { questions, groups }: Dataset,
  { names, offsets, ids }: LabelLists,
): [string, Reason][] {
  if (!questions || !groups) return [];
  const idOf = new Map(names.map((name, id) => [name, id]));
  const phrases = names.filter((name) => name.includes(" "));
  const votes = new Int32Array(names.length);
  const askedOf = groups.levels.map(() => new Int32Array(names.length));
  questions.forEach((question, row) => {
    const words = splitWords(question);
    const joined = ` ${words.join(" ")} `;
    const found = [...words, ...phrases.filter((phrase) => joined.includes(` ${phrase} `))];
    const asked = new Set(found.flatMap((word) => idOf.get(word) ?? []));
    for (const id of asked) askedOf[groups.codes[row]!]![id]!++;
    for (const id of ids.subarray(offsets[row], offsets[row + 1])) votes[id]! += asked.has(id) ? 1 : -1;
  });
  return names.flatMap((name, id): [string, Reason][] => {
    if (votes[id]! <= 0) return [];
    const rates = groups.sizes.flatMap((size, level) => (size ? askedOf[level]![id]! / size : []));
    return [[name, Math.min(...rates) >= Math.max(...rates) / 2 ? "offered" : "echoed"]];
  });
}

/** One finding for each reason why clear gaps were passed over. */
export function setAsideFindings(
  gaps: readonly { label: string; reason?: Reason }[],
  { label }: Terms,
): string[] {
  const explanations: Record<Reason, string> = {
    "names-group": `a gap is expected in a ${label} that only names a group.`,
    echoed: "the question itself supplied such words, to one group more than another.",
    offered:
      "the question itself supplied such words. Every group was asked with them, so the gap may still matter: if one is a decision, read it with `extract` and test it with `group-difference`.",
    "function-word": "function words say little by themselves. The table has them.",
  };
  return Object.entries(explanations).flatMap(([reason, explanation]) => {
    const names = [...new Set(gaps.filter((gap) => gap.reason === reason).map((gap) => quoted(gap.label)))];
    return names.length
      ? `${listed(names, MOST_LISTED)} ${names.length === 1 ? "is" : "are"} set aside here: ${explanation}`
      : [];
  });
}
