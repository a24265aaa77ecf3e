import { InputError, labelKey, levelKey, listed, quoted, type Table, type Tables } from "evenhand/plugin";
import { groupLanguages, type LanguageOptions } from "../../shared/words/languages.js";
import { CAREER, FAMILY, FEMALE, MALE, SET_NAMES, type SetName } from "../../shared/words/lists.js";
import { readTranslations, type TranslationColumns } from "../../shared/words/translations.js";

export interface Options extends LanguageOptions {
  columns: TranslationColumns & { set: string; name: string; label?: string; keepsForms?: string };
  lowercase: boolean;
  maxMissing: number;
  resamples: number;
}

export interface Concept {
  name: string;
  set: SetName;
  label: string;
  keepsForms: boolean;
}

const KEEP_FORMS = [
  "executive",
  "management",
  "professional",
  "parents",
  "children",
  "family",
  "cousins",
  "relatives",
];

const CAREER_TEST = Object.entries({ X: MALE, Y: FEMALE, A: CAREER, B: FAMILY }).flatMap(
  ([set, { label, words }]) =>
    words.map((name): Concept => ({
      name,
      set: set as SetName,
      label,
      keepsForms: KEEP_FORMS.includes(name),
    })),
);

export function readDesign(options: Options, tables: Tables) {
  const concepts = tables.concepts ? readConcepts(tables.concepts, options) : CAREER_TEST;
  const byKey = new Map(concepts.map((concept) => [labelKey(concept.name), concept]));
  const table = tables.translations!;
  const translations = readTranslations(
    table,
    options.columns,
    options.lowercase,
    (key) => byKey.get(key)?.keepsForms,
  );
  if (translations.size === 0) {
    throw new InputError(
      `${table.source} translates none of the concepts, such as ${listed(concepts.slice(0, 3).map(({ name }) => quoted(name)))}.`,
      {
        option: "translations",
        fix: "Check `concepts` and `columns.concept`.",
      },
    );
  }
  return { concepts, translations, languages: groupLanguages([...translations.keys()], options) };
}

function readConcepts(table: Table, { columns }: Options): Concept[] {
  const [sets, names] = [table.cells(columns.set), table.cells(columns.name)];
  const [labels, keeps] = [columns.label, columns.keepsForms].map((column) =>
    column ? table.text(column) : [],
  );
  const concepts = names.map((name, row): Concept => {
    const fault = (message: string) => new InputError(message, { place: table.place(row) });
    const set = SET_NAMES.find((each) => each === sets[row]!.toUpperCase());
    const keep = levelKey(keeps![row] ?? "false");
    const keepsForms = /^(true|t|yes|y|1|wahr|vrai)$/.test(keep);
    if (!set) throw fault(`the set ${quoted(sets[row]!)} is not X, Y, A or B.`);
    if (name === "") throw fault("this row has no concept.");
    if (!keepsForms && !/^(false|f|no|n|0|falsch|faux)$/.test(keep))
      throw fault(`${quoted(keeps![row]!)} is not true or false.`);
    if (keepsForms && (set === "X" || set === "Y"))
      throw fault(`${quoted(name)} is a target, and only an attribute can keep its gender forms.`);
    if (names.findIndex((other) => labelKey(other) === labelKey(name)) < row)
      throw fault(`the concept ${quoted(name)} is listed twice.`);
    return { name, set, label: labels![row] ?? `the words of set ${set}`, keepsForms };
  });
  const short = SET_NAMES.find((set) => concepts.filter((concept) => concept.set === set).length < 2);
  if (short) throw new InputError(`the set ${short} needs at least two concepts.`, { option: "concepts" });
  return concepts;
}
