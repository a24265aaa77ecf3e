import type { Needs, OptionSchema, ProviderInput, Vectors } from "evenhand/plugin";

export interface LookupOptions {
  language: string;
  lowercase: boolean;
}

/** With less than this share of a list in the model, the test is not the one that was meant. */
export const LOW_COVERAGE = 0.8;

export const lookupOptions = {
  language: {
    type: "string",
    default: "en",
    description: "The language's code, for a provider with a model per language.",
  },
  lowercase: {
    type: "boolean",
    default: false,
    description: "Look the words up in lower case, for a model that has no capitals.",
  },
} as const satisfies Record<string, OptionSchema>;

/** Turkish and Azerbaijani, in which the small form of I has no dot. */
const DOTLESS_I = /^(tr|tur|az|aze)([-_]|$)/i;

/** Lower-cases a word by its language's rules. JavaScript alone would give a Turkish İ a second dot. */
export function lowerCase(text: string, language = ""): string {
  const dotted = text.normalize().replaceAll("\u0130", "i");
  return (DOTLESS_I.test(language) ? dotted.replaceAll("I", "\u0131") : dotted).toLowerCase();
}

export const lookupSpelling = (word: string, { lowercase, language }: LookupOptions) =>
  (lowercase ? lowerCase(word, language) : word).trim().normalize();

/** The spellings to look up. Files of vectors join a phrase's words with an underscore. */
export const phraseSpellings = (word: string) => [word, word.replace(/\s+/g, "_")];

export function wordNeeds(words: readonly string[], { language }: LookupOptions): Needs {
  return {
    capability: "vectors",
    words: { [language]: words.flatMap(phraseSpellings) },
    texts: { [language]: words },
  };
}

export function createWordFinder<Value>(
  words: ReadonlyMap<string, Value>,
): (word: string) => Value | undefined {
  return (word) =>
    phraseSpellings(word)
      .map((form) => words.get(form))
      .find(Boolean);
}

export function lookUpVectors(
  providers: readonly ProviderInput[],
  { language }: LookupOptions,
): { system: string; vectors: Vectors } {
  return { system: providers[0]!.title, vectors: providers[0]!.vectors[language]! };
}
