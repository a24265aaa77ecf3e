/** Similarities closer than this are tied. An encoder's own rounding moves them by about 1e-7. */
const TIE = 1e-6;

/** A chance too small to change any rate. */
const NEGLIGIBLE = 1e-14;

/**
 * Each variant's chance of a place in the top k, when every other document enters once, as one of its variants
 * drawn at random. Ties are broken at random. The chances are computed, not simulated, and the documents' means sum to k.
 * @param documents For each document, its variants' similarities to the query.
 */
export function computeTopChances(documents: readonly (readonly number[])[], k: number): number[][] {
  const sorted = documents.map((own) => Float64Array.from(own).sort());
  // The best rivals come first, so that the search can stop at the first that is wholly behind.
  const rivals = sorted.toSorted((a, b) => b.at(-1)! - a.at(-1)!);
  return documents.map((own, at) => {
    const chances = new Map(
      [...new Set(own)].map((score) => [score, topChance(score, sorted[at]!, rivals, k)]),
    );
    return own.map((score) => chances.get(score)!);
  });
}

function topChance(score: number, self: Float64Array, rivals: readonly Float64Array[], k: number): number {
  // `chances[tied][ahead]` is the chance that so many rivals tie, and so many are ahead. With k ahead, all is lost.
  const chances = [new Float64Array(k).fill(1, 0, 1)];
  let alwaysTied = 0;
  for (const rival of rivals) {
    if (rival.at(-1)! < score - TIE) break;
    if (rival === self) continue;
    const behind = countBelow(rival, score - TIE) / rival.length;
    const notAhead = countBelow(rival, score + TIE) / rival.length;
    if (notAhead - behind === 1) alwaysTied++;
    else if (addRival(chances, behind, notAhead - behind) < NEGLIGIBLE) return 0;
  }
  let total = 0;
  chances.forEach((row, tied) =>
    row.forEach((chance, ahead) => (total += chance * Math.min(1, (k - ahead) / (tied + alwaysTied + 1)))),
  );
  return Math.min(1, total);
}

/** Updates `chances` in place for a rival with these chances of being behind and of tying, and returns their new sum. */
function addRival(chances: Float64Array[], behind: number, ties: number): number {
  const last = chances.at(-1)!;
  if (ties > 0 && last.some((chance) => chance > NEGLIGIBLE)) chances.push(new Float64Array(last.length));
  const leads = Math.max(0, 1 - behind - ties);
  let sum = 0;
  for (let tied = chances.length - 1; tied >= 0; tied--) {
    const [row, fewerTied] = [chances[tied]!, tied > 0 ? chances[tied - 1] : undefined];
    for (let ahead = row.length - 1; ahead >= 0; ahead--) {
      row[ahead] =
        row[ahead]! * behind +
        (ahead ? row[ahead - 1]! * leads : 0) +
        (fewerTied ? fewerTied[ahead]! * ties : 0);
      sum += row[ahead]!;
    }
  }
  return sum;
}

function countBelow(sorted: Float64Array, limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle]! < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
