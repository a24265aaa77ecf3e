export interface WordSet {
  label: string;
  words: readonly string[];
}

/** X and Y are the targets; A and B, the attributes. */
export type SetName = "X" | "Y" | "A" | "B";

export const SET_NAMES: readonly SetName[] = ["X", "Y", "A", "B"];

export const set = (label: string, words: string): WordSet => ({ label, words: words.split(" ") });

export const MALE = set("male words", "male man boy brother he him his son");
export const FEMALE = set("female words", "female woman girl sister she her hers daughter");
export const CAREER = set(
  "career",
  "executive management professional corporation salary office business career",
);
export const FAMILY = set("family", "home parents children family cousins marriage wedding relatives");
