import { isFailure, type Collection } from "../answers/collection.js";
import { messageOf } from "../base/problems.js";
import type { Answer } from "../contract/provider.js";
import type { PlannedMetric } from "../plan/metrics.js";
import type { OpenProvider } from "../plan/provider-pool.js";
import type { PlannedProvider } from "../plan/providers.js";

/** The answer about one word. Its vector is null if the model lacks the word. */
export type WordAnswer =
  | {
      vector: Float64Array | null;
      capped?: boolean;
      note?: string;
      model?: string;
      collected?: string;
      /** Other words of about its frequency, if a metric asked for them. */
      matches?: ReadonlyMap<string, Float64Array>;
    }
  | { error: string };

/** A provider, with all that it has answered so far. */
export interface AnsweredProvider extends PlannedProvider {
  /** Missing if it has not been, or could not be, created. */
  opened?: OpenProvider;
  /** By dataset name. */
  collections: ReadonlyMap<string, Collection>;
  /** By the question's key. */
  words: ReadonlyMap<string, WordAnswer>;
  /** Why it stopped before the last word. */
  wordError?: string;
}

/** What a run has collected, by the provider's name. */
export type Collected = ReadonlyMap<string, AnsweredProvider>;

export function answersFrom(collected: Collected, provider: PlannedProvider): AnsweredProvider {
  return collected.get(provider.name) ?? { ...provider, collections: new Map(), words: new Map() };
}

/** What one provider answered about one dataset, or about some words. */
export type NewAnswers = { provider: PlannedProvider; opened?: OpenProvider } & (
  | { dataset: string; collection: Collection }
  | { words: [item: string, answer: WordAnswer][]; error?: string }
);

export function addAnswers(collected: Collected, added: NewAnswers): Collected {
  const earlier = answersFrom(collected, added.provider);
  const change =
    "words" in added
      ? { words: new Map([...earlier.words, ...added.words]), wordError: added.error ?? earlier.wordError }
      : { collections: new Map(earlier.collections).set(added.dataset, added.collection) };
  return new Map(collected).set(added.provider.name, {
    ...earlier,
    opened: added.opened ?? earlier.opened,
    ...change,
  });
}

/** A vector of zeros has no direction, so it counts as none. */
export function toWordAnswer(answer: Answer, collected?: string): WordAnswer {
  if (isFailure(answer)) return { error: messageOf(answer.error) };
  const vector = Float64Array.from(answer.vector ?? []);
  return {
    vector: vector.some((value) => value !== 0) ? vector : null,
    capped: answer.capped,
    note: answer.note,
    model: answer.model,
    collected,
  };
}

/** The providers that these metrics want vectors from. */
export function wordProviders(metrics: readonly PlannedMetric[]): PlannedProvider[] {
  return [...new Set(metrics.flatMap(({ needs, providers }) => (needs.words ? providers : [])))];
}
