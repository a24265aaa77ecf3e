import type { Vocabulary } from "evenhand/plugin";

/** How many of a file's first words are kept, to show how it spells them. */
const FIRST_WORDS = 50;

/** Counts a file's words as they are read, and notes the ranks of some and the words at some ranks. */
export class RankCounter {
  /** The rank of each word that was picked out. */
  readonly ranks = new Map<string, number>();
  /** The first words, and those at the wanted ranks. */
  readonly words = new Map<number, string>();
  private rank = 0;

  constructor(private readonly wanted: ReadonlySet<number> = new Set()) {}

  /** Moves on to the next row. True if its word is to be given to `keep`. */
  next(): boolean {
    return ++this.rank <= FIRST_WORDS || this.wanted.has(this.rank);
  }

  keep(token: string): void {
    this.words.set(this.rank, token);
  }

  noteRank(word: string): void {
    this.ranks.set(word, this.rank);
  }
}

/**
 * A file's vocabulary, in which a word's rank is its row.
 * @param passes What the passes over the file have counted so far.
 * @param scan Makes another pass.
 */
export function describeVocabulary(
  passes: readonly RankCounter[],
  prefix: string,
  scan: (counter: RankCounter, signal: AbortSignal) => Promise<unknown>,
): Vocabulary {
  const withoutPrefix = (token?: string) => (token?.startsWith(prefix) && token.slice(prefix.length)) || null;
  return {
    firstWords: [...(passes[0]?.words.values() ?? [])].map((token) => withoutPrefix(token) ?? token),
    frequencyOf(word) {
      const rank = passes.map(({ ranks }) => ranks.get(prefix + word)).find(Boolean);
      return rank ? { rank } : undefined;
    },
    async wordsAt(ranks, { signal }) {
      const counter = new RankCounter(new Set(ranks));
      await scan(counter, signal);
      return ranks.map((rank) => withoutPrefix(counter.words.get(rank)));
    },
  };
}
