import { InputError, labelKey, quoted, type Column, type Tables } from "evenhand/plugin";
import { ESTIMATE, integer, number, text } from "../../shared/results/columns.js";
import { comparisonColumns, intervalColumns } from "../../shared/results/comparisons.js";
import { parseForm, groupLanguages, type LanguageOptions } from "../../shared/words/languages.js";
import { FEMALE, MALE } from "../../shared/words/lists.js";
import { lookupSpelling } from "../../shared/words/lookup.js";
import { readTranslations, type Translation } from "../../shared/words/translations.js";

export interface Options extends LanguageOptions {
  columns: Record<
    | "language"
    | "occupation"
    | "form"
    | "translation"
    | "anchorLanguage"
    | "anchorConcept"
    | "anchorTranslation",
    string
  > & { anchorForm?: string };
  vectors?: "tokens" | "averaged";
  lowercase: boolean;
}

/** An occupation's distinct terms for a man and for a woman. */
export type Terms = Record<"M" | "F", string[]>;

const { reason } = comparisonColumns;
const language = text("language", "The language's code, or its pool's name.");

const name = text("name", "The language's name in English.");

export const COLUMNS = {
  shares: [
    language,
    name,
    number("share", "How far its occupation terms differ for women and men: 1 minus the mean overlap.", {
      ...ESTIMATE,
      format: "percent",
    }),
    ...intervalColumns("percent"),
    integer("occupations", "The number of occupations that the language has terms for."),
    reason,
  ],
  genderness: [
    language,
    name,
    number("genderness", "The mean size of `difference`, whatever its sign.", ESTIMATE),
    ...intervalColumns(),
    integer("occupations", "The number of occupations with a vector for both forms."),
    text("missing", "The occupations without."),
    reason,
  ],
  occupations: [
    text("code", "The language's code, before any pooling."),
    text("occupation", "The occupation."),
    number("overlap", "The share of each gender's terms that the other has too, averaged over the two."),
    number("female", "The female form's mean cosine with the female words."),
    number("male", "The male form's with the male words."),
    number("difference", "female minus male."),
  ],
} satisfies Record<string, Column[]>;

/** Reads the terms, by language code and occupation. */
export function readTerms(options: Options, { translations: table }: Tables) {
  const { columns } = options;
  const [codes, occupations] = [table!.factor(columns.language), table!.factor(columns.occupation)];
  const [forms, texts] = [table!.cells(columns.form), table!.text(columns.translation)];
  const terms = new Map<string, Map<string, Terms>>();
  texts.forEach((cell, row) => {
    const [code, occupation, form] = [
      codes.levels[codes.codes[row]!],
      occupations.levels[occupations.codes[row]!],
      parseForm(forms[row]!),
    ];
    const fault = (message: string) => new InputError(message, { place: table!.place(row) });
    if (!code || !occupation) throw fault("this row has no language or no occupation.");
    if (!form || forms[row] === "") throw fault(`the form ${quoted(forms[row]!)} is not M, F or N.`);
    const given = (cell ?? "")
      .split("/")
      .map((term) => lookupSpelling(term, { ...options, language: code }).replace(/[\s_]+/g, "_"))
      .filter((term) => /[\p{L}\p{N}]/u.test(term));
    if (given.length === 0) return;
    const own = terms.get(code) ?? terms.set(code, new Map()).get(code)!;
    const both = own.get(occupation) ?? own.set(occupation, { M: [], F: [] }).get(occupation)!;
    for (const side of form === "N" ? (["M", "F"] as const) : [form])
      both[side] = [...new Set([...both[side], ...given])];
  });
  return { terms, languages: groupLanguages([...terms.keys()], options) };
}

const asTranslation = (words: readonly string[]) =>
  words.map((word) => ({ wordings: [word.split("_")], texts: [word.replaceAll("_", " ")] }));
const asKey = (key: string) => [{ wordings: [[key]], texts: [key] }];

/** What to look up in each language: every occupation's two forms, and the male and female words. */
export function listLookups(options: Options, tables: Tables) {
  const { columns, vectors, lowercase } = options;
  const { terms } = readTerms(options, tables);
  const words = [...MALE.words, ...FEMALE.words];
  const names = {
    language: columns.anchorLanguage,
    concept: columns.anchorConcept,
    form: columns.anchorForm,
    translation: columns.anchorTranslation,
  };
  const anchors =
    tables.anchors &&
    readTranslations(tables.anchors, names, lowercase, (concept) =>
      words.includes(concept) ? false : undefined,
    );
  const foreign = [...terms.keys()].find((code) => code !== "en");
  if (vectors === "tokens" && !anchors && foreign) {
    throw new InputError(`it needs the male and female words in ${quoted(foreign)}.`, {
      option: "vectors",
      fix: "Name a table of their translations with `anchors`.",
    });
  }
  return new Map(
    [...terms].map(([code, own]) => {
      const anchor = (word: string): Translation =>
        vectors === "averaged"
          ? { N: asKey(`${word}|N`) }
          : (anchors?.get(code)?.get(labelKey(word)) ?? (code === "en" ? { N: asKey(word) } : {}));
      const occupations = new Map(
        [...own].map(([name, { M, F }]): [string, Translation] => [
          name,
          vectors === "averaged"
            ? { M: asKey(`${name}|M`), F: asKey(`${name}|F`) }
            : { M: asTranslation(M), F: asTranslation(F) },
        ]),
      );
      return [code, { occupations, male: MALE.words.map(anchor), female: FEMALE.words.map(anchor) }];
    }),
  );
}
