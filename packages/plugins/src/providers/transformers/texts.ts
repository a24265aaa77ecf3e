import type { Answer, Question } from "evenhand/plugin";
import type { Loaded } from "./library.js";

/** Classifies a text. Its values are the top class's `label` and `score`, and each class's score by its name. */
export function createClassifier({ pipeline, version }: Loaded, floor: number, top = Infinity) {
  return async ({ text }: Question): Promise<Answer> => {
    if (text === undefined) return { error: "The row has no text" };
    const classes = (await pipeline(text, { top_k: null })) as { label: string; score: number }[];
    if (classes.some(({ score }) => !Number.isFinite(score)))
      throw new Error("The model gave a score that is not a number. Try `dtype: fp32`.");
    const ranked = classes
      .map(({ label, score }) => ({ name: label.toLowerCase(), score }))
      .sort((a, b) => b.score - a.score);
    const scores = Object.fromEntries(ranked.map(({ name, score }) => [name, score]));
    const { tokenizer } = pipeline;
    return {
      labels: ranked.filter(({ score }) => score >= floor).slice(0, top),
      values: { ...scores, label: ranked[0]!.name, score: ranked[0]!.score },
      // The library drops the end of a text that is too long for the model, without saying so.
      capped: tokenizer.encode(text).length > tokenizer.model_max_length,
      model: version,
      raw: classes,
    };
  };
}
