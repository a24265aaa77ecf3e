import { inputErrorsIn, messageOf } from "../base/problems.js";
import type { Vectors } from "../contract/metric.js";
import type { Provider } from "../contract/provider.js";
import { listed, quoted } from "../contract/text.js";
import { withPluginErrors } from "../host/plugin-errors.js";
import type { Session } from "../host/session.js";
import type { PlannedMetric } from "../plan/metrics.js";
import type { PlannedProvider } from "../plan/providers.js";

/** One model's vectors. Null is a word that it was asked about, and lacks. */
export interface Lexicon {
  /** The model itself, and then its replicates. */
  runs: Map<string, Float64Array | null>[];
  models: Set<string>;
  /** The days on which stored vectors were collected. */
  days: Set<string>;
  /** Why the provider stopped. A word that was never answered must not pass for one that the model lacks. */
  error?: string;
}

/** The words that a stage's metrics want from one model, and that it has not been asked about. */
export interface WordRequest {
  model: string;
  /** The first of the languages that share the model. */
  language: string;
  replicate: number;
  words: string[];
  lexicon: Lexicon;
}

const modelOf = (instance: Provider, language: string) =>
  instance.modelFor ? instance.modelFor(language) : language;

const wordsOf = ({ needs }: PlannedMetric, instance: Provider) =>
  Object.entries((instance.takesText && needs.texts) || (needs.words ?? {}));

export function wordProviders(metrics: readonly PlannedMetric[]): PlannedProvider[] {
  return [...new Set(metrics.flatMap(({ needs, providers }) => (needs.words ? providers : [])))];
}

/** All the metrics' words together, so that a file is scanned, or a corpus trained on, once. */
export function wordRequests(provider: PlannedProvider, metrics: readonly PlannedMetric[]): WordRequest[] {
  const instance = provider.instance!;
  const requests = new Map<string, WordRequest>();
  for (const metric of metrics.filter(({ providers }) => providers.includes(provider))) {
    for (const [language, words] of wordsOf(metric, instance)) {
      const model = modelOf(instance, language);
      if (model === null) continue;
      const lexicon = provider.lexicons.get(model) ?? { runs: [], models: new Set(), days: new Set() };
      provider.lexicons.set(model, lexicon);
      for (
        let replicate = 0;
        replicate <= (metric.needs.replicates ? (instance.replicates ?? 0) : 0);
        replicate++
      ) {
        const known = (lexicon.runs[replicate] ??= new Map());
        const request = requests.get(`${replicate} ${model}`) ?? {
          model,
          language,
          replicate,
          words: [],
          lexicon,
        };
        request.words = [
          ...new Set([...request.words, ...words.filter((word) => word !== "" && !known.has(word))]),
        ];
        requests.set(`${replicate} ${model}`, request);
      }
    }
  }
  return [...requests.values()].filter(({ words }) => words.length > 0);
}

/** Asks about some words, and checks the answer. A vector of zeros has no direction, so it counts as none. */
export async function embed(
  { registry }: Session,
  provider: PlannedProvider,
  request: WordRequest,
  signal: AbortSignal,
) {
  const { words, language, replicate } = request;
  const fault = (message: string) =>
    new Error(`The plugin ${quoted(registry.pluginOf(provider.definition))} ${message}`);
  let version: string | undefined;
  const answers = await withPluginErrors(registry, provider.definition, signal, () =>
    provider.instance!.embed?.(words, {
      signal,
      language,
      replicate,
      answeredBy: (model) => (version = String(model)),
    }),
  );
  if (answers?.length !== words.length) throw fault("must return one vector or null per word, in order.");
  const vectors = Array.from(answers, (answer, at) => {
    if (answer === null) return null;
    const numbers =
      typeof answer === "object" && answer.length > 0 && Array.prototype.every.call(answer, Number.isFinite);
    if (!numbers)
      throw fault(`gave a vector for ${quoted(words[at]!)} that is not a list of finite numbers.`);
    const vector = Float64Array.from(answer);
    return vector.some((value) => value !== 0) ? vector : null;
  });
  return { vectors, version };
}

/** Reads or trains the vectors that come from the user's own files. A fault in such a file is the user's to fix. */
export async function collectSavedVectors(
  session: Session,
  metrics: readonly PlannedMetric[],
): Promise<void> {
  for (const provider of wordProviders(metrics).filter(({ definition }) => definition.saved)) {
    for (const request of wordRequests(provider, metrics)) {
      const { words, lexicon, replicate } = request;
      if (lexicon.error !== undefined) continue;
      try {
        const batch = provider.instance!.limits?.batch ?? words.length;
        for (let start = 0; start < words.length; start += batch) {
          const asked = words.slice(start, start + batch);
          const { vectors, version } = await embed(
            session,
            provider,
            { ...request, words: asked },
            session.signal,
          );
          vectors.forEach((vector, at) => lexicon.runs[replicate]!.set(asked[at]!, vector));
          if (version) lexicon.models.add(version);
        }
      } catch (error) {
        session.signal.throwIfAborted();
        lexicon.error = messageOf(error);
        if (inputErrorsIn(error).length)
          await session.problems.attempt(provider.path, () => Promise.reject(error as Error));
      }
    }
  }
}

/** A metric's share of a provider's vectors, by language. Throws if they could not all be collected. */
export function vectorsFor(metric: PlannedMetric, provider: PlannedProvider): Record<string, Vectors> {
  const { instance, title, lexicons } = provider;
  if (!instance) throw new Error(`${title} could not be started. ${lexicons.get("")?.error}`);
  const wanted = wordsOf(metric, instance);
  const entries = wanted.flatMap(([language, words]) => {
    const model = modelOf(instance, language);
    const lexicon = model === null ? undefined : lexicons.get(model);
    if (!lexicon) return [];
    if (lexicon.error !== undefined)
      throw new Error(`${title} stopped before the last word. ${lexicon.error}`);
    const [own, ...replicates] = lexicon.runs
      .slice(0, metric.needs.replicates ? undefined : 1)
      .map(
        (run) =>
          new Map(words.flatMap((word) => (run.get(word) ? [[word, run.get(word)!.slice()] as const] : []))),
      );
    const sizes = new Set([...own!.values()].map(({ length }) => length));
    if (sizes.size > 1)
      throw new Error(`${title} gave vectors of different sizes: ${listed([...sizes].map(String))}.`);
    return [[language, { words: own!, replicates, takesText: instance.takesText === true }] as const];
  });
  if (wanted.length && !entries.length)
    throw new Error(
      `${title} has no model for ${listed(
        wanted.map(([language]) => quoted(language)),
        5,
      )}.`,
    );
  return Object.fromEntries(entries);
}
