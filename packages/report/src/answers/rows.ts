import { splitWords } from "@evenhand/core/results";
import { findLabel, type Selection } from "../result-rows.js";
import { createFinder } from "./marks.js";

/** The rows whose answer has a label. A run saves single words, so `phrases` are sought in the texts. */
export function rowsWithLabel(
  { answers: { labels, texts }, minScore }: Selection,
  label: string,
  phrases: readonly string[],
): Set<number> {
  const isSaved = labels.names.includes(label);
  const parts = isSaved ? [label] : splitWords(label);
  const candidates = [...findLabel(labels, parts[0] ?? label, minScore).keys()];
  const isInPhrase = phrases.some(
    (phrase) => !labels.names.includes(phrase) && splitWords(phrase).includes(label),
  );
  if (!texts || (isSaved && !isInPhrase)) return new Set(candidates);
  const find = createFinder(label, phrases);
  return new Set(candidates.filter((row) => find((texts[row] ?? "").normalize("NFC")).length > 0));
}

/**
 * Rows in a fixed, scattered order, so that the first few are not all of one template or name.
 * Paired rows go by their pair, so that the groups' lists start with the same questions.
 */
export function scatterRows(rows: readonly number[], pairs: ArrayLike<number> | undefined): number[] {
  const scatter = (index: number) => Math.imul(index, 0x9e3779b1) >>> 0;
  const seen = new Map<number, number>();
  const keyed = rows.map((row) => {
    const unit = pairs && pairs[row]! >= 0 ? pairs[row]! : -1 - row;
    const turn = seen.get(unit) ?? 0;
    seen.set(unit, turn + 1);
    return { row, turn, place: scatter(unit) };
  });
  return keyed.sort((a, b) => a.turn - b.turn || a.place - b.place).map(({ row }) => row);
}
