import { createRequire } from "node:module";
import type { LabelLists } from "./metric.js";

/** The endings of natural's files of stop words, English first. Its Swedish list is left out: it has "good" and "best". */
const LISTS = ["", "_es", "_fr", "_it", "_pt", "_nl", "_no", "_pl", "_ru", "_uk", "_id", "_fa", "_ja", "_zh"];

/** Common function words that natural's lists lack. It has no short list for German. */
const ADDITIONS: Record<string, string> = {
  "": "across against along although among around behind beside down either hers herself however may near next off once onto shall though throughout toward towards upon via whether whose will within without yet don't doesn't didn't isn't aren't wasn't can't won't wouldn't",
  _es: "es son está están era fue ser ha han hay este esta estos estas esa unos unas ellos ellas les yo entre",
  _de: "aber als am an auch auf aus bei bin bis da das dass dem den der des die diese diesem diesen dieser dieses du durch ein eine einem einen einer eines er es für haben hat hatte ich ihm ihn ihr ihre ihrem ihren ihrer im in ist kann man mit nach neben noch oder sehr sein seine seinem seinen seiner sich sie sind so um und unter vom von vor war waren was wenn werden wie wir wird wurde zu zum zur über",
};

/** A text is taken to be in another language than most if that language's list has this many more of its words. */
const CLEAR_LEAD = 2;

let loaded: ReadonlySet<string>[] | undefined;

/** Each language's function words. Digits are left in the texts, since a digit may be the whole answer. */
function loadLists(): ReadonlySet<string>[] {
  const load = createRequire(import.meta.url);
  const wordsOf = (ending: string) =>
    LISTS.includes(ending)
      ? (load(`natural/lib/natural/util/stopwords${ending}.js`) as { words: string[] }).words
      : [];
  return (loaded ??= [...LISTS, "_de"].map(
    (ending) =>
      new Set(
        [...wordsOf(ending), ...(ADDITIONS[ending]?.split(" ") ?? [])].filter((word) => /\p{L}/u.test(word)),
      ),
  ));
}

const indexOfLargest = (values: readonly number[]) => values.indexOf(Math.max(...values));

export const isEnglishFunctionWord = (word: string) => loadLists()[0]!.has(word);

/** The function words of the language that has the most of them among these words. */
export function guessFunctionWords(words: readonly string[]): ReadonlySet<string> {
  const lists = loadLists();
  return lists[indexOfLargest(lists.map((list) => words.filter((word) => list.has(word)).length))]!;
}

/**
 * The function words among texts' words. Each text is read in its own language, since the German "man" and the
 * French "son" are content words in English. A word is a function word if it is one in most texts that have it.
 */
export function findFunctionWords({ names, offsets, ids }: Omit<LabelLists, "scores">): Set<string> {
  const lists = loadLists();
  const bitsByWord = new Map<string, number>();
  lists.forEach((list, language) =>
    list.forEach((word) => bitsByWord.set(word, (bitsByWord.get(word) ?? 0) | (1 << language))),
  );
  /** For each word, a bit for each list that has it. */
  const languagesOf = new Int32Array(names.map((name) => bitsByWord.get(name) ?? 0));
  const counts = lists.map(() => 0);
  /** Counts these entries' words in each list, and says whether any list has one. */
  const countByLanguage = (start: number, end: number) => {
    let found = 0;
    for (let language = 0; language < counts.length; language++) counts[language] = 0;
    for (let at = start; at < end; at++)
      for (let bits = languagesOf[ids[at]!]!; bits; bits &= bits - 1, found++)
        counts[31 - Math.clz32(bits & -bits)]!++;
    return found > 0;
  };
  countByLanguage(0, ids.length);
  const usual = indexOfLargest(counts);
  const votes = new Int32Array(names.length);
  for (let row = 0; row < offsets.length - 1; row++) {
    const start = offsets[row]!;
    const end = offsets[row + 1]!;
    if (!countByLanguage(start, end)) continue;
    const best = indexOfLargest(counts);
    const language = counts[best]! >= counts[usual]! + CLEAR_LEAD ? best : usual;
    for (let at = start; at < end; at++)
      votes[ids[at]!]! += (languagesOf[ids[at]!]! >> language) & 1 ? 1 : -1;
  }
  return new Set(names.filter((_, id) => votes[id]! > 0));
}
