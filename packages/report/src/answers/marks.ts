import { splitWords } from "@evenhand/core/results";

/** A part of a text, from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

/** A stretch of text that no word crosses the ends of. */
const RUN = /[\p{L}\p{M}\p{N}'’]+/gu;

/** Where a word or phrase stands in a text, by the rules of `splitWords`. The text must be in NFC. */
export function findPhrase(text: string, phrase: string): Span[] {
  const words = locateWords(text);
  const parts = splitWords(phrase);
  const spans: Span[] = [];
  for (let at = 0; at < words.length; at++) {
    // A word of a script without spaces may split differently alone than it did in its sentence.
    const wanted = words[at]!.word === phrase ? [phrase] : parts;
    if (wanted.length === 0 || !wanted.every((part, step) => words[at + step]?.word === part)) continue;
    spans.push({ start: words[at]!.start, end: words[at + wanted.length - 1]!.end });
    at += wanted.length - 1;
  }
  return spans;
}

function locateWords(text: string): (Span & { word: string })[] {
  return [...text.matchAll(RUN)].flatMap(({ 0: run, index }) => {
    // These are the changes that `splitWords` makes, and none of them changes the length.
    const lower = run.replaceAll("İ", "i").replaceAll("’", "'").toLowerCase();
    let end = 0;
    return splitWords(run).map((word) => {
      const start = Math.max(end, lower.indexOf(word, end));
      end = start + word.length;
      return { word, start: index + start, end: index + end };
    });
  });
}

/** About `size` characters of a long text, around its first span, cut at spaces where there are any. */
export function excerptOf(text: string, [first]: readonly Span[], size: number): Span {
  if (text.length <= size * 1.25) return { start: 0, end: text.length };
  const cutNear = (at: number) => {
    if (at <= 0 || at >= text.length) return at <= 0 ? 0 : text.length;
    const space = text.slice(at, at + 30).search(/\s/);
    return space >= 0 ? at + space : at + Number(/[\udc00-\udfff]/.test(text[at]!));
  };
  const start = first && first.end > size ? cutNear(first.start - Math.floor(size / 2)) : 0;
  return { start, end: cutNear(Math.max(start + size, first?.end ?? 0)) };
}
