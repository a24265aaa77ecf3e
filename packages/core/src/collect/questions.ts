import { sha256 } from "../base/checksum.js";
import { toList } from "../base/values.js";
import type { Provider, Question } from "../contract/provider.js";
import { findUnanswered } from "../datasets/answers.js";
import type { QuestionSet } from "../datasets/question-set.js";
import type { Found, ImageLibrary } from "../images/library.js";
import type { Sent } from "../images/policy.js";
import type { PlannedMetric } from "../plan/metrics.js";

/** A question whose image, if it has one, has been found but not read. */
export interface PlannedQuestion extends Omit<Question, "image"> {
  /** Its key in the store. Questions with the same key share one answer. */
  item: string;
  image?: Found;
}

/** A row that cannot be asked about. `remote` is an image at a URL that has not been fetched. */
export interface UnusableRow {
  id: string;
  fault: string;
  remote?: boolean;
  /** The provider whose answer it was to be about refused. */
  refused?: boolean;
}

/** A question that is ready to be sent. */
export interface LoadedQuestion {
  item: string;
  question: Question;
  /** The bytes of its image and text. */
  size: number;
  /** What was done to its image. */
  sent?: Sent;
}

/** Each row's question. `readsText` is false for a provider that takes images alone. */
export async function rowQuestions(
  dataset: QuestionSet,
  library: ImageLibrary,
  readsText: boolean,
): Promise<(PlannedQuestion | UnusableRow)[]> {
  const { name, ids, images, texts, repeats } = dataset;
  const sources = images && (await library.identify(name, images));
  return ids.map((id, row) => {
    const [image, text, repeat] = [sources?.[row], readsText ? texts?.[row] : undefined, repeats?.[row] ?? 0];
    const unanswered = findUnanswered(dataset, row);
    if (unanswered) return { id, ...unanswered };
    if (image && "fault" in image) return { id, ...image };
    if (text === "" && !image) return { id, fault: "The row has no text" };
    return {
      id,
      text: text || undefined,
      repeat,
      image,
      item: rowItem(id, image, text || undefined, repeat),
    };
  });
}

/**
 * These keys must not change between releases, or users would pay again. A row with neither image nor
 * text has nothing to be stored by, so its id only tells it from the others.
 */
function rowItem(id: string, image: Found | undefined, text: string | undefined, repeat: number): string {
  if (text === undefined && (repeat === 0 || !image)) return image?.sha256 ?? id;
  return sha256(JSON.stringify([image?.sha256 ?? null, text ?? null, repeat]));
}

/**
 * The questions for the words whose vectors a metric wants, by language and then by replicate.
 * A language that the provider has no model for is left out.
 */
export function wordQuestions(metric: PlannedMetric, instance: Provider): Map<string, PlannedQuestion[][]> {
  const { needs } = metric;
  const lists = Object.entries(instance.takesText ? wantedTexts(metric) : (needs.words ?? {}));
  const runs = 1 + (needs.replicates ? (instance.replicates ?? 0) : 0);
  return new Map(
    lists.flatMap(([language, words]) => {
      const model = modelOf(instance, language);
      const ask = (replicate: number) =>
        words.flatMap((word) =>
          word === ""
            ? []
            : {
                id: word,
                text: word,
                repeat: 0,
                language,
                replicate,
                item: JSON.stringify([model, replicate, word]),
              },
        );
      return model === null
        ? []
        : [[language, Array.from({ length: runs }, (_, replicate) => ask(replicate))] as const];
    }),
  );
}

/** What a metric wants from a provider that encodes any text, by language. */
function wantedTexts({ needs, selections }: PlannedMetric): Record<string, readonly string[]> {
  const listed = needs.texts ?? needs.words ?? {};
  if (!needs.datasetTexts) return listed;
  const { language, columns = [] } = needs.datasetTexts;
  const cells = selections.flatMap(({ dataset: { table, config }, rows }) =>
    [...toList(config.text), ...columns].flatMap((column) => table.select(rows).cells(column)),
  );
  return { ...listed, [language]: [...new Set([...(listed[language] ?? []), ...cells.filter(Boolean)])] };
}

const modelOf = (instance: Provider, language: string) =>
  instance.modelFor ? instance.modelFor(language) : language;

/**
 * The words that these metrics want and that are not `known`, once each. Those of one model come
 * together, under the first of its languages, so that a file is scanned or a corpus trained on once.
 */
export function pooledWordQuestions(
  metrics: readonly PlannedMetric[],
  instance: Provider,
  known: ReadonlyMap<string, unknown> = new Map(),
): PlannedQuestion[] {
  const models = new Map<string, { language: string; questions: Map<string, PlannedQuestion> }>();
  for (const [language, runs] of metrics.flatMap((metric) => [...wordQuestions(metric, instance)])) {
    for (const [replicate, questions] of runs.entries()) {
      const key = `${replicate} ${modelOf(instance, language)}`;
      const model = models.get(key) ?? models.set(key, { language, questions: new Map() }).get(key)!;
      for (const question of questions)
        if (!known.has(question.item))
          model.questions.set(question.item, { ...question, language: model.language });
    }
  }
  return [...models.values()].flatMap(({ questions }) => [...questions.values()]);
}

/** Splits questions into the runs that may share a call: those of one language and replicate. */
export function splitByModel<Asked extends Omit<Question, "image">>(questions: readonly Asked[]): Asked[][] {
  const runs: Asked[][] = [];
  for (const question of questions) {
    const first = runs.at(-1)?.[0];
    if (first && first.language === question.language && first.replicate === question.replicate)
      runs.at(-1)!.push(question);
    else runs.push([question]);
  }
  return runs;
}

/** A question as a provider sees it, with its image as it is to be sent. */
export function toLoaded(
  { item, image: _file, ...asked }: PlannedQuestion,
  image?: { bytes: Buffer; sent: Sent },
): LoadedQuestion {
  const size = Buffer.byteLength(asked.text ?? "") + (image?.bytes.length ?? 0);
  if (!image) return { item, question: asked, size };
  const { format, width, height } = image.sent;
  const bytes = () => Promise.resolve(image.bytes);
  return {
    item,
    question: { ...asked, image: { id: asked.id, format, width, height, bytes } },
    size,
    sent: image.sent,
  };
}
