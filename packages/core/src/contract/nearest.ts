import { distance } from "fastest-levenshtein";
import { labelKey } from "./text.js";

/** The candidate that the user most likely meant, if any is close. */
export function nearest(typed: string, candidates: Iterable<string>): string | undefined {
  const key = labelKey(typed).slice(0, 200);
  let best: string | undefined;
  let bestCost = Math.max(1, Math.floor(key.length / 3)) + 1;
  for (const candidate of candidates) {
    const other = labelKey(candidate).slice(0, 200);
    const edits = distance(key, other);
    const swapped = edits === 2 && [...key].sort().join() === [...other].sort().join();
    const partial = Math.min(key.length, other.length) >= 3 && (other.includes(key) || key.includes(other));
    const cost = Math.min(edits, swapped ? 1 : Infinity, partial ? 1.5 : Infinity);
    if (cost < bestCost) [best, bestCost] = [candidate, cost];
  }
  return best;
}
