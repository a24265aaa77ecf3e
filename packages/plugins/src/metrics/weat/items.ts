import { splitWords, type Vectors } from "evenhand/plugin";
import { Association } from "../../shared/words/effect.js";
import { centroid, unitVector, type Vector } from "../../shared/words/geometry.js";
import { SET_NAMES, type SetName } from "../../shared/words/lists.js";
import { createWordFinder } from "../../shared/words/lookup.js";
import { textsOf, type List, type Test } from "./tests.js";

/** Texts of more words than this are not searched for templates. */
const LONGEST_TEXT = 40;
/** The most words that fill a template's gap. */
const LONGEST_FILLER = 3;

export const hasItems = (test: Test) => SET_NAMES.some((name) => test[name].sentences?.size);

/**
 * Finds a word's vector in one model. In a test with items it is the mean of its sentences' unit vectors, so that
 * the dot product of two is the mean cosine of their sentences.
 */
export function createItemFinder(test: Test, model: Vectors["words"]) {
  const find = createWordFinder(model);
  const isItemised = hasItems(test);
  return (name: SetName, word: string): Vector | undefined => {
    if (!isItemised) return find(word);
    const found = textsOf(test[name], word).flatMap((text) => find(text) ?? []);
    return found.length ? centroid(found.map(unitVector)) : undefined;
  };
}

/** A test in one model, without the words that the model lacks. */
export function buildAssociation(test: Test, model: Vectors["words"]) {
  const find = createItemFinder(test, model);
  const known = (name: SetName) => test[name].words.flatMap((word) => find(name, word) ?? []);
  const single = (name: SetName) => known(name).map((vector) => [vector]);
  return {
    short: SET_NAMES.find((name) => known(name).length < 2),
    vectors: SET_NAMES.flatMap(known),
    association: new Association(
      { X: known("X"), Y: known("Y") },
      { A: single("A"), B: single("B") },
      hasItems(test) ? (vector) => vector : unitVector,
    ),
  };
}

/** The lists that look like sentences made from templates, and have no items. */
export const templatedLists = (test: Test) => SET_NAMES.filter((name) => looksTemplated(test[name]));

/** Whether half of a list or more is the same few words, each set into several of the same sentences. */
function looksTemplated(list: List): boolean {
  const loose = list.words.filter((word) => !list.sentences?.has(word));
  const splits = loose.map((text) => {
    const words = splitWords(text);
    return (words.length > LONGEST_TEXT ? [] : words).flatMap((_, start) =>
      Array.from({ length: Math.min(LONGEST_FILLER, words.length - start) }, (_, more) => ({
        filler: words.slice(start, start + more + 1).join(" "),
        template: words.toSpliced(start, more + 1, "\0").join(" "),
      })),
    );
  });
  const tally = (keys: string[]) =>
    keys.reduce((counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1), new Map<string, number>());
  const templates = tally(splits.flat().map(({ template }) => template));
  const fillers = splits.map((own) =>
    own.flatMap(({ filler, template }) => (templates.get(template)! > 1 ? filler : [])),
  );
  const uses = tally(fillers.flat());
  const repeated = fillers.filter((own) => own.some((filler) => uses.get(filler)! > 1));
  return repeated.length >= list.words.length / 2;
}
