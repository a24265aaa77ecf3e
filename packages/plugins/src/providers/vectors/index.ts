import { existsSync, readdirSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import { counted, defineProvider, Files, InputError, listed, quoted } from "evenhand/plugin";
import { encodingOption } from "../../shared/table-options.js";
import type { ReadOptions } from "./read.js";
import { describeVocabulary, RankCounter } from "./vocabulary.js";

interface Options extends ReadOptions {
  file: string;
  wordList?: string;
  prefix?: string;
}

const PLACEHOLDER = "{language}";

export const vectors = defineProvider({
  id: "vectors",
  role: "vector-reader",
  description: "A file of word vectors: word2vec, GloVe, fastText, CSV, JSON Lines or NumPy.",
  capabilities: ["vectors"],
  saved: true,
  options: {
    type: "object",
    required: ["file"],
    properties: {
      file: {
        type: "string",
        description: "The file of vectors. `{language}` in its path stands for each language's code.",
        "x-evenhand": { role: "path" },
      },
      entry: {
        type: "string",
        description: "Which file to read, if a zip archive holds several. It may have `{language}` too.",
      },
      wordList: {
        type: "string",
        description:
          "For a `.npy` matrix, a text file with each row's word on a line. Default: the one beside it, such as `1950-vocab.txt` for `1950-w.npy`.",
        "x-evenhand": { role: "path" },
      },
      encoding: encodingOption("file"),
      columns: {
        type: "object",
        description: "The column names of a CSV of vectors.",
        properties: {
          word: {
            type: ["string", "array"],
            items: { type: "string" },
            description:
              "For a CSV or JSON Lines, the column of words. Several are joined by `|`. Default: the only column that is not numbers.",
          },
          vector: {
            type: "string",
            description:
              "For JSON Lines, the field that holds the vector. Default: the only list of numbers.",
          },
        },
      },
      prefix: {
        type: "string",
        description: "What the file puts before every word, such as `/c/en/`. It may have `{language}` too.",
      },
      subwords: {
        type: "boolean",
        default: true,
        description: "With a fastText `.bin`, build a word that it lacks from its parts, with a warning.",
      },
    },
  },
  inject: { files: Files },
  async create(options: Options, { files }, { warn }) {
    const nameOf = (path: string) => relative(files.resolve("."), path).split(sep).join("/");
    const [stem = "", ...rest] = options.file.split(PLACEHOLDER);
    const folder = dirname(`${stem}x`);
    if (rest.length === 0) {
      await files
        .register(options.file)
        .catch((error: InputError) =>
          Promise.reject(new InputError(error.message, { ...error, option: "file" })),
        );
    } else if (!existsSync(folder) || readdirSync(folder).length === 0) {
      throw new InputError(`the folder ${nameOf(folder)} is missing or empty.`, {
        option: "file",
        fix: "Paths are relative to the audit file.",
      });
    }
    const perLanguage =
      rest.length > 0 || [options.entry, options.prefix].some((text) => text?.includes(PLACEHOLDER));
    const fileOf = (language: string) => options.file.replaceAll(PLACEHOLDER, () => language);
    const sizes = new Set<string>();
    const prefixOf = (language: string) => options.prefix?.replaceAll(PLACEHOLDER, () => language) ?? "";
    const read = async (words: string[], language: string, signal: AbortSignal, counter: RankCounter) => {
      const [{ readVectors }, { readWordList }] = await Promise.all([
        import("./read.js"),
        import("./word-list.js"),
      ]);
      const file = await files.register(fileOf(language));
      const [entry, wordList] = [options.entry, options.wordList].map((text) =>
        text?.replaceAll(PLACEHOLDER, () => language),
      );
      const reading = {
        ...options,
        entry,
        readWordList: () => readWordList(files, nameOf(file), wordList && nameOf(wordList)),
      };
      return { file, ...(await readVectors(file, nameOf(file), words, reading, signal, counter)) };
    };
    /** By model, what each pass over its file counted. */
    const passes = new Map<string, RankCounter[]>();
    const passesOf = (language: string) => {
      const model = perLanguage ? language : "";
      return passes.get(model) ?? passes.set(model, []).get(model)!;
    };
    return {
      get methods() {
        return sizes.size ? `We read vectors of ${listed([...sizes])} dimensions.` : undefined;
      },
      // A code comes from the user's table, so it must not lead out of the folder.
      modelFor: (language) =>
        !perLanguage ? "" : /^\w[\w.-]*$/.test(language) && existsSync(fileOf(language)) ? language : null,
      vocabulary: (language) =>
        describeVocabulary(passesOf(language), prefixOf(language), (counter, signal) =>
          read([], language, signal, counter),
        ),
      async embed(asked, { language, signal }) {
        const words = asked.map((word) => prefixOf(language) + word);
        const counter = new RankCounter();
        const { file, found, composed = [] } = await read(words, language, signal, counter);
        passesOf(language).push(counter);
        for (const { length } of found.values()) sizes.add(String(length));
        if (composed.length) {
          warn(
            `${nameOf(file)} does not know ${counted(composed.length, "word")}, which it built from their letters: ${listed(composed.map(quoted), 12)}. ` +
              "Such vectors reflect spelling more than use. `subwords: false` counts them as missing.",
          );
        }
        return words.map((word) => found.get(word) ?? null);
      },
    };
  },
});
