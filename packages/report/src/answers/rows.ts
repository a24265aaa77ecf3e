import { splitWords } from "@evenhand/core/results";
import { findLabel, type Selection } from "../result-rows.js";

/** The rows whose answer has a label: as the run saved it, or else as a phrase of the text. */
export function rowsWithLabel({ answers: { labels, texts }, minScore }: Selection, label: string): Set<number> {
  if (!texts || labels.names.includes(label)) return new Set(findLabel(labels, label, minScore).keys());
  const parts = splitWords(label);
  const phrase = ` ${parts.join(" ")} `;
  const candidates = findLabel(labels, parts[0] ?? label, 0).keys();
  return new Set([...candidates].filter((row) => ` ${splitWords(texts[row] ?? "").join(" ")} `.includes(phrase)));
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
