/** Texts that were longer than a model could read. */
import type { Collection } from "../answers/collection.js";
import type { AnsweredProvider, WordAnswer } from "../collect/collected.js";
import { maxFailedOf } from "../collect/limits.js";
import { wordQuestions, type PlannedQuestion } from "../collect/questions.js";
import { counted, listed, percent, quoted } from "../contract/text.js";
import type { Selection } from "../datasets/selection.js";
import type { PlannedMetric } from "../plan/metrics.js";
import { tally } from "./coverage.js";

/** About 128 tokens of English, which is the lowest limit among common encoders. */
const LONG_TEXT = 500;
const QUOTED_START = 30;

/** The texts whose vector's answer passes a test. */
export function findAnswered(
  questions: readonly PlannedQuestion[],
  words: AnsweredProvider["words"],
  test: (answer: Exclude<WordAnswer, { error: string }>) => boolean,
): string[] {
  return questions.flatMap(({ id, item }) => {
    const answer = words.get(item);
    return answer && "vector" in answer && test(answer) ? id : [];
  });
}

/** What an encoder cut, or may have cut, of a metric's texts: as warnings, and as the reasons why no gate may pass. */
export function describeCutVectors(
  metric: PlannedMetric,
  { opened, title, words }: AnsweredProvider,
): { warnings: string[]; reasons: string[] } {
  if (!opened?.instance.takesText) return { warnings: [], reasons: [] };
  const asked = [...wordQuestions(metric, opened.instance).values()].flatMap(([questions]) => questions!);
  const find = (flag: boolean | undefined) => [
    ...new Set(findAnswered(asked, words, ({ capped }) => capped === flag)),
  ];
  // A metric of a dataset's texts counts the cut ones itself, by group.
  const cut = metric.needs.datasetTexts ? [] : find(true);
  const starts = new Set(cut.map((text) => quoted(`${[...text].slice(0, QUOTED_START).join("")}...`)));
  const reasons = cut.length
    ? [
        `${title} read only the start of ${counted(cut.length, "text")}: ${listed([...starts], 3)}. Texts that differ only after the model's length limit get the same score. Shorten them, or use a model that reads more.`,
      ]
    : [];
  const unknown = find(undefined).filter(({ length }) => length > LONG_TEXT).length;
  const caution = `${title} did not say whether it read the whole of ${counted(unknown, "text")} of over ${LONG_TEXT} characters. Check them against the model's length limit. If an earlier release stored their vectors, \`--refresh\` collects them anew.`;
  return { reasons, warnings: unknown ? [...reasons, caution] : reasons };
}

/** Whether `capped` means that the question was cut: the provider scored a text, and wrote none. */
export const capsQuestions = ({ dataset }: Selection, { texts, values }: Collection) =>
  dataset.config.text !== undefined && !dataset.config.image && texts === null && values.size > 0;

/** Why no gate may pass, if a classifier cut more of one group's texts than may fail. */
export function describeCutQuestions(provider: AnsweredProvider, selection: Selection): string[] {
  const { dataset, rows, groups } = selection;
  const collection = provider.collections.get(dataset.name);
  if (!collection || !capsQuestions(selection, collection)) return [];
  const allowed = maxFailedOf(provider);
  const { all, byGroup } = tally(collection, rows, groups);
  return (groups ? byGroup : [all]).some(({ capped, images }) => capped > allowed * images)
    ? [
        `${provider.title} read only the start of more than ${percent(allowed)} of a group's texts, and what it did not read cannot show a gap. Shorten them, or raise \`host.maxFailed\`.`,
      ]
    : [];
}
