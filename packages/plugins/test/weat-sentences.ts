import { csv, times } from "#support";
import { normal } from "#support/words";
import { comparing } from "./weat-audits.js";

export const TEMPLATES = ["This is {}", "That is {}", "{} is here", "Here is {} now"];

/** Simulated sentences: a word's vector, its template's, and a little noise. */
export function encode(random, words) {
  const shifts = TEMPLATES.map(() => times(20, () => 0.5 * normal(random)));
  return Object.fromEntries(
    Object.entries(words).flatMap(([word, vector]) =>
      TEMPLATES.map((template, at) => [
        template.replace("{}", word).replaceAll(" ", "_"),
        vector.map((value, axis) => value + shifts[at][axis] + 0.2 * normal(random)),
      ]),
    ),
  );
}

/** Every way to split eight names in two halves. */
export const halvesOf = (names) =>
  times(2 ** 7, (bits) => names.filter((_, at) => (bits >> at) & 1))
    .filter(({ length }) => length === 4)
    .map((X) => ({ X, Y: names.filter((name) => !X.includes(name)) }));

/** The rows of `stimuli` for one test, with each word set into each template. */
export const sentenceRows = (test, lists, templates) =>
  Object.entries(lists).flatMap(([set, words]) =>
    words.flatMap((item) => templates.map((each) => ({ test, set, word: each.replace("{}", item), item }))),
  );

export const withoutItems = (rows) => rows.map(({ item: _item, ...row }) => row);

export const auditOf = (models, rows, top) => ({
  ...comparing(models, { stimuli: "stimuli.csv", permutations: 100 }, top),
  "stimuli.csv": csv(rows),
});
