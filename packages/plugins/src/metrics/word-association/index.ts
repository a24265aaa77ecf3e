import { defineMetric } from "evenhand/plugin";
import { columnNames, columnOption } from "../../shared/results/columns.js";
import { encodingOption } from "../../shared/table-options.js";
import { lookupOptions, wordNeeds } from "../../shared/words/lookup.js";
import { wordSetOption } from "../../shared/words/options.js";
import { COLUMNS, readInput, type Options } from "./input.js";

export const wordAssociation = defineMetric({
  id: "word-association",
  description: "Where does each word lie between two poles, and do people's ratings agree?",
  options: {
    type: "object",
    required: ["words"],
    properties: {
      words: {
        type: ["string", "array"],
        items: { type: "string", "x-evenhand": { role: "text" } },
        minItems: 1,
        description: "A list of words, a file with one word a line, or a table with a column of them.",
        "x-evenhand": { role: "table", headerless: true },
      },
      encoding: encodingOption("words"),
      columns: columnNames({
        word: columnOption(
          "words",
          "word",
          "The word. A sense in brackets after it is dropped, except for an encoder.",
        ),
        rating: columnOption(
          "words",
          "rating",
          "A number to set the scores against, such as a human rating; used if it is there.",
          true,
        ),
      }),
      A: wordSetOption(
        "The pole that a positive score leans to: a list, or `{ label, words }`. Default: eight male words.",
      ),
      B: wordSetOption("The second list of attribute words. Default: eight female words."),
      ...lookupOptions,
    },
    dependencies: { A: ["B"], B: ["A"] },
  },
  tables: COLUMNS,
  needs(options: Options, tables) {
    const { A, B, words } = readInput(options, tables);
    const texts = [...A.words, ...B.words, ...readInput(options, tables, true).words.keys()];
    return {
      ...wordNeeds([...A.words, ...B.words, ...words.keys()], options),
      texts: { [options.language]: texts },
      replicates: true,
    };
  },
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: (input) => run(options, input) };
  },
});
