import type { Vocabulary } from "evenhand/plugin";

const FIRST_WORDS = 50;

/**
 * A corpus's words, from the commonest down.
 * @param counts How often each word occurs.
 * @param spell Gives a word as the corpus spells it.
 */
export function rankWords(
  counts: Iterable<readonly [word: string, count: number]>,
  spell: (word: string) => string,
): Vocabulary {
  const ranked = [...counts].sort((a, b) => b[1] - a[1]);
  const frequencies = new Map(ranked.map(([word, count], at) => [word, { rank: at + 1, count }]));
  return {
    firstWords: ranked.slice(0, FIRST_WORDS).map(([word]) => word),
    frequencyOf: (word) => frequencies.get(spell(word)),
    wordsAt: (ranks) => ranks.map((rank) => ranked[rank - 1]?.[0] ?? null),
  };
}
