/** A square sparse matrix, by rows: row `i` has the entries from `offsets[i]` up to `offsets[i + 1]`. */
export interface Sparse {
  size: number;
  offsets: Int32Array;
  columns: Int32Array;
  values: Float32Array;
}

/** A stretch of text that a window does not cross, and how many times it counts. */
export interface Stretch {
  start: number;
  end: number;
  weight: number;
}

const SMOOTHING = 0.75;

/** How often each pair of words is within `window` of each other. Neighbours count 1, and those furthest apart 1 / window. */
export function countCooccurrences(
  words: Int32Array,
  size: number,
  stretches: readonly Stretch[],
  window: number,
): Sparse {
  // Each word's places, so that a row is summed in one small array, with no hashing.
  const starts = new Int32Array(size + 1);
  for (const { start, end } of stretches) for (let at = start; at < end; at++) starts[words[at]! + 1]!++;
  for (let word = 0; word < size; word++) starts[word + 1]! += starts[word]!;
  const places = new Int32Array(starts[size]!);
  const owners = new Int32Array(starts[size]!);
  const next = starts.slice();
  stretches.forEach(({ start, end }, stretch) => {
    for (let at = start; at < end; at++) {
      owners[next[words[at]!]!] = stretch;
      places[next[words[at]!]!++] = at;
    }
  });

  const matrix: Sparse = {
    size,
    offsets: new Int32Array(size + 1),
    columns: new Int32Array(0),
    values: new Float32Array(0),
  };
  const row = new Float64Array(size);
  let filled = 0;
  for (let word = 0; word < size; word++) {
    for (let each = starts[word]!; each < starts[word + 1]!; each++) {
      const place = places[each]!;
      const { start, end, weight } = stretches[owners[each]!]!;
      const step = weight / window;
      for (let at = place - 1, share = window, stop = Math.max(start, place - window); at >= stop; at--)
        row[words[at]!]! += step * share--;
      for (let at = place + 1, share = window, stop = Math.min(end - 1, place + window); at <= stop; at++)
        row[words[at]!]! += step * share--;
    }
    if (filled + size > matrix.columns.length)
      grow(matrix, Math.min(size * size, Math.ceil(1.5 * (filled + size))));
    const { columns, values } = matrix;
    for (let other = 0; other < size; other++) {
      if (row[other] === 0) continue;
      columns[filled] = other;
      values[filled++] = row[other]!;
      row[other] = 0;
    }
    matrix.offsets[word + 1] = filled;
  }
  return matrix;
}

function grow(matrix: Sparse, capacity: number): void {
  const [columns, values] = [new Int32Array(capacity), new Float32Array(capacity)];
  columns.set(matrix.columns);
  values.set(matrix.values);
  Object.assign(matrix, { columns, values });
}

/**
 * Positive pointwise mutual information, with contexts' frequencies smoothed, and its transpose.
 * The counts are symmetric, so the transpose has the same shape of rows.
 */
export function ppmi({ size, offsets, columns, values }: Sparse): [Sparse, Sparse] {
  const totals = Float64Array.from({ length: size }, (_, word) =>
    values.subarray(offsets[word], offsets[word + 1]).reduce((sum, value) => sum + value, 0),
  );
  const smoothedTotal = totals.reduce((sum, total) => sum + total ** SMOOTHING, 0);
  const asWord = totals.map((total) => 1 / total);
  const asContext = totals.map((total) => smoothedTotal / total ** SMOOTHING);
  const positive = (own: Float64Array, other: Float64Array): Sparse => {
    const kept = {
      size,
      offsets: new Int32Array(size + 1),
      columns: new Int32Array(offsets[size]!),
      values: new Float32Array(offsets[size]!),
    };
    for (let word = 0, filled = 0; word < size; kept.offsets[++word] = filled) {
      for (let at = offsets[word]!; at < offsets[word + 1]!; at++) {
        const ratio = values[at]! * own[word]! * other[columns[at]!]!;
        if (ratio <= 1) continue;
        kept.columns[filled] = columns[at]!;
        kept.values[filled++] = Math.log(ratio);
      }
    }
    return kept;
  };
  return [positive(asWord, asContext), positive(asContext, asWord)];
}
