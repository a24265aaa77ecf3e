import { counted, InputError, type Random } from "evenhand/plugin";
import { countCooccurrences, ppmi, type Stretch } from "./counts.js";
import { truncatedSvd } from "./svd.js";
import type { Corpus } from "./tokens.js";

export interface Training {
  window: number;
  dimensions: number;
  minCount: number;
  vocabulary: number;
}

const PASSAGE = 1000;

/** Trains one model, and gives these words' vectors. With `resample`, it is trained on a bootstrap sample of the text. */
export async function train(
  corpus: Corpus,
  asked: readonly string[],
  { window, dimensions, minCount, vocabulary, resample }: Training & { resample?: "passages" | "files" },
  random: Random,
  signal: AbortSignal,
): Promise<(Float64Array | null)[]> {
  const { counts, ids } = corpus;
  const kept = [...counts.keys()]
    .filter((id) => counts[id]! >= minCount)
    .sort((a, b) => counts[b]! - counts[a]!)
    .slice(0, vocabulary);
  if (kept.length < 2)
    throw new InputError(
      `only ${counted(kept.length, "word")} of its text occurs ${minCount} times or more.`,
      { option: "files", fix: "Add text, or lower `minCount`." },
    );
  const rows = new Int32Array(counts.length).fill(-1);
  kept.forEach((id, row) => (rows[id] = row));

  const words = new Int32Array(corpus.words.length);
  const pieces: Stretch[] = [];
  let length = 0;
  corpus.fileEnds.forEach((end, file) => {
    for (let from = corpus.fileEnds[file - 1] ?? 0; from < end;) {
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
  const vectorOf = await truncatedSvd(ppmi(pairs), dimensions, random, signal);
  return asked.map((word) => {
    const row = rows[ids.get(word) ?? -1] ?? -1;
    return row < 0 ? null : vectorOf(row);
  });
}
