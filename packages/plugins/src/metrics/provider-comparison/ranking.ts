import type { Contrast } from "evenhand/plugin";
import { isClear } from "../../shared/results/comparisons.js";
import { gapTitle, labelTopic } from "../../shared/results/headlines.js";
import { named, type Naming } from "../../shared/results/names.js";
import { excludesZero } from "../../shared/results/wording.js";
import type { Options, Paired } from "./tables.js";

/** What it takes, beyond their difference, to say which of two systems' gaps is further from none. */
export interface Sizes {
  /** The interval of the sum of the two gaps. */
  sum: Record<"low" | "high", number | null>;
  /** Each system's count in the group over that in the reference. NaN if it gives no such label. */
  ratios: readonly number[];
}

type Difference = Omit<Paired, "floor" | "cap"> & { q: number | null };

/**
 * Gaps of +1 and -1 differ, yet neither is larger: a is further from zero than b only if a - b and a + b have one sign,
 * so both must be clear. A system that says more has larger gaps in counts, so its ratio must be further from 1 too.
 */
function findLarger(row: Difference, { sum, ratios }: Sizes): string | null {
  if (!isClear(row) || !excludesZero(sum)) return null;
  const [own, other] = ratios.map((ratio) => Math.abs(Math.log(ratio))) as [number, number];
  if (row.difference! * sum.low! > 0) return own >= other ? row.provider : null;
  return other >= own ? row.other : null;
}

/** @param sizes Row for row with `differences`. */
export function listContrasts(
  differences: readonly Difference[],
  sizes: readonly Sizes[],
  { by, nameOf }: Pick<Options, "by"> & Naming,
): Contrast[] {
  return differences.flatMap((row, at) =>
    row.measure === "count" && row.p !== null
      ? {
          title: gapTitle((by === "label" ? labelTopic : nameOf)(row.category), named(row, { nameOf })),
          providers: [row.provider, row.other] as const,
          larger: findLarger(row, sizes[at]!),
        }
      : [],
  );
}
