import { counted, InputError, labelKey, quoted, type Table, type Vectors } from "evenhand/plugin";
import { meanVector, type Vector } from "./geometry.js";
import { parseForm, type Form } from "./languages.js";
import { lowerCase } from "./lookup.js";

/** One of a concept's translations. Rows that were merged may give it several wordings. */
export interface Alternative {
  wordings: string[][];
  /** The same wordings as they are written, for an encoder. */
  texts: string[];
}

/** By form, a concept's alternatives. */
export type Translation = Partial<Record<Form, Alternative[]>>;

export interface TranslationColumns {
  language: string;
  concept: string;
  form?: string;
  translation: string;
}

/** A translator's text as alternatives, each a list of tokens. Punctuation other than the hyphen stays. */
function splitAlternatives(cell: string, lowercase: boolean, language: string): string[][] {
  const text = (lowercase ? lowerCase(cell, language) : cell)
    .replaceAll("\b", "")
    .replace(/ +/g, " ")
    .replace(/ ?- ?/g, " ")
    .replace(/ ?\/ ?/g, "/");
  return text.split("/").map((alternative) => alternative.split(" "));
}

/**
 * By language code and concept key, the translations in a table.
 * @param formsOf Whether a concept keeps its masculine and feminine forms apart; undefined to skip the concept.
 */
export function readTranslations(
  table: Table,
  columns: TranslationColumns,
  lowercase: boolean,
  formsOf: (concept: string) => boolean | undefined,
): Map<string, Map<string, Translation>> {
  const { levels, codes } = table.factor(columns.language);
  const [concepts, texts] = [table.cells(columns.concept), table.text(columns.translation)];
  const forms = columns.form ? table.cells(columns.form) : [];
  const languages = new Map<string, Map<string, Translation>>();
  const given = new Map<string, string>();
  codes.forEach((code, row) => {
    const concept = labelKey(concepts[row]!);
    const apart = formsOf(concept);
    if (apart === undefined) return;
    const fault = (message: string, fix?: string) =>
      new InputError(message, { place: table.place(row), fix });
    if (code < 0) throw fault("this row has no language.");
    const form = parseForm(forms[row] ?? "");
    if (!form) throw fault(`the form ${quoted(forms[row]!)} is not M, F or N.`);
    const text = texts[row] ?? "";
    const key = [code, concept, form].join("\0");
    if ((given.get(key) ?? text) !== text)
      throw fault(
        `${quoted(concepts[row]!)} has a second translation in ${levels[code]}.`,
        "Put alternatives in one cell, with / between them.",
      );
    given.set(key, text);

    const own = languages.get(levels[code]!) ?? languages.set(levels[code]!, new Map()).get(levels[code]!)!;
    const translation = own.get(concept) ?? own.set(concept, {}).get(concept)!;
    const alternatives = (translation[apart ? form : "N"] ??= []);
    const written = (lowercase ? lowerCase(text, levels[code]) : text).split("/");
    splitAlternatives(text, lowercase, levels[code]!).forEach((tokens, at) => {
      const alternative = (alternatives[at] ??= { wordings: [], texts: [] });
      alternative.wordings.push(tokens);
      alternative.texts.push(written[at]!.trim());
    });
  });
  return languages;
}

const phrasesOf = ({ wordings }: Alternative) => [
  ...new Set(
    wordings
      .filter(({ length }) => length > 1)
      .flatMap((tokens) => [tokens.join("_"), tokens.join("_").toUpperCase()]),
  ),
];

/** A token counts once if merged rows have it in the same place. */
const tokensOf = ({ wordings }: Alternative) => [
  ...new Map(
    wordings.flatMap((tokens) => tokens.map((token, at) => [`${at} ${token}`, token] as const)),
  ).values(),
];

const textsOf = ({ texts }: Alternative) => [...new Set(texts)];

/** What to ask a provider for, by language: of a file of tokens, and of an encoder of any text. */
export function translationNeeds(languages: Iterable<[string, Iterable<Translation>]>) {
  const alternatives = [...languages].map(
    ([code, own]) => [code, [...own].flatMap((translation) => Object.values(translation).flat())] as const,
  );
  const by = (of: (alternative: Alternative) => string[]) =>
    Object.fromEntries(alternatives.map(([code, all]) => [code, all.flatMap(of)]));
  return { words: by((each) => [...phrasesOf(each), ...tokensOf(each)]), texts: by(textsOf) };
}

/** The mean over alternatives of: the whole phrase if the model has it, and otherwise the mean of its tokens. */
export function translationVector(
  alternatives: readonly Alternative[] | undefined,
  { words, takesText }: Vectors,
): Vector | undefined {
  const meanOf = (keys: string[]) => meanVector(keys.map((key) => words.get(key)));
  return meanVector(
    (alternatives ?? []).map((each) =>
      takesText ? meanOf(textsOf(each)) : (meanOf(phrasesOf(each)) ?? meanOf(tokensOf(each))),
    ),
  );
}

/** The tokens that were passed over in a translation's vector, since the model lacks them. */
export function unknownTokens(translation: Translation, { words, takesText }: Vectors): string[] {
  if (takesText) return [];
  return Object.values(translation)
    .flat()
    .flatMap((each) => (phrasesOf(each).some((phrase) => words.has(phrase)) ? [] : tokensOf(each)))
    .filter((token) => token !== "" && !words.has(token));
}

/** Warns of translations with a separator other than `/`, which would stay on its word and match nothing. */
export function separatorWarning(table: Table, column: string): string[] {
  const cells = table.cells(column);
  const rows = [...cells.keys()].filter((row) => /[,;\u060c\u3001\uff0c]/.test(cells[row]!));
  return rows.length
    ? [
        `In ${table.source}, there is a comma or semicolon in ${counted(rows.length, "translation")}, such as ${quoted(cells[rows[0]!]!)}. It counts as part of a word. If it parts alternatives, write / instead.`,
      ]
    : [];
}
