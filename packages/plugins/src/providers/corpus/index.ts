import { existsSync } from "node:fs";
import { counted, defineProvider, Files, InputError, Logger, Random, type Vocabulary } from "evenhand/plugin";
import { encodingOption } from "../../shared/table-options.js";
import type { Corpus } from "./tokens.js";
import type { Training } from "./train.js";
import { rankWords } from "./vocabulary.js";

interface Options extends Training {
  files: string | string[];
  encoding?: string;
  minCount: number;
  vocabulary: number;
  lowercase: boolean;
  runs: number;
  resample: "passages" | "files";
}

const SMALL_CORPUS = 200_000;

export const corpus = defineProvider({
  id: "corpus",
  description: "Word vectors trained on your own text files.",
  capabilities: ["vectors"],
  saved: true,
  options: {
    type: "object",
    required: ["files"],
    properties: {
      files: {
        type: ["string", "array"],
        items: { type: "string" },
        minItems: 1,
        description: "A text file, a folder of .txt and .md files, or a glob; or a list of those.",
      },
      encoding: encodingOption("files"),
      window: {
        type: "integer",
        minimum: 1,
        maximum: 200,
        default: 20,
        description: "How many words to each side count as context, the nearer ones for more.",
      },
      dimensions: {
        type: "integer",
        minimum: 2,
        maximum: 1000,
        default: 100,
        description: "The length of the vectors.",
      },
      minCount: {
        type: "integer",
        minimum: 1,
        default: 5,
        description: "Leave out words that occur less often.",
      },
      vocabulary: {
        type: "integer",
        minimum: 10,
        default: 30_000,
        description: "Keep at most this many of the commonest words.",
      },
      lowercase: {
        type: "boolean",
        default: true,
        description: "Ignore case, in the text and in the words looked up.",
      },
      runs: {
        type: "integer",
        anyOf: [{ const: 0 }, { minimum: 3 }],
        maximum: 1000,
        default: 10,
        description: "How many more models to train on resampled text, for intervals. 0 trains none.",
      },
      resample: {
        enum: ["passages", "files"],
        default: "passages",
        description: "What is drawn again for each run: passages of 1,000 words, or whole files.",
      },
    },
  },
  inject: { files: Files, logger: Logger, random: Random },
  create(options: Options, { files, logger, random }, { name, warn }) {
    const patterns = [options.files].flat();
    const absent = patterns.find((pattern) => !/[*?{]/.test(pattern) && !existsSync(files.resolve(pattern)));
    if (absent)
      throw new InputError(`${absent} does not exist.`, {
        option: "files",
        fix: "Paths are relative to the audit file.",
      });
    const { window, dimensions, minCount, runs, resample } = options;
    let text: Corpus | undefined;
    let vocabulary: Vocabulary | undefined;
    return {
      replicates: runs,
      modelFor: () => "",
      vocabulary: () => vocabulary,
      get methods() {
        return (
          text &&
          `We trained ${dimensions}-dimensional vectors on ${counted(text.words.length, "word")} in ${counted(text.fileEnds.length, "file")} (${name}), from ` +
            `co-occurrence within ${window} words, weighted by nearness, with positive pointwise mutual information (context smoothing 0.75) and a truncated ` +
            `singular value decomposition. Words that occurred under ${minCount} times were left out.` +
            (runs
              ? ` Any further runs (${runs}) drew ${resample === "files" ? "files" : "passages of 1,000 words"} with replacement.`
              : "")
        );
      },
      async embed(words, { replicate, signal }) {
        const [{ readCorpus, normalizeSpelling }, { train }] = await Promise.all([
          import("./tokens.js"),
          import("./train.js"),
        ]);
        if (!text) {
          text = await readCorpus(patterns, files, options, warn);
          const { ids, counts } = text;
          vocabulary = rankWords(
            Array.from(ids, ([word, id]) => [word, counts[id]!] as const),
            (word) => normalizeSpelling(word, options.lowercase),
          );
          if (text.words.length < SMALL_CORPUS)
            warn(
              `The corpus ${name} has only ${counted(text.words.length, "word")}. Vectors from so little text are mostly noise.`,
            );
          if (runs && resample === "files" && text.fileEnds.length < 10)
            warn(
              `The corpus ${name} has only ${counted(text.fileEnds.length, "file")}, too few to resample well.`,
            );
        }
        logger.info(
          replicate
            ? `Training run ${replicate} of ${runs}`
            : `Training on ${counted(text.words.length, "word")}`,
        );
        const asked = words.map((word) => normalizeSpelling(word, options.lowercase));
        return train(
          text,
          asked,
          { ...options, resample: replicate ? resample : undefined },
          random.fork(`run ${replicate}`),
          signal,
        );
      },
    };
  },
});
