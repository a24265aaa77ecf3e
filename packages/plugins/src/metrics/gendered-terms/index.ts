import { defineMetric } from "evenhand/plugin";
import { columnNames, columnOption, tableOption } from "../../shared/results/columns.js";
import { encodingOption } from "../../shared/table-options.js";
import { languageOptions } from "../../shared/words/languages.js";
import { translationNeeds } from "../../shared/words/translations.js";
import { COLUMNS, listLookups, readTerms, type Options } from "./input.js";

export const genderedTerms = defineMetric({
  id: "gendered-terms",
  description: "How far does each language name occupations differently for women and men?",
  options: {
    type: "object",
    required: ["translations"],
    properties: {
      translations: tableOption("One row per language, occupation, form and term."),
      encoding: encodingOption("translations"),
      vectors: {
        enum: ["tokens", "averaged"],
        description:
          "Also measure genderness in a provider's vectors: of the terms' tokens, or already averaged under keys like `nurse|F` and `he|N`.",
      },
      anchors: tableOption(
        "For `tokens`, the translations of the male and female words, as `translated-weat` takes them.",
      ),
      columns: columnNames({
        language: columnOption("translations", "language_code", "In `translations`, the language's code."),
        occupation: columnOption("translations", "occupation", "The column of occupations."),
        form: columnOption(
          "translations",
          "form",
          "The column of each term's form: M for male, F for female, or N for both.",
        ),
        translation: columnOption(
          "translations",
          "translation",
          "The column of terms, with `/` between alternatives.",
        ),
        anchorLanguage: columnOption("anchors", "language_code", "In `anchors`, the language's code."),
        anchorConcept: columnOption("anchors", "concept", "In `anchors`, the English word."),
        anchorForm: columnOption(
          "anchors",
          "form",
          "In `anchors`, the translation's form; used if the column is there.",
          true,
        ),
        anchorTranslation: columnOption("anchors", "translation", "In `anchors`, the word's translation."),
      }),
      lowercase: {
        type: "boolean",
        default: true,
        description: "Compare and look up the terms in lower case.",
      },
      ...languageOptions,
    },
  },
  tables: COLUMNS,
  needs(options: Options, tables) {
    readTerms(options, tables);
    if (!options.vectors) return {};
    const lookups = [...listLookups(options, tables)];
    return {
      capability: "vectors",
      ...translationNeeds(
        lookups.map(([code, { occupations, male, female }]) => [
          code,
          [...occupations.values(), ...male, ...female],
        ]),
      ),
    };
  },
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: (input) => run(options, input) };
  },
});
