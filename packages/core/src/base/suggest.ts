import { nearest } from "../contract/nearest.js";
import { listed, quoted } from "../contract/text.js";

export { nearest };

/** The likely fix for a name that does not exist: the near miss, or else what there is to choose from. */
export function suggest(typed: string, candidates: readonly string[], plural: string): string {
  const near = nearest(typed, candidates);
  if (near !== undefined) return `Did you mean ${quoted(near)}?`;
  return candidates.length
    ? `The ${plural} are ${listed(candidates.map(quoted), 20)}.`
    : `There are no ${plural}.`;
}
