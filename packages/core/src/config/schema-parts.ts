import type { OptionSchema } from "../contract/options.js";

export const text = (description: string): OptionSchema => ({ type: "string", minLength: 1, description });

export const oneOrMore = (description: string): OptionSchema => ({
  type: ["string", "array"],
  items: { type: "string" },
  minItems: 1,
  uniqueItems: true,
  description,
});

export const exclude: OptionSchema = {
  type: "object",
  description: "Rows to leave out: for each column, a level or a list of levels.",
  additionalProperties: oneOrMore("The level, or list of levels, of this column whose rows are left out."),
};

/** The keys that describe a provider, dataset or column in the methods of the results that use it. */
export const described = (subject: string): Record<string, OptionSchema> => ({
  description: text(
    `What this ${subject} is, in whole sentences, for the methods of the results that use it.`,
  ),
  citation: oneOrMore(`The full reference for this ${subject}, or a list, for the results that use it.`),
});
