import { listed, quoted } from "../contract/text.js";
import type { Results } from "../results/types.js";
import { ORDINALS, type Both } from "./pairs.js";

const MOST_NAMED = 4;

const withStop = (text: string) => (/[.!?]$/.test(text) ? text : `${text}.`);

/** For each run in which a provider or a metric failed, a finding that says so, with the first cause. */
export function failureFindings(runs: Both<Results>, names: Both<string>): string[] {
  return runs.flatMap(({ coverage, results }, side) => {
    const providers = coverage.filter(({ error }) => error !== undefined);
    const failed = results.filter(({ status }) => status === "failed");
    if (providers.length + failed.length === 0) return [];
    const parts = [
      ...new Set(providers.map(({ provider }) => `the provider ${quoted(provider)}`)),
      ...failed.map(({ id }) => `the result ${quoted(id)}`),
    ];
    const cause = (providers[0] ?? failed[0])!.error?.split("\n")[0]!.trim();
    return [
      `The ${ORDINALS[side]} run, ${quoted(names[side]!)}, failed in ${listed(parts, MOST_NAMED)}, so this comparison is incomplete, and what is missing from it may have changed.` +
        (cause ? ` The cause: ${withStop(cause)}` : ""),
    ];
  });
}
