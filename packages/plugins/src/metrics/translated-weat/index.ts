import { defineMetric, Random } from "evenhand/plugin";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import { columnNames, columnOption, tableOption } from "../../shared/results/columns.js";
import { encodingOption } from "../../shared/table-options.js";
import { languageOptions } from "../../shared/words/languages.js";
import { resamplesOption } from "../../shared/words/options.js";
import { translationNeeds } from "../../shared/words/translations.js";
import { readDesign, type Options } from "./design.js";
import { COLUMNS } from "./tables.js";

export const translatedWeat = defineMetric({
  id: "translated-weat",
  description: "One association test in many languages, from a table of translations.",
  options: {
    type: "object",
    required: ["translations"],
    properties: {
      translations: tableOption("One row per language, concept and form. `/` parts alternatives."),
      encoding: encodingOption("translations"),
      concepts: tableOption("One row per concept. Default: male and female words against career and family."),
      columns: columnNames({
        language: columnOption("translations", "language_code", "In `translations`, the language's code."),
        concept: columnOption("translations", "concept", "The concept, as `concepts` names it."),
        form: columnOption(
          "translations",
          "form",
          "M, F, or N for no distinction; used if it is there.",
          true,
        ),
        translation: columnOption(
          "translations",
          "translation",
          "In `translations`, the translated word or phrase.",
        ),
        set: columnOption("concepts", "set", "In `concepts`: X, Y, A or B."),
        name: columnOption("concepts", "concept", "In `concepts`, the concept's name."),
        label: columnOption(
          "concepts",
          "label",
          "In `concepts`, what to call the concept's set; used if the column is there.",
          true,
        ),
        keepsForms: columnOption(
          "concepts",
          "keeps_gender_forms",
          "True for an attribute whose M and F forms stay apart; used if it is there.",
          true,
        ),
      }),
      lowercase: { type: "boolean", default: true, description: "Look the translations up in lower case." },
      maxMissing: {
        type: "number",
        minimum: 0,
        maximum: 1,
        default: 0.2,
        description: "Exclude a language if the model lacks more than this share of its concepts' forms.",
      },
      ...languageOptions,
      resamples: resamplesOption,
    },
  },
  tables: COLUMNS,
  inject: { random: Random },
  needs(options: Options, tables) {
    const { translations } = readDesign(options, tables);
    return {
      capability: "vectors",
      replicates: true,
      ...translationNeeds([...translations].map(([code, own]) => [code, own.values()])),
    };
  },
  compare(_options, results) {
    const values = results.flatMap(({ title, tables }) =>
      tables.effects!.rows.map(({ name, effectSize, low, high }) => ({
        model: title,
        language: name,
        effectSize,
        low,
        high,
      })),
    );
    return [
      {
        title: "Effect sizes by language, side by side",
        description: "Dots are effect sizes, and lines are 95% intervals.",
        ...dotPlot({
          data: { values },
          value: "effectSize",
          axis: "Effect size",
          row: "language",
          series: "model",
        }),
      },
    ];
  },
  async create(options: Options, { random }) {
    const { run } = await import("./run.js");
    return { run: (input) => run(options, input, random) };
  },
});
