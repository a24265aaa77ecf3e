import { mapStrings } from "../base/values.js";
import { VERSION } from "../base/version.js";
import { answersFrom, type AnsweredProvider, type Collected } from "../collect/collected.js";
import type { ImagePolicy } from "../config/types.js";
import type { Session } from "../host/session.js";
import type { Step } from "../images/policy.js";
import type { PlannedMetric } from "../plan/metrics.js";
import type { Plan } from "../plan/plan.js";
import type { Provenance, ProviderRecord } from "../results/types.js";

/** What a run read, asked and was set to, with no secret in it. */
export function describeProvenance(
  { files, registry, secrets }: Pick<Session, "files" | "registry" | "secrets">,
  { audit, providers }: Plan,
  metrics: readonly PlannedMetric[],
  collected: Collected,
): Provenance {
  const used = providers.filter(
    (provider) =>
      collected.has(provider.name) || metrics.some((metric) => metric.providers.includes(provider)),
  );
  const described = {
    inputs: files.inputs(),
    providers: used.map((provider) => describeProvider(answersFrom(collected, provider), audit.images)),
    config: audit.record,
  };
  return {
    version: VERSION,
    seed: audit.seed,
    ...mapStrings(described, (text) => secrets.mask(text)),
    plugins: registry.plugins.map(({ name, version }) => ({ name, version })),
  };
}

function describeProvider(
  { name, title, definition, opened, collections, words }: AnsweredProvider,
  policy: ImagePolicy,
): ProviderRecord {
  const distinct = (values: string[]) => [...new Set(values)].sort();
  const vectors = [...words.values()].filter((answer) => "vector" in answer);
  const histories = [...collections.values()].flatMap(({ history }) => (history?.days.length ? history : []));
  const days = distinct([
    ...histories.flatMap((each) => each.days),
    ...vectors.flatMap(({ collected }) => collected?.slice(0, 10) ?? []),
  ]);
  const steps = histories.flatMap((history) => history.steps ?? []);
  const count = (step: Step) => steps.reduce((sum, each) => sum + each[step], 0);
  return {
    name,
    title,
    use: definition.id,
    saved: definition.saved === true,
    fingerprint: opened?.fingerprint,
    models: distinct([
      ...[...collections.values()].flatMap(({ models }) => models),
      ...vectors.flatMap(({ model }) => model || []),
    ]),
    methods:
      [opened?.instance.methods, ...distinct(histories.flatMap(({ notes }) => notes))]
        .filter(Boolean)
        .join(" ") || undefined,
    collected: days.length ? { first: days[0]!, last: days.at(-1)! } : undefined,
    destinations: histories.length
      ? distinct(histories.flatMap(({ destinations }) => destinations))
      : undefined,
    images: steps.length
      ? { ...policy, turned: count("turned"), shrunk: count("shrunk"), converted: count("converted") }
      : undefined,
  };
}
