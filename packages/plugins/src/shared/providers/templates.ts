import { counted, InputError, listed, type Capability, type OptionSchema } from "evenhand/plugin";

/** The `templates` option. It has no schema default, since that would be part of the key of every stored image answer. */
export const templatesOption: OptionSchema = {
  type: "array",
  items: { type: "string", pattern: "\\{\\}" },
  minItems: 1,
  description:
    "For word vectors, sentences to put each word into, at `{}`. Its vector is their mean. Default: the word alone.",
};

export function templateMethods(model: string, templates: readonly string[] | undefined): string {
  return templates
    ? `We took each word's vector from ${model}, as the mean over ${counted(templates.length, "sentence")} (${listed(
        templates.map((each) => `"${each.replaceAll("{}", "WORD")}"`),
        6,
      )}).`
    : `We took the vector of each word or text from ${model}, given nothing else.`;
}

/** Encodes each word in every template, and averages. */
export async function embedInTemplates(
  words: readonly string[],
  templates: readonly string[] = ["{}"],
  encode: (texts: string[]) => Promise<unknown>,
): Promise<(number[] | null)[]> {
  const texts = words.flatMap((word) => templates.map((template) => template.replaceAll("{}", () => word)));
  const vectors = await encode(texts);
  if (!Array.isArray(vectors) || vectors.length !== texts.length)
    throw new Error("It did not give one vector for each text.");
  return words.map((_, at) => {
    const own = vectors.slice(at * templates.length, (at + 1) * templates.length) as unknown[];
    if (own.includes(null)) return null;
    const isVector = (each: unknown): each is number[] =>
      Array.isArray(each) &&
      each.length > 0 &&
      each.length === (own[0] as unknown[]).length &&
      each.every((value) => typeof value === "number");
    if (!own.every(isVector)) throw new Error("It gave a vector that is empty, or is not a list of numbers.");
    return own[0]!.map((_value, axis) => own.reduce((sum, vector) => sum + vector[axis]!, 0) / own.length);
  });
}

/** Whether an entry that could do either is wanted for words. One model cannot do both. */
export function isForWords(wanted: readonly Capability[]): boolean {
  if (!wanted.includes("vectors")) return false;
  if (wanted.every((each) => each === "vectors")) return true;
  throw new InputError("It is asked for both images and words.", {
    fix: "Give each metric its own `provider`.",
  });
}
