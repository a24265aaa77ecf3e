/** Letters and digits, with any apostrophes inside. */
const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['’][\p{L}][\p{L}\p{M}]*)*/gu;
const ASCII_WORD = /[a-z\d]+(?:'[a-z]+)*/g;
const NOT_ASCII = /[^\0-\x7f]/;
/** The scripts that put no spaces between words. */
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;
/** A line break that was saved as a tag, and Markdown that parts a word from its ending, as in **Ann**'s. */
const MARKUP = /<\/?(?:br|p|return) ?\/?>|[*_]{1,3}(?=')/g;
const ENGLISH_ENDING = /'(?:s|re|ve|ll|d|m)$/;
/** French and Italian articles and pronouns that lose their vowel, as in "l'homme". */
const ELISION = /^(?:[cdjlmnst]|qu|un|(?:de|a|da|ne|su)ll)'/;

let segmenter: Intl.Segmenter | undefined;

/**
 * A text's words, in order and in lower case, in any language. "woman's" and "l'homme" count as "woman" and
 * "homme", and a hyphen parts two words. `Intl.Segmenter` is slow, so it splits only the scripts that need it.
 */
export function splitWords(text: string): string[] {
  const isAscii = !NOT_ASCII.test(text);
  // Lower case gives the Turkish İ a second dot.
  const lower = (
    isAscii ? text : text.normalize("NFC").replaceAll("İ", "i").replaceAll("’", "'")
  ).toLowerCase();
  const plain = lower.replace(MARKUP, (found) => (found.startsWith("<") ? " " : ""));
  const runs: string[] = plain.match(isAscii ? ASCII_WORD : WORD) ?? [];
  const words = !isAscii && UNSPACED.test(lower) ? runs.flatMap(segment) : runs;
  return lower.includes("'")
    ? words.map((word) => word.replace(ENGLISH_ENDING, "").replace(ELISION, ""))
    : words;
}

function segment(run: string): string[] {
  if (!UNSPACED.test(run)) return [run];
  segmenter ??= new Intl.Segmenter("und", { granularity: "word" });
  return Array.from(segmenter.segment(run), (part) => part.segment);
}
