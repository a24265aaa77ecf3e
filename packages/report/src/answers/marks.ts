import { splitWords } from "@evenhand/core/results";

/** A part of a text, from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

/** A stretch of text that no word crosses the ends of. */
const RUN = /[\p{L}\p{M}\p{N}'’]+/gu;

export type Finder = (text: string) => Span[];

/**
 * Makes the function that finds a word or phrase in a text, which must be in NFC, by the rules of `splitWords`.
 * Where one of `phrases` stands, its words do not count on their own; the longest wins.
 */
export function createFinder(label: string, phrases: readonly string[] = []): Finder {
  const candidates = [label, ...phrases]
    .map((name) => ({ name, parts: splitWords(name) }))
    // A word of a script without spaces may split differently alone than it did in its sentence.
    .concat({ name: label, parts: [label] })
    .filter(({ parts }) => parts.length > 0)
    .sort((a, b) => b.parts.length - a.parts.length);
  return (text) => {
    const words = locateWords(text);
    const spans: Span[] = [];
    for (let at = 0; at < words.length; at++) {
      const found = candidates.find(({ parts }) =>
        parts.every((part, step) => words[at + step]?.word === part),
      );
      if (!found) continue;
      const last = at + found.parts.length - 1;
      if (found.name === label) spans.push({ start: words[at]!.start, end: words[last]!.end });
      at = last;
    }
    return spans;
  };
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
