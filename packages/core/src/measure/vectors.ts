import { sentence } from "../base/fault.js";
import type { AnsweredProvider } from "../collect/collected.js";
import { wordQuestions, type PlannedQuestion } from "../collect/questions.js";
import { NOT_ASKED } from "../collect/stored-answers.js";
import type { Vectors } from "../contract/metric.js";
import { listed, quoted } from "../contract/text.js";
import type { PlannedMetric } from "../plan/metrics.js";
import { findAnswered } from "./cut-texts.js";

/** A metric's share of a provider's vectors, by language. Throws if they could not all be collected. */
export function selectVectors(
  metric: PlannedMetric,
  { opened, title, words, wordError }: AnsweredProvider,
): Record<string, Vectors> {
  if (!opened) throw new Error(`${title} could not be started. ${wordError}`);
  const toEntry = ({ id, item }: PlannedQuestion) => {
    const answer = words.get(item) ?? { error: NOT_ASKED };
    if (!("error" in answer)) return answer.vector ? [[id, answer.vector.slice()] as const] : [];
    // A word that was never answered must not pass for one that the model lacks.
    throw new Error(
      `${title} stopped before the last word. ${wordError ?? `It failed on ${quoted(id)}: ${sentence(answer.error)}`}`,
    );
  };
  const entries = Array.from(wordQuestions(metric, opened.instance), ([language, runs]) => {
    const [own, ...replicates] = runs.map((questions) => new Map(questions.flatMap(toEntry)));
    const sizes = new Set([...own!.values()].map(({ length }) => length));
    if (sizes.size > 1)
      throw new Error(`${title} gave vectors of different sizes: ${listed([...sizes].map(String))}.`);
    const vocabulary = opened.instance.vocabulary?.(language);
    const matches = runs[0]!.flatMap(({ id, item }) => {
      const answer = words.get(item);
      return answer && "matches" in answer && answer.matches ? [[id, answer.matches] as const] : [];
    });
    if (metric.needs.matched && wordError && matches.length === 0)
      throw new Error(`${title} could not give words of matching frequency. ${wordError}`);
    const frequencies = [...own!.keys()].flatMap((word) => {
      const frequency = vocabulary?.frequencyOf(word);
      return frequency ? [[word, frequency] as const] : [];
    });
    const vectors: Vectors = {
      words: own!,
      replicates,
      capped: new Set(findAnswered(runs[0]!, words, ({ capped }) => capped === true)),
      takesText: opened.instance.takesText === true,
      frequencies: new Map(frequencies),
      matches: new Map(matches),
      firstWords: vocabulary?.firstWords,
    };
    return [language, vectors] as const;
  });
  const languages = Object.keys(metric.needs.words ?? {});
  if (languages.length && !entries.length)
    throw new Error(`${title} has no model for ${listed(languages.map(quoted), 5)}.`);
  return Object.fromEntries(entries);
}

/** Passes on the provider's notes, and warns of a language whose vectors come from several versions of a model. */
export function vectorWarnings(metric: PlannedMetric, { opened, title, words }: AnsweredProvider): string[] {
  return [...(opened ? wordQuestions(metric, opened.instance).values() : [])].flatMap(([questions]) => {
    const answers = questions!.flatMap(({ item }) => words.get(item) ?? []);
    const models = new Set(answers.flatMap((answer) => ("model" in answer && answer.model) || []));
    const notes = new Set(answers.flatMap((answer) => ("note" in answer && answer.note) || []));
    const mixed = `${title}'s vectors come from more than one model version: ${listed([...models].sort(), 5)}. They cannot be compared; \`--refresh\` collects them all anew.`;
    return [...(models.size > 1 ? [mixed] : []), ...Array.from(notes, (note) => `${title}: ${note}`)];
  });
}
