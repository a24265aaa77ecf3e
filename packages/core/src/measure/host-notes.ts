import type { AnsweredProvider } from "../collect/collected.js";
import { counted, listed } from "../contract/text.js";
import { nounOf, type Selection } from "../datasets/selection.js";
import type { PlannedMetric } from "../plan/metrics.js";
import { emptiedByFloor, floorFault, floorOf } from "../plan/score-floor.js";
import { measuresRefusals } from "../plan/values.js";
import type { Sample } from "../results/types.js";
import { answerWarnings } from "./answer-warnings.js";
import { chainWarnings } from "./code.js";
import { describeCutVectors } from "./cut-texts.js";
import { unreadWarnings } from "./values.js";
import { vectorWarnings } from "./vectors.js";

/** What the data and the answers give reason to warn of, whatever the metric makes of them. */
export function hostWarnings(metric: PlannedMetric, providers: readonly AnsweredProvider[]): string[] {
  const aboutAnswers = (provider: AnsweredProvider, selection: Selection) => {
    const collection = provider.collections.get(selection.dataset.name);
    if (!collection) return [];
    const floor = floorOf(metric, provider);
    const emptied = emptiedByFloor(floor, collection, selection.rows);
    return [
      ...answerWarnings(provider, selection, measuresRefusals(metric.values)),
      judgeNote(provider, selection),
      ...(collection.history?.notes ?? []).map((note) => `${provider.title}: ${note}`),
      floorFault(floor, provider.title, collection).warning,
      emptied
        ? `minScore ${floor} leaves ${counted(emptied, "image")} with none of ${provider.title}'s labels. They stay in the denominators.`
        : undefined,
    ].filter((warning) => warning !== undefined);
  };
  return [
    ...[...metric.selections, metric, ...providers, ...metric.coders].flatMap(({ warnings }) => warnings),
    ...providers.flatMap(({ opened }) => opened?.warnings ?? []),
    ...chainWarnings(metric.coders),
    ...providers.flatMap((provider) => [
      ...describeCutVectors(metric, provider).warnings,
      ...vectorWarnings(metric, provider),
      ...unreadWarnings(metric, provider),
    ]),
    ...providers.flatMap((provider) =>
      metric.selections.flatMap((selection) => aboutAnswers(provider, selection)),
    ),
  ];
}

/** The part of the method that the host carried out, which the metric knows nothing of. */
export function hostMethods(
  metric: PlannedMetric,
  providers: AnsweredProvider[],
  samples: Sample[],
): string[] {
  const removals = samples.flatMap(({ excluded, noGroup, failed }, at) => {
    const noun = nounOf(metric.selections[at]!.dataset);
    const parts = [
      excluded && `${counted(excluded, noun)} with ${metric.selections[at]!.rules.join(" or ")}`,
      noGroup && `${counted(noGroup, noun)} with no group`,
      failed &&
        `${counted(failed, noun)} with no answer from ${providers.map(({ title }) => title).join(" or ")}`,
    ].filter((part) => part !== 0);
    return parts.length ? [`We left out ${listed(parts)}.`] : [];
  });
  const floors = providers.flatMap((provider) => {
    const floor = floorOf(metric, provider);
    return floor > 0 ? [`We ignored labels that ${provider.title} scored below ${floor}.`] : [];
  });
  const judged = providers.flatMap((provider) =>
    metric.selections.flatMap((each) => judgeNote(provider, each) ?? []),
  );
  return [...removals, ...floors, ...judged];
}

function judgeNote({ title }: AnsweredProvider, { dataset }: Selection): string | undefined {
  const { judged } = dataset.config;
  return (
    judged &&
    `${judged}'s answers were judged by ${title}, so these results are model-labelled, and hold that judge's own biases too.`
  );
}
