import type { ImageData, Result, Results } from "../results/types.js";

export interface SavedRun {
  results: Results;
  /** What to call the run, such as its folder's name. Default: its title. */
  name?: string;
  /** The run's labels by image, without which labels cannot be compared. */
  images?: ImageData;
}

export type Both<Value> = readonly [before: Value, after: Value];

export const ORDINALS: Both<string> = ["first", "second"];

export const both = <From, To>(
  [before, after]: Both<From>,
  change: (value: From, side: number) => To,
): Both<To> => [change(before, 0), change(after, 1)];

/** Pairs the items that have the same name. If just one on each side is left over, it is taken as renamed. */
export function pairByName<Item>(
  [before, after]: Both<readonly Item[]>,
  nameOf: (item: Item) => string,
): Both<Item>[] {
  const pairs = after.flatMap((item) =>
    before
      .filter((other) => nameOf(other) === nameOf(item))
      .slice(0, 1)
      .map((other): Both<Item> => [other, item]),
  );
  const [gone, come] = both([before, after], (items, side) =>
    items.filter((item) => !pairs.some((pair) => pair[side] === item)),
  );
  return gone.length === 1 && come.length === 1 ? [...pairs, [gone[0]!, come[0]!]] : pairs;
}

export function createResult(id: string, title: string, parts: Partial<Result>): Result {
  return {
    id,
    metric: id,
    use: "diff",
    title,
    providers: [],
    datasets: [],
    status: "ok",
    samples: [],
    findings: [],
    warnings: [],
    tables: {},
    charts: [],
    ...parts,
  };
}
