import { valueAt } from "../base/values.js";
import { MAX_FAILED } from "../collect/limits.js";
import { counted, grouped, listed, percent, quoted } from "../contract/text.js";
import type { ImageData } from "../results/types.js";
import { failureFindings } from "./failures.js";
import { both, ORDINALS, type Both, type SavedRun } from "./pairs.js";
import { flattenSettings } from "./settings.js";

/** The flags of a row that has no answer, or is absent from saved results. */
const UNANSWERED = 1 | 2;
/** A metric's keys that say where its answers come from, and not what it measures. */
const SOURCES = /^(provider|dataset)$/;

/** For each metric, the groups in which too many rows have no answer or no value, as clauses. */
function findLostRows(
  { groups, answers, views = [], noun = "image" }: ImageData["datasets"][number],
  isChosen: (metric: string) => boolean,
  allowedFor: (provider: string | null) => number,
): string[] {
  return views.flatMap(({ metric, by, omitted, minScore, values = [] }) => {
    const grouping = groups.find((each) => each.by === by);
    if (!grouping || !isChosen(metric)) return [];
    const left = new Set(omitted);
    const members = grouping.levels.map((): number[] => []);
    grouping.codes.forEach((code, row) => left.has(row) || members[code]?.push(row));
    // A value may exist for a row with no answer, as whether it was refused does.
    const losses = values.some(({ provider }) => provider !== null)
      ? values.map(({ name, provider, cells }) => ({
          provider,
          what: `no value for ${quoted(name)}`,
          isLost: (row: number) => cells[row] === null || cells[row] === "",
        }))
      : answers
          .filter(({ provider }) => provider in minScore)
          .map(({ provider, status }) => ({
            provider,
            what: `no answer from ${quoted(provider)}`,
            isLost: (row: number) => (status[row]! & UNANSWERED) > 0,
          }));
    return losses.flatMap(({ provider, what, isLost }) =>
      members.flatMap((rows, level) => {
        const [lost, allowed] = [rows.filter(isLost).length, allowedFor(provider)];
        return lost > allowed * rows.length
          ? `${grouped(lost)} of ${counted(rows.length, `${grouping.levels[level]} ${noun}`)} have ${what}, which is more than the ${percent(allowed)} allowed`
          : [];
      }),
    );
  });
}

/** Why two runs cannot show that no gap grew, however narrow their intervals. */
export function findRunDoubts(
  runs: Both<SavedRun>,
  names: Both<string>,
  metrics: readonly string[] = [],
): string[] {
  const isChosen = (metric: string) => metrics.length === 0 || metrics.includes(metric);
  const results = both(runs, (run) => run.results);
  const ofEachRun = runs.flatMap(({ results: { provenance, gates }, images }, side) => {
    const allowedFor = (provider: string | null) => {
      const own = valueAt(provenance.config, ["providers", provider ?? "", "host", "maxFailed"]);
      return typeof own === "number" ? own : MAX_FAILED;
    };
    // A metric's own gate has judged its lost rows already, knowing whether absence is an answer.
    const isUngated = (metric: string) => isChosen(metric) && !gates.some((gate) => gate.metric === metric);
    const lost = (images?.datasets ?? []).flatMap((dataset) => findLostRows(dataset, isUngated, allowedFor));
    return [
      ...(!images && results[side]!.coverage.length
        ? [
            `The ${ORDINALS[side]} run has no images.json.gz beside its results, so its answers could not be checked.`,
          ]
        : []),
      ...lost.map(
        (loss) =>
          `In the ${ORDINALS[side]} run, ${loss}. Collect the missing answers, or raise the provider's \`host.maxFailed\`.`,
      ),
      ...gates.flatMap(({ name, metric, doubts }) =>
        doubts && isChosen(metric)
          ? `The ${ORDINALS[side]} run's gate ${quoted(name)} had a doubt: ${doubts[0]}`
          : [],
      ),
    ];
  });
  const redefined = [...new Set(results[1].results.map(({ metric }) => metric))]
    .filter(isChosen)
    .flatMap((metric) => {
      const entries = both(results, ({ provenance }) => valueAt(provenance.config, ["metrics", metric]));
      if (entries.includes(undefined)) return [];
      const [before, after] = both(entries, (entry, side) => new Map(flattenSettings(entry, results[side]!)));
      // A key that only one run has may be a default of another release.
      const isOneRelease = results[0].provenance.version === results[1].provenance.version;
      const keys = [...new Set([...before.keys(), ...after.keys()])].filter(
        (key) =>
          !SOURCES.test(key) &&
          (isOneRelease || (before.has(key) && after.has(key))) &&
          before.get(key) !== after.get(key),
      );
      return keys.length
        ? `The runs set ${listed(keys.map(quoted), 3)} of ${quoted(metric)} differently, so they may not measure the same gap.`
        : [];
    });
  return [...failureFindings(results, names), ...ofEachRun, ...redefined];
}
