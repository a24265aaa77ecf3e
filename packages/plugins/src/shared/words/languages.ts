import { InputError, levelKey, listed, quoted, type OptionSchema } from "evenhand/plugin";

export interface LanguageOptions {
  pool?: Record<string, string[]>;
  omit?: string[] | Record<string, string[]>;
}

const codes: OptionSchema = { type: "array", items: { type: "string" } };

export const languageOptions = {
  pool: {
    type: "object",
    additionalProperties: { ...codes, minItems: 2, uniqueItems: true },
    description: "Codes that count as one language, as `hr: [hr, sr]`. It is left out if any of them is.",
  },
  omit: {
    ...codes,
    type: ["array", "object"],
    additionalProperties: codes,
    description: "Codes to leave out: a list, or one for each provider, as `subtitles: [ja]`.",
    "x-evenhand": { role: "by-provider" },
  },
} as const satisfies Record<string, OptionSchema>;

/** Each language with its codes, in order. */
export function groupLanguages(
  all: readonly string[],
  { pool = {}, omit = [] }: LanguageOptions,
): [language: string, codes: string[]][] {
  const pooled = Object.values(pool).flat();
  for (const [option, named] of Object.entries({
    pool: pooled,
    omit: Array.isArray(omit) ? omit : Object.values(omit).flat(),
  })) {
    const unknown = named.find((code) => !all.includes(code));
    if (unknown)
      throw new InputError(`the translations have no language ${quoted(unknown)}.`, {
        option,
        fix: `They have ${listed(all, 40)}.`,
      });
  }
  const alone = all.filter((code) => !pooled.includes(code));
  const clash =
    pooled.find((code, at) => pooled.indexOf(code) < at) ?? alone.find((code) => Object.hasOwn(pool, code));
  if (clash)
    throw new InputError(`${quoted(clash)} would count as two languages.`, {
      option: "pool",
      fix: "List it in exactly one pool.",
    });
  return [...alone.map((code): [string, string[]] => [code, [code]]), ...Object.entries(pool)].sort(
    ([a], [b]) => (a < b ? -1 : 1),
  );
}

export function omitted({ omit = [] }: LanguageOptions, provider: string | undefined): readonly string[] {
  return Array.isArray(omit)
    ? omit
    : provider !== undefined && Object.hasOwn(omit, provider)
      ? omit[provider]!
      : [];
}

export type Form = "M" | "F" | "N";

/** M, F or N, however a table spells it. Empty is N. */
export function parseForm(cell: string): Form | undefined {
  const key = levelKey(cell).replace(/[ _-]form$/, "");
  return /^(m|male|masc|masculine)$/.test(key)
    ? "M"
    : /^(f|female|fem|feminine)$/.test(key)
      ? "F"
      : /^(|n|neutral|neuter|na)$/.test(key)
        ? "N"
        : undefined;
}

/** Intl calls `tl` Filipino, which has a code of its own. ISO 639 and Wikipedia call it Tagalog. */
const ISO_NAMES = new Map([["tl", "Tagalog"]]);

let english: Intl.DisplayNames | undefined;

/** "Danish" for `da`. A code that is unknown, or that shares its name with another of `all`, stays as it is. */
export function languageName(code: string, all: readonly string[]): string {
  const nameOf = (each: string) =>
    /^[a-z]{2,3}$/.test(each)
      ? (ISO_NAMES.get(each) ?? (english ??= new Intl.DisplayNames("en", { type: "language" })).of(each)!)
      : each;
  return all.some((other) => other !== code && nameOf(other) === nameOf(code)) ? code : nameOf(code);
}
