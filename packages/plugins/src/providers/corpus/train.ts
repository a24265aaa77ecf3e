import type { Random } from "evenhand/plugin";
import { countCooccurrences, ppmi, type Stretch } from "./counts.js";
import { truncatedSvd } from "./svd.js";
import type { Corpus } from "./corpus.js";

export interface Training {
  window: number;
  dimensions: number;
  minCount: number;
  vocabulary: number;
  /** What a bootstrap sample of the text is drawn from. Left out, the whole text is used. */
  resample?: "passages" | "files" | "rows";
}

const PASSAGE = 1000;

/** The ids of the words that get vectors, commonest first. */
export function chooseVocabulary({ counts }: Corpus, { minCount, vocabulary }: Training): number[] {
  return [...counts.keys()]
    .filter((id) => counts[id]! >= minCount)
    .sort((a, b) => counts[b]! - counts[a]!)
    .slice(0, vocabulary);
}

/** Trains one model: a matrix with a row for each of the `kept` word ids. */
export async function train(
  corpus: Corpus,
  kept: readonly number[],
  { window, dimensions, resample }: Training,
  random: Random,
  signal: AbortSignal,
): Promise<Float32Array> {
  const rows = new Int32Array(corpus.counts.length).fill(-1);
  kept.forEach((id, row) => (rows[id] = row));

  const words = new Int32Array(corpus.words.length);
  const pieces: Stretch[] = [];
  let length = 0;
  corpus.documentEnds.forEach((end, document) => {
    for (let from = corpus.documentEnds[document - 1] ?? 0; from < end;) {
      const to = resample === "passages" ? Math.min(end, from + PASSAGE) : end;
      const start = length;
      for (; from < to; from++)
        if (rows[corpus.words[from]!]! >= 0) words[length++] = rows[corpus.words[from]!]!;
      pieces.push({ start, end: length, weight: resample ? 0 : 1 });
    }
  });
  if (resample)
    for (let draw = 0; draw < pieces.length; draw++) pieces[random.integer(pieces.length)]!.weight++;

  const pairs = countCooccurrences(
    words,
    kept.length,
    pieces.filter(({ weight }) => weight > 0),
    window,
  );
  return truncatedSvd(ppmi(pairs), dimensions, random, signal);
}
