import tokenizers from "natural/lib/natural/tokenizers/index.js";

export interface Tokenizing {
  lowercase: boolean;
  tokenize: "terms" | "letters" | "whitespace";
  phrases?: readonly string[];
}

const WORD = /[\p{L}\p{M}]+(?:['\u200c][\p{L}\p{M}]+)*/gu;
/** A word that may also have digits, inner hyphens or underscores, and a leading # or @. */
const TERM = /(?:(?<![\p{L}\p{M}\p{N}])[#@])?[\p{L}\p{M}\p{N}]+(?:['\u200c_-][\p{L}\p{M}\p{N}]+)*/gu;
const PATTERNS = { terms: TERM, letters: WORD, whitespace: /\S+/g };
const WORD_GOES_ON = /^'?[\p{L}\p{M}\p{N}]/u;
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

const tokenizer = new tokenizers.RegexpTokenizer({ pattern: WORD, gaps: false });
const segmenter = new Intl.Segmenter("en", { granularity: "word" });

/** A word or text as it is counted: with plain apostrophes and hyphens, and no ligatures or soft hyphens. */
function normalizeSpelling(text: string, lowercase: boolean): string {
  const plain = text
    .normalize()
    .replace(/[\u2019\u02bc]/g, "'")
    .replace(/[\u2010\u2011]/g, "-")
    .replace(/[\u00ad\u2060]/g, "")
    .replace(/[\ufb00-\ufb06]/g, (ligature) => ligature.normalize("NFKC"));
  return lowercase ? plain.replaceAll("\u0130", "i").toLowerCase() : plain;
}

/** The token that a word or phrase has in the vocabulary. A phrase's words are joined by underscores. */
export const tokenOf = (word: string, lowercase: boolean) =>
  normalizeSpelling(word, lowercase).trim().replace(/\s+/g, "_");

/** Splits text into runs of letters. */
export function splitWords(text: string, lowercase: boolean): string[] {
  const runs = tokenizer.tokenize(normalizeSpelling(text, lowercase)) ?? [];
  if (!UNSPACED.test(text)) return runs;
  return runs.flatMap((run) =>
    UNSPACED.test(run) ? Array.from(segmenter.segment(run), ({ segment }) => segment) : run,
  );
}

/** Makes a function that passes on each token of a text. Of two listed phrases that start together, the longer wins. */
export function createTokenizer({ lowercase, tokenize, phrases = [] }: Tokenizing) {
  const pattern = new RegExp(PATTERNS[tokenize]);
  const goesOn = tokenize === "whitespace" ? /^\S/ : WORD_GOES_ON;
  const byFirstWord = new Map<string, string[]>();
  const spelled = phrases.map((phrase) => normalizeSpelling(phrase, lowercase).trim().replace(/\s+/g, " "));
  for (const phrase of spelled.sort((a, b) => b.length - a.length)) {
    const first = phrase.match(pattern)?.[0] ?? "";
    (byFirstWord.get(first) ?? byFirstWord.set(first, []).get(first)!).push(phrase);
  }

  return (written: string, take: (token: string) => void): void => {
    const normalized = normalizeSpelling(written, lowercase);
    const text = phrases.length ? normalized.replace(/\s{2,}|[^\S ]/g, " ") : normalized;
    const mayBeUnspaced = tokenize !== "whitespace" && UNSPACED.test(text);
    const standsAt = (phrase: string, at: number) =>
      text.startsWith(phrase, at) && !goesOn.test(text.slice(at + phrase.length, at + phrase.length + 3));
    pattern.lastIndex = 0;
    for (let match; (match = pattern.exec(text));) {
      const { 0: token, index } = match;
      const phrase = byFirstWord.get(token)?.find((each) => standsAt(each, index));
      if (phrase) {
        take(phrase.replaceAll(" ", "_"));
        pattern.lastIndex = index + phrase.length;
      } else if (mayBeUnspaced && UNSPACED.test(token) && !/^[#@]/.test(token)) {
        for (const word of splitWords(token, false)) take(word);
      } else take(token);
    }
  };
}
