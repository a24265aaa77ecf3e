import type { LabelBatch } from "evenhand/plugin";

/**
 * The limit that lists of these lengths seem to have been cut at. Uncut lengths thin out toward
 * their maximum; cut ones pile up on it.
 */
export function inferCap(lengths: ArrayLike<number>): number | undefined {
  const counts: number[] = [0];
  for (let at = 0; at < lengths.length; at++) counts[lengths[at]!] = (counts[lengths[at]!] ?? 0) + 1;
  const longest = counts.length - 1;
  const having = (wanted: number) => counts[wanted] ?? 0;
  const full = having(longest);
  // Short lists pile up by themselves, so they count only when every one is full.
  const piled = longest >= 5 && full >= lengths.length / 10 && full > having(longest - 1);
  const uniform = longest >= 3 && full === lengths.length;
  return full >= 10 && (piled || uniform) ? longest : undefined;
}

export function markCapped(batch: Omit<LabelBatch, "capped">, cap: number): LabelBatch {
  const { offsets } = batch;
  const capped = new Uint8Array(offsets.length - 1);
  for (let at = 0; at < capped.length; at++) if (offsets[at + 1]! - offsets[at]! >= cap) capped[at] = 1;
  return { ...batch, capped };
}
