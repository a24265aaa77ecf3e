import { counted, grouped, labelKey } from "../contract/text.js";
import { splitWords } from "../contract/words.js";
import type { Both } from "./pairs.js";
import type { Image } from "./sides.js";

/** Texts that are this many times as long hold noticeably more of every word. */
const LONGER = 1.2;

/** The words that mostly stand in the questions of the answers that have them, such as a swapped name. */
export function findEchoedWords(sides: Both<readonly Image[]>): Set<string> {
  const balance = new Map<string, number>();
  for (const { question, labels } of sides.flat()) {
    const asked = new Set(splitWords(question ?? "").map(labelKey));
    for (const word of labels) balance.set(word, (balance.get(word) ?? 0) + (asked.has(word) ? 1 : -1));
  }
  return new Set([...balance].filter(([, count]) => count > 0).map(([word]) => word));
}

export function cutOffWarning(images: readonly Image[], run: string): string[] {
  const count = images.filter(({ capped }) => capped).length;
  return count
    ? [`The token limit cut short ${grouped(count)} of the ${run} run's ${counted(images.length, "text")}, so a word may be missing there only for that.`]
    : [];
}

/** Says so if one run's texts have many more different words than the other's. */
export function lengthWarning(sides: Both<readonly Image[]>): string[] {
  const [before, after] = sides.map(
    (images) => images.reduce((sum, { length }) => sum + length, 0) / images.length,
  ) as [number, number];
  return Math.max(before, after) > LONGER * Math.min(before, after)
    ? [
        `The second run's texts are ${after > before ? "longer" : "shorter"}, with ${after.toFixed(1)} different words each against ${before.toFixed(1)}. Longer texts hold more of every word, which alone can widen a gap.`,
      ]
    : [];
}
