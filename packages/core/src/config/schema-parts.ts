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
