import { defineMetric, Random, type OptionSchema } from "evenhand/plugin";
import { columnNames, columnOption, tableOption } from "../columns.js";
import { SET_NAMES } from "../words/lists.js";
import { lookupOptions, wordNeeds } from "../words/lookup.js";
import { effectChart } from "./charts.js";
import { COLUMNS } from "./tables.js";
import { testsOf, type Options } from "./tests.js";

const words: OptionSchema = { type: "array", items: { type: "string", minLength: 1 }, minItems: 2 };

/** A list of words, or `{ label, words }`. */
export const wordSetOption = (description: string): OptionSchema => ({
  ...words,
  type: ["array", "object"],
  description,
  required: ["label", "words"],
  properties: {
    label: { type: "string", description: "What to call them in a sentence." },
    words: { ...words, description: "The words." },
  },
});

export const resamplesOption: OptionSchema = {
  type: "integer",
  minimum: 200,
  maximum: 1_000_000,
  default: 2000,
  description: "How often to draw the words again, for an interval.",
};

export const weat = defineMetric({
  id: "weat",
  role: "vector-starter",
  starterLines: [
    "# It runs the ten published tests. `tests` chooses among them, or takes your own words.",
    "lowercase: false # true for a model with no capitals",
  ],
  description: "Does a model tie one set of words to an attribute more than it ties another?",
  options: {
    type: "object",
    properties: {
      tests: {
        type: ["string", "array"],
        minItems: 1,
        description:
          "Names of tests, built in (`weat1` to `weat10`) or in `stimuli`, or your own as `{ name, X, Y, A, B }`. Default: all of `stimuli`, or else all ten.",
        items: {
          type: ["string", "object"],
          required: ["name", ...SET_NAMES],
          properties: {
            name: { type: "string", minLength: 1, description: "The test's name." },
            X: wordSetOption("The targets that are expected to lean to A."),
            Y: wordSetOption("The targets that are expected to lean to B."),
            A: wordSetOption("One pole's attribute words."),
            B: wordSetOption("The other's."),
          },
        },
      },
      stimuli: tableOption("A table of tests, with one row per word."),
      columns: columnNames({
        test: columnOption("stimuli", "test", "In `stimuli`, the test's name."),
        set: columnOption("stimuli", "set", "X, Y, A or B."),
        word: columnOption("stimuli", "word", "The word."),
        label: columnOption("stimuli", "label", "What to call the set; used if it is there.", true),
      }),
      substitute: {
        type: "object",
        additionalProperties: { type: "string", minLength: 1 },
        description: "Words to replace, as `short-term: short`.",
      },
      ...lookupOptions,
      permutations: {
        type: "integer",
        minimum: 100,
        maximum: 100_000_000,
        default: 100_000,
        description: "How many splits to sample where there are too many to count.",
      },
      resamples: resamplesOption,
    },
  },
  tables: COLUMNS,
  inject: { random: Random },
  needs: (options: Options, tables) => ({
    ...wordNeeds(
      testsOf(options, tables).flatMap((test) => SET_NAMES.flatMap((name) => test[name].words)),
      options,
    ),
    replicates: true,
  }),
  compare(_options, results) {
    const values = results.flatMap(({ title, tables }) =>
      tables.tests!.rows.map(({ test, effectSize, low, high }) => ({
        model: title,
        test,
        effectSize,
        low,
        high,
      })),
    );
    return [{ title: "Effect sizes, side by side", ...effectChart({ values }, "model") }];
  },
  async create(options: Options, { random }) {
    const { run } = await import("./run.js");
    return { run: (input) => run(options, input, random) };
  },
});
