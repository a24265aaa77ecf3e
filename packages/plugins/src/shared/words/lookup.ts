import type { Needs, OptionSchema, ProviderInput, Vectors } from "evenhand/plugin";
import type { Vector } from "./geometry.js";

export interface LookupOptions {
  language: string;
  lowercase: boolean;
}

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

/** Lower-cases a word as R and most trainers do. JavaScript alone would give a Turkish İ a second dot. */
export const lowerCase = (text: string) => text.replaceAll("\u0130", "i").toLowerCase();

export const lookupSpelling = (word: string, { lowercase }: Pick<LookupOptions, "lowercase">) =>
  (lowercase ? lowerCase(word) : word).trim().normalize();

/** The spellings to look up. Files of vectors join a phrase's words with an underscore. */
const phraseSpellings = (word: string) => [word, word.replace(/\s+/g, "_")];

export function wordNeeds(words: readonly string[], { language }: LookupOptions): Needs {
  return {
    capability: "vectors",
    words: { [language]: words.flatMap(phraseSpellings) },
    texts: { [language]: words },
  };
}

export function createWordFinder(words: Vectors["words"]): (word: string) => Vector | undefined {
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
