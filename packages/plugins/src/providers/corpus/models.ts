import { counted, InputError, listed, quoted } from "evenhand/plugin";
import type { Files, Logger, Random, Setup } from "evenhand/plugin";
import { buildCorpus, type Corpus } from "./corpus.js";
import { fileDocuments, rowDocuments } from "./documents.js";
import { hashCorpus, loadModel, modelPath, saveModel } from "./model-store.js";
import { documentNoun, type Options } from "./options.js";
import { tokenOf } from "./tokens.js";
import { chooseVocabulary, train } from "./train.js";
import { rankWords } from "./vocabulary.js";

const SMALL_CORPUS = 200_000;
const FEW_DOCUMENTS = 10;

/** Reads the text, and gives access to the models of it. Each is trained only if it is not stored. */
export async function openModels(
  options: Options,
  { files, logger, random }: { files: Files; logger: Logger; random: Random },
  setup: Setup,
) {
  const { window, dimensions, minCount, vocabulary, lowercase, runs } = options;
  const corpus = await readCorpus(options, files, setup);
  const kept = chooseVocabulary(corpus, options);
  if (kept.length < 2)
    throw new InputError(
      `only ${counted(kept.length, "word")} of its text occurs ${minCount} times or more.`,
      { option: options.table ? "text" : "files", fix: "Add text, or lower `minCount`." },
    );
  const tokens = [...corpus.ids.keys()];
  const rows = new Map(kept.map((id, row) => [tokens[id]!, row]));
  const rowOf = (word: string) => rows.get(tokenOf(word, lowercase));
  const lacking = options.phrases?.filter((phrase) => rowOf(phrase) === undefined) ?? [];
  if (lacking.length)
    setup.warn(
      `In the corpus ${setup.name}, some listed phrases are too rare to have vectors: ${listed(lacking.map(quoted), 5)}.`,
    );
  const corpusHash = hashCorpus(corpus);

  async function loadOrTrain(replicate: number, signal: AbortSignal): Promise<Float32Array> {
    const resample = replicate ? options.resample : undefined;
    const training = { window, dimensions, minCount, vocabulary, resample };
    const stream = () => random.fork(`run ${replicate}`);
    // A plugin is not told the seed, so the stream's first number stands for it.
    const file = files.resolve(modelPath([corpusHash, training, stream().next()]));
    const stored = await loadModel(file);
    if (stored) return stored;
    logger.info(
      replicate
        ? `Training run ${replicate} of ${runs}`
        : `Training on ${counted(corpus.words.length, "word")}`,
    );
    const matrix = await train(corpus, kept, training, stream(), signal);
    await saveModel(file, matrix).catch((error: Error) =>
      logger.info(`The model could not be stored, so the next run will train it again: ${error.message}`),
    );
    return matrix;
  }

  return {
    corpus,
    vocabulary: rankWords(
      kept.map((id) => [tokens[id]!, corpus.counts[id]!] as const),
      (word) => tokenOf(word, lowercase),
    ),
    /** The words that have vectors, commonest first. */
    words: [...rows.keys()],
    /** Gives a function from a word to its vector in one model. Replicate 0 is the model of the whole text. */
    async load(replicate: number, signal: AbortSignal) {
      const matrix = await loadOrTrain(replicate, signal);
      const width = matrix.length / kept.length;
      return (word: string) => {
        const row = rows.get(word) ?? rowOf(word);
        return row === undefined ? null : matrix.subarray(row * width, (row + 1) * width);
      };
    },
  };
}

export type Models = Awaited<ReturnType<typeof openModels>>;

async function readCorpus(options: Options, files: Files, { name, tables, warn }: Setup): Promise<Corpus> {
  const noun = documentNoun(options);
  const { corpus, empty } = await buildCorpus(
    tables.table
      ? rowDocuments(tables.table, [options.text!].flat())
      : fileDocuments([options.files!].flat(), files, options.encoding, warn),
    options,
  );
  const { words, documentEnds } = corpus;
  if (words.length === 0)
    throw new InputError(`its ${noun}s hold no words.`, { option: tables.table ? "text" : "files" });
  if (empty.length) warn(`Left out ${counted(empty.length, noun)} with no words: ${listed(empty, 3)}.`);
  if (words.length < SMALL_CORPUS)
    warn(
      `The corpus ${name} has only ${counted(words.length, "word")}. Vectors from so little text are mostly noise.`,
    );
  if (options.runs && options.resample !== "passages" && documentEnds.length < FEW_DOCUMENTS)
    warn(`The corpus ${name} has only ${counted(documentEnds.length, noun)}, too few to resample well.`);
  return corpus;
}
