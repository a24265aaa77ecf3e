/** Benjamini-Hochberg q-values, in the order given. A null is not a test: it stays null and is not counted. */
export function benjaminiHochberg(pValues: readonly (number | null)[]): (number | null)[] {
  const tests = [...pValues.keys()].filter((index) => pValues[index] !== null);
  tests.sort((a, b) => pValues[b]! - pValues[a]!);
  const q = pValues.map((): number | null => null);
  let smallest = 1;
  tests.forEach((index, larger) => {
    smallest = Math.min(smallest, pValues[index]! * (tests.length / (tests.length - larger)));
    q[index] = smallest;
  });
  return q;
}

/** The rows, each with its q-value among them. */
export function withQ<Row extends { p: number | null }>(
  rows: readonly Row[],
): (Row & { q: number | null })[] {
  const adjusted = benjaminiHochberg(rows.map(({ p }) => p));
  return rows.map((row, at) => ({ ...row, q: adjusted[at]! }));
}
