import { LIMITS } from "../base/limits.js";
import type { Problems } from "../base/problems.js";
import { suggest } from "../base/suggest.js";
import type { Path } from "../base/values.js";
import { InputError } from "../contract/errors.js";
import type { Groups } from "../contract/metric.js";
import type { Factor } from "../contract/table.js";
import { counted, grouped, labelKey, levelKey, listed, quoted } from "../contract/text.js";
import { pick, pickCodes } from "../tables/column.js";
import { looksNumeric } from "../tables/numbers.js";
import type { DataTable } from "../tables/table.js";
import type { Rows } from "./rows.js";

/** Joins the levels of an intersection, and the names of its columns. */
export const AND = " & ";

/** The combinations of these columns' levels that occur. A row that lacks any of them has no group. */
export function groupsOf(table: DataTable, columns: readonly string[]): Factor {
  return columns.map((column) => table.factor(column)).reduce(intersect);
}

/** The combinations of two factors' levels that occur, in the order of the first factor and then of the second. */
export function intersect(a: Factor, b: Factor): Factor {
  const [first, second, width] = [a.codes, b.codes, b.levels.length];
  const nameOf = (pair: number) => a.levels[Math.floor(pair / width)] + AND + b.levels[pair % width];
  const codes = new Int32Array(first.length);
  // Two columns of ids have too many combinations to list, so theirs are numbered as they are met.
  const met = a.levels.length * width > codes.length ? new Map<number, number>() : null;
  const occurs = new Uint8Array(met ? 0 : a.levels.length * width);
  for (let row = 0; row < codes.length; row++) {
    const pair = first[row]! * width + second[row]!;
    if (first[row]! < 0 || second[row]! < 0) codes[row] = -1;
    else if (met) codes[row] = met.get(pair) ?? met.set(pair, met.size).size - 1;
    else occurs[(codes[row] = pair)] = 1;
  }
  const found = met
    ? [...met.keys()].sort((x, y) => x - y)
    : [...occurs.keys()].filter((pair) => occurs[pair]);
  const used = met ? found.map((pair) => met.get(pair)!) : found;
  return { levels: found.map(nameOf), codes: renumber(codes, used, met?.size ?? occurs.length) };
}

/** A factor over some of its rows, without the levels that none of them has. Over all its rows, it is not copied. */
export function restrict(factor: Factor, rows: Rows): Factor {
  if (rows.length === factor.codes.length) return factor;
  const { levels } = factor;
  const codes = pickCodes(factor.codes, rows);
  const sizes = sizesOf({ levels, codes });
  const used = [...levels.keys()].filter((code) => sizes[code]);
  return { levels: pick(levels, used), codes: renumber(codes, used, levels.length) };
}

/** Replaces each code, in place, by its index in `used`. The codes are below `limit`. */
function renumber(codes: Int32Array, used: readonly number[], limit: number): Int32Array {
  if (used.every((code, place) => code === place)) return codes;
  const places = new Int32Array(limit);
  used.forEach((code, place) => (places[code] = place));
  for (let row = 0; row < codes.length; row++) if (codes[row]! >= 0) codes[row] = places[codes[row]!]!;
  return codes;
}

export function sizesOf({ levels, codes }: Factor): number[] {
  const sizes = new Int32Array(levels.length);
  for (let row = 0; row < codes.length; row++) if (codes[row]! >= 0) sizes[codes[row]!]!++;
  return [...sizes];
}

export function checkGroupCount({ levels }: Factor, columns: readonly string[], source: string): void {
  const by = quoted(columns.join(AND));
  if (levels.length > LIMITS.groups) {
    throw new InputError(
      `${by} makes ${counted(levels.length, "group")}; the limit is ${grouped(LIMITS.groups)}.`,
      {
        fix: "Group by a column with fewer values, merge values with `recode`, or cut a number into bands with its `breaks`.",
      },
    );
  }
  if (levels.length < 2) {
    const found = levels.length ? `only the group ${quoted(levels[0]!)}` : "no group";
    throw new InputError(`${by} gives ${found} in ${source}, so there is nothing to compare.`, {
      fix: "Check the column, and any `exclude`.",
    });
  }
}

/** The reference's index: the level named, or else the largest group. */
export function findReference(
  { levels, sizes }: Pick<Groups, "levels" | "sizes">,
  named: readonly string[],
  path: Path,
  problems: Problems,
): number | undefined {
  if (named.length === 0) return sizes.indexOf(Math.max(...sizes));
  const wanted = named.join(AND);
  const parts = (text: string) => text.split(AND).map(levelKey).join(AND);
  const index = levels.findIndex((level) => parts(level) === parts(wanted));
  if (index >= 0) return index;
  const example = levels[0]!.split(AND);
  const fix =
    wanted.split(AND).length < example.length
      ? `Give one level for each column, such as [${example.join(", ")}].`
      : suggest(wanted, levels, "groups");
  return problems.error(path, `there is no group ${quoted(wanted)} among the rows analysed.`, fix);
}

/** Levels such as "Non-white" and "Non white", or "F" and "Female", are kept apart, but are probably one group. */
export function lookalikeWarnings({ levels }: Factor, column: string): string[] {
  const letters = levels.map((level) => labelKey(level).replaceAll(" ", ""));
  const pairs = levels.flatMap((level, at) => {
    const own = letters[at]!;
    const isTwin = (other: string, index: number) =>
      /\p{L}/u.test(own) &&
      (other === own ? index < at : own.length === 1 && other.length > 2 && other.startsWith(own));
    const twin = letters.findIndex(isTwin);
    return twin < 0 ? [] : [`${quoted(levels[twin]!)} and ${quoted(level)}`];
  });
  return pairs.length
    ? [
        `In column ${quoted(column)}, ${listed(pairs, 3)} count as separate groups. If they are one, merge them with \`recode\`.`,
      ]
    : [];
}

/** A number with more values than this, such as an age, makes groups too small to compare. */
const MOST_NUMERIC_GROUPS = 12;

export function numericGroupWarnings({ levels }: Factor, column: string): string[] {
  if (levels.length <= MOST_NUMERIC_GROUPS || !levels.every(looksNumeric)) return [];
  const sorted = levels.map((level) => parseFloat(level)).sort((a, b) => a - b);
  const breaks = [1, 2].map((third) => sorted[Math.floor((third * sorted.length) / 3)]);
  return [
    `Column ${quoted(column)} holds ${counted(levels.length, "different number")}, and each is a group of its own. ` +
      `To compare bands, give the dataset \`recode: { band: { from: ${column}, breaks: [${breaks.join(", ")}] } }\`, and group by \`band\`.`,
  ];
}
