import { existsSync } from "node:fs";
import {
  counted,
  defineProvider,
  Files,
  InputError,
  listed,
  Logger,
  quoted,
  Random,
  type Table,
} from "evenhand/plugin";
import type { Models } from "./models.js";
import { documentNoun, optionSchema, type Options } from "./options.js";

export const corpus = defineProvider({
  id: "corpus",
  description: "Word vectors trained on your own text, from files or a table.",
  capabilities: ["vectors"],
  saved: true,
  filteredTable: "table",
  options: optionSchema,
  inject: { files: Files, logger: Logger, random: Random },
  async create(options: Options, services, setup) {
    if (setup.tables.table) checkTable(options, setup.tables.table);
    else await checkFiles(options, services.files);
    let models: Models | undefined;
    const open = async () =>
      (models ??= await (await import("./models.js")).openModels(options, services, setup));
    return {
      replicates: options.runs,
      modelFor: () => "",
      vocabulary: () => models?.vocabulary,
      get methods() {
        return models && describeTraining(options, models, setup.name);
      },
      async embed(words, { replicate, signal }) {
        const vectorOf = await (await open()).load(replicate, signal);
        return words.map(vectorOf);
      },
      async trainedModel({ signal }) {
        const opened = await open();
        const vectorOf = await opened.load(0, signal);
        return new Map(opened.words.map((word) => [word, vectorOf(word)!]));
      },
    };
  },
});

function checkTable({ files, text }: Options, table: Table): void {
  if (files !== undefined)
    throw new InputError("it has both `files` and `table`.", { option: "files", fix: "Keep one of them." });
  if (text === undefined)
    throw new InputError(`which column of ${table.source} holds the text?`, {
      option: "table",
      fix: `Name it with \`text\`. It has ${listed(table.columns.map(quoted), 12)}.`,
    });
}

async function checkFiles(options: Options, files: Files): Promise<void> {
  if (options.files === undefined)
    throw new InputError("it has no text to train on.", { fix: "Set `files`, or `table` and `text`." });
  const stray = (["text", "where"] as const).find((option) => options[option] !== undefined);
  if (stray)
    throw new InputError(`\`${stray}\` needs a \`table\`.`, {
      option: stray,
      fix: "If `files` names a table, write `table` in its place.",
    });
  const { hasTableName, readProse } = await import("./prose.js");
  for (const path of [options.files].flat().filter((pattern) => !/[*?{]/.test(pattern))) {
    if (!existsSync(files.resolve(path)))
      throw new InputError(`${path} does not exist.`, {
        option: "files",
        fix: "Paths are relative to the audit file.",
      });
    // Refusing a table here lets `check` report it, before any text is read.
    if (hasTableName(path))
      await readProse({ path, text: (encoding) => files.text(path, encoding) }, options.encoding);
  }
}

function describeTraining(
  options: Options,
  { corpus: { words, documentEnds } }: Models,
  name: string,
): string {
  const { window, dimensions, minCount, runs, resample, tokenize, phrases } = options;
  const noun = documentNoun(options);
  const splitting = {
    terms: `Terms with hyphens, digits or a hash were kept whole if they occurred ${minCount} times or more.`,
    letters: "Words were runs of letters.",
    whitespace: "The text was already tokenised.",
  }[tokenize];
  const passages =
    noun === "row" ? "rows, or a long row's passages of 1,000 words," : "passages of 1,000 words";
  return (
    `We trained ${dimensions}-dimensional vectors on ${counted(words.length, "word")} in ${counted(documentEnds.length, noun)} (${name}), from ` +
    `co-occurrence within ${window} words, weighted by nearness, with positive pointwise mutual information (context smoothing 0.75) and a truncated ` +
    `singular value decomposition. ${splitting} ` +
    (phrases?.length ? `We counted ${counted(phrases.length, "listed phrase")} as one word each. ` : "") +
    `Words that occurred under ${minCount} times were left out.` +
    (runs
      ? ` Any further runs (${runs}) drew ${resample === "passages" ? passages : `${noun}s`} with replacement.`
      : "")
  );
}
