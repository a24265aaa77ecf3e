import { listed, quoted, type OptionSchema } from "evenhand/plugin";
import type { WordSet } from "./lists.js";

export type WrittenSet = string[] | { label: string; words: string[] };

const words: OptionSchema = { type: "array", items: { type: "string", minLength: 1 }, minItems: 2 };

/** A list of words, or `{ label, words }`. */
export const wordSetOption = (description: string): OptionSchema => ({
  ...words,
  type: ["array", "object"],
  description,
  required: ["label", "words"],
  properties: {
    label: { type: "string", description: "What to call this list of words in a sentence." },
    words: { ...words, description: "The words of the list." },
  },
});

export const resamplesOption: OptionSchema = {
  type: "integer",
  minimum: 200,
  maximum: 1_000_000,
  default: 2000,
  description: "How often to draw the words again, for an interval.",
};

/** A list with no label is called after its first words. */
export function wordSet(written: WrittenSet | WordSet): WordSet {
  return Array.isArray(written)
    ? { label: `words like ${listed(written.slice(0, 2).map(quoted))}`, words: written }
    : written;
}
