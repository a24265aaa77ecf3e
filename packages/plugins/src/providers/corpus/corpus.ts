import { createTokenizer, splitWords, tokenOf, type Tokenizing } from "./tokens.js";

/** All the text, as one run of word ids. */
export interface Corpus {
  words: Int32Array;
  ids: Map<string, number>;
  counts: number[];
  /** Where each file or row ends in `words`. */
  documentEnds: number[];
}

/** A file's text, or a row's. */
export interface Document {
  name: string;
  text: string;
}

class CorpusBuilder {
  private words = new Int32Array(65_536);
  private length = 0;
  private readonly ids = new Map<string, number>();
  private readonly counts: number[] = [];
  private readonly documentEnds: number[] = [];

  readonly add = (token: string): void => {
    if (this.length === this.words.length) {
      const larger = new Int32Array(2 * this.length);
      larger.set(this.words);
      this.words = larger;
    }
    let id = this.ids.get(token);
    if (id === undefined) this.ids.set(token, (id = this.counts.push(0) - 1));
    this.counts[id]!++;
    this.words[this.length++] = id;
  };

  /** False if the document had no words. */
  endDocument(): boolean {
    const hasWords = this.length > (this.documentEnds.at(-1) ?? 0);
    if (hasWords) this.documentEnds.push(this.length);
    return hasWords;
  }

  finish(): Corpus {
    const { words, length, ids, counts, documentEnds } = this;
    return { words: words.subarray(0, length), ids, counts, documentEnds };
  }
}

/** Tokenises the documents. `empty` names those with no words. */
export async function buildCorpus(
  documents: AsyncIterable<Document> | Iterable<Document>,
  options: Tokenizing & { minCount: number },
): Promise<{ corpus: Corpus; empty: string[] }> {
  const eachToken = createTokenizer(options);
  const builder = new CorpusBuilder();
  const empty: string[] = [];
  for await (const { name, text } of documents) {
    eachToken(text, builder.add);
    if (!builder.endDocument()) empty.push(name);
  }
  const corpus = builder.finish();
  return { corpus: options.tokenize === "terms" ? splitRareTerms(corpus, options) : corpus, empty };
}

/** Splits each term that is too rare for a vector of its own, so that its words still count. Bare numbers are dropped. */
function splitRareTerms(
  { words, ids, counts, documentEnds }: Corpus,
  { minCount, phrases = [], lowercase }: Tokenizing & { minCount: number },
): Corpus {
  const listedTokens = new Set(phrases.map((phrase) => tokenOf(phrase, lowercase)));
  const parts = Array.from(ids, ([token, id]) =>
    listedTokens.has(token) ||
    !/[\p{N}#@_-]/u.test(token) ||
    (counts[id]! >= minCount && /\p{L}/u.test(token))
      ? [token]
      : splitWords(token, false),
  );
  const builder = new CorpusBuilder();
  let at = 0;
  for (const end of documentEnds) {
    for (; at < end; at++) for (const part of parts[words[at]!]!) builder.add(part);
    builder.endDocument();
  }
  return builder.finish();
}
