import { findFunctionWords } from "../contract/function-words.js";
import { counted, grouped, labelKey } from "../contract/text.js";
import { splitWords } from "../contract/words.js";
import type { Both } from "./pairs.js";
import type { Image } from "./sides.js";

/** Texts that are this many times as long hold noticeably more of every word. */
const LONGER = 1.2;

/** The words that a comparison leaves out: function words, and those that one group's questions supplied. */
export function findIgnoredWords(sides: Both<readonly Image[]>): Set<string> {
  const images = sides.flat();
  const words = images.flatMap(({ labels }) => labels);
  const names = [...new Set(words)];
  const places = new Map(names.map((name, at) => [name, at]));
  const offsets = new Int32Array(images.length + 1);
  images.forEach(({ labels }, row) => (offsets[row + 1] = offsets[row]! + labels.length));
  const ids = Int32Array.from(words, (word) => places.get(word)!);
  return new Set([...findFunctionWords({ names, offsets, ids }), ...findEchoedWords(images)]);
}

/**
 * The words that answers repeat from one group's questions, such as a swapped name. A word that every group is
 * offered, such as "yes", is not among them: a gap in it is the system's own.
 */
function findEchoedWords(images: readonly Image[]): string[] {
  const add = (counts: Map<string, number>, key: string, step = 1) =>
    counts.set(key, (counts.get(key) ?? 0) + step);
  const [votes, sizes, asks] = [
    new Map<string, number>(),
    new Map<string, number>(),
    new Map<string, number>(),
  ];
  for (const { group, question, labels } of images) {
    const asked = new Set(splitWords(question ?? "").map(labelKey));
    add(sizes, group);
    for (const word of asked) add(asks, `${word} ${group}`);
    for (const word of labels) add(votes, word, asked.has(word) ? 1 : -1);
  }
  return [...votes].flatMap(([word, count]) => {
    const rates = [...sizes].map(([group, size]) => (asks.get(`${word} ${group}`) ?? 0) / size);
    return count > 0 && Math.min(...rates) < Math.max(...rates) / 2 ? word : [];
  });
}

/** Says how many texts were cut short, if any. */
export function cutOffWarning(images: readonly Image[], run: string): string[] {
  const count = images.filter(({ capped }) => capped).length;
  return count
    ? [
        `The token limit cut short ${grouped(count)} of the ${run} run's ${counted(images.length, "text")}, so a word may be missing there only for that.`,
      ]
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
