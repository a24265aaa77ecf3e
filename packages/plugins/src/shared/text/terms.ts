import type { Answers, Dataset } from "evenhand/plugin";

/** What sentences call things: a "label" is "on" an "image", and a "word" is "in" an "answer". */
export interface Terms {
  noun: string;
  label: "label" | "word";
  on: "on" | "in";
}

export const IMAGE_TERMS: Terms = { noun: "image", label: "label", on: "on" };

/** The terms for these providers' answers. A noun that the audit chose is kept. */
export function termsFor({ noun }: Dataset, ...answers: readonly Answers[]): Terms {
  return answers.every(({ labelsAreWords }) => labelsAreWords)
    ? { noun: noun === "image" || noun === "row" ? "answer" : noun, label: "word", on: "in" }
    : { ...IMAGE_TERMS, noun };
}

/** The caution that follows a clear disparity in words. */
export const wordCaution = (system: string) =>
  `A disparity may come from ${system} or from what it was asked about. It points to bias only if the groups' questions or images are otherwise alike.`;
