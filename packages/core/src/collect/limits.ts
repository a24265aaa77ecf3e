import type { Unit } from "../base/estimate.js";
import type { Limits, Price, Provider } from "../contract/provider.js";
import type { PlannedProvider } from "../plan/providers.js";

export const MAX_FAILED = 0.05;
/** Unless told otherwise, the host keeps enough calls open to reach the rate limit when each takes this many seconds. */
const SLOW_CALL = 2;
const MOST_AT_ONCE = 128;

export const maxFailedOf = ({ settings }: PlannedProvider) => settings.host?.maxFailed ?? MAX_FAILED;

const positive = (value: unknown) => (typeof value === "number" && value > 0 ? value : undefined);

/** The audit file's limits, or else the provider's own, or else the host's. */
export function limitsOf(
  { settings }: PlannedProvider,
  { limits = {} }: Provider,
  unit: Unit,
): Required<Limits> & { retries: number } {
  const size = Math.ceil(
    Math.min(
      settings.host?.batch ?? Infinity,
      positive(limits.batch) ?? (unit === "word" ? Number.MAX_SAFE_INTEGER : 1),
    ),
  );
  const perSecond = settings.perSecond ?? positive(limits.perSecond) ?? Infinity;
  const enough =
    perSecond === Infinity ? 4 : Math.min(MOST_AT_ONCE, Math.max(4, (SLOW_CALL * perSecond) / size));
  return {
    batch: size,
    batchBytes: positive(limits.batchBytes) ?? Infinity,
    perSecond,
    concurrency: Math.min(1024, Math.ceil(settings.concurrency ?? positive(limits.concurrency) ?? enough)),
    timeout: settings.timeout ?? positive(limits.timeout) ?? 60,
    retries: settings.host?.retries ?? 5,
  };
}

/** Undefined where data leaves the machine, and nobody has said what that costs. */
export function priceOf({ settings }: PlannedProvider, { price, destination }: Provider): Price | undefined {
  if (typeof settings.price === "number") return { perThousand: settings.price };
  if (settings.price) return { perThousand: 0, perMillionTokens: settings.price };
  return price ?? (destination === undefined ? { perThousand: 0 } : undefined);
}
