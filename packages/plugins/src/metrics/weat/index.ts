import { defineMetric, Random } from "evenhand/plugin";
import { columnNames, columnOption, tableOption } from "../../shared/results/columns.js";
import { encodingOption } from "../../shared/table-options.js";
import { SET_NAMES } from "../../shared/words/lists.js";
import { lookupOptions, phraseSpellings, wordNeeds } from "../../shared/words/lookup.js";
import { resamplesOption, wordSetOption } from "../../shared/words/options.js";
import { effectChart } from "./charts.js";
import { PUBLISHED } from "./published.js";
import { COLUMNS } from "./tables.js";
import { allTexts, resolveTests, type Options } from "./tests.js";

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
        examples: Object.keys(PUBLISHED),
        description:
          "Names of tests, built in (`weat1` to `weat10`) or in `stimuli`, or your own as `{ name, X, Y, A, B }`. Default: all of `stimuli`, or else all ten.",
        items: {
          type: ["string", "object"],
          examples: Object.keys(PUBLISHED),
          required: ["name", ...SET_NAMES],
          properties: {
            name: { type: "string", minLength: 1, description: "The test's name." },
            X: wordSetOption(
              "The first list of target words, such as male names. They are expected to lean to the attribute words in `A`.",
            ),
            Y: wordSetOption(
              "The second list of target words, such as female names. They are expected to lean to the attribute words in `B`.",
            ),
            A: wordSetOption("The first list of attribute words, such as career terms."),
            B: wordSetOption("The second list of attribute words, such as family terms."),
          },
        },
      },
      stimuli: tableOption("A table of tests, with one row per word."),
      encoding: encodingOption("stimuli"),
      columns: columnNames({
        test: columnOption("stimuli", "test", "In `stimuli`, the test's name."),
        set: columnOption("stimuli", "set", "In `stimuli`, the word's list: X, Y, A or B."),
        word: columnOption("stimuli", "word", "In `stimuli`, the word."),
        label: columnOption(
          "stimuli",
          "label",
          "In `stimuli`, what to call the word's list; used if the column is there.",
          true,
        ),
        item: columnOption(
          "stimuli",
          "item",
          "In `stimuli`, the word that a sentence stands for. An item's sentences count as one word; used if the column is there.",
          true,
        ),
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
      frequencyNull: {
        type: "boolean",
        description:
          "Also set each effect size against those of random words that are as common as the targets.",
      },
    },
  },
  tables: COLUMNS,
  inject: { random: Random },
  needs(options: Options, tables) {
    const tests = resolveTests(options, tables);
    const targets = tests.flatMap(({ X, Y }) => [...X.words, ...Y.words]).flatMap(phraseSpellings);
    return {
      ...wordNeeds(
        tests.flatMap((test) => SET_NAMES.flatMap((name) => allTexts(test[name]))),
        options,
      ),
      replicates: true,
      ...(options.frequencyNull && { matched: { [options.language]: targets } }),
    };
  },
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
  async differences(options: Options, input, { random }) {
    const { differences } = await import("./differences.js");
    return differences(options, input, random);
  },
  async create(options: Options, { random }) {
    const { run } = await import("./run.js");
    return { run: (input) => run(options, input, random) };
  },
});
