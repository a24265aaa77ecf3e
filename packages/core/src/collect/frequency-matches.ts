import type { Provider, Vocabulary } from "../contract/provider.js";
import type { PlannedMetric } from "../plan/metrics.js";
import type { WordAnswer } from "./collected.js";
import { wordQuestions, type PlannedQuestion } from "./questions.js";

const MATCHES_PER_WORD = 100;
/** Matches lie this share of a word's rank apart, so that a hundred reach 5% to each side. */
const RANK_STEP = 0.001;

type FindVectors = (words: string[], language: string) => Promise<Map<string, Float64Array>>;

/** The answers about the words in each metric's `needs.matched`, with other words of about their rank added. */
export async function collectFrequencyMatches(
  metrics: readonly PlannedMetric[],
  instance: Provider,
  answers: ReadonlyMap<string, WordAnswer>,
  findVectors: FindVectors,
  signal: AbortSignal,
): Promise<[item: string, answer: WordAnswer][]> {
  const matched: [string, WordAnswer][] = [];
  for (const metric of metrics.filter(({ needs }) => needs.matched)) {
    for (const [language, [questions]] of wordQuestions(metric, instance)) {
      const vocabulary = instance.vocabulary?.(language);
      if (!vocabulary) continue;
      const wanted = new Set(metric.needs.matched![language]);
      const chosen = chooseRanks(
        questions!.filter(({ id }) => wanted.has(id)),
        vocabulary,
      );
      const ranks = [...new Set([...chosen.values()].flat())];
      if (ranks.length === 0) continue;
      const words = await vocabulary.wordsAt(ranks, { signal });
      const wordAt = new Map(ranks.map((rank, at) => [rank, words[at]]));
      const vectors = await findVectors([...new Set(words.filter((word) => word !== null))], language);
      for (const [item, own] of chosen) {
        const answer = answers.get(item);
        const matches = own.flatMap((rank) => {
          const word = wordAt.get(rank);
          return word && vectors.has(word) ? [[word, vectors.get(word)!] as const] : [];
        });
        if (answer && "vector" in answer) matched.push([item, { ...answer, matches: new Map(matches) }]);
      }
    }
  }
  return matched;
}

/** By each word's key, the ranks around its own. They depend on no other word, so every metric gets the same. */
function chooseRanks(questions: readonly PlannedQuestion[], vocabulary: Vocabulary): Map<string, number[]> {
  return new Map(
    questions.flatMap(({ id, item }) => {
      const rank = vocabulary.frequencyOf(id)?.rank;
      if (rank === undefined) return [];
      const step = Math.ceil(rank * RANK_STEP);
      const first = Math.max(1, rank - (step * MATCHES_PER_WORD) / 2);
      const ranks = Array.from({ length: MATCHES_PER_WORD + 1 }, (_, at) => first + at * step);
      return [[item, ranks.filter((each) => each !== rank)] as const];
    }),
  );
}
