import { LIMITS } from "../base/limits.js";
import type { Problems } from "../base/problems.js";
import { suggest } from "../base/suggest.js";
import type { Path } from "../base/values.js";
import { InputError } from "../contract/errors.js";
import type { Factor } from "../contract/table.js";
import { counted, grouped, labelKey, levelKey, listed, quoted } from "../contract/text.js";
import { pickCodes } from "../tables/column.js";
import { looksNumeric } from "../tables/numbers.js";
import type { DataTable } from "../tables/table.js";

/** Joins the levels of an intersection, and the names of its columns. */
export const AND = " & ";

/** The combinations of these columns' levels that occur. A row that lacks any of them has no group. */
export function groupsOf(table: DataTable, columns: readonly string[]): Factor {
  return columns.map((column) => table.factor(column)).reduce(intersect);
}

function intersect(a: Factor, b: Factor): Factor {
  const width = b.levels.length;
  const pairs = new Float64Array(a.codes.length);
  for (let row = 0; row < pairs.length; row++)
    pairs[row] = a.codes[row]! < 0 || b.codes[row]! < 0 ? -1 : a.codes[row]! * width + b.codes[row]!;
  return present(pairs, (pair) => a.levels[Math.floor(pair / width)] + AND + b.levels[pair % width]);
}

/** A factor over some of its rows, without the levels that none of them has. */
export function restrict({ levels, codes }: Factor, rows: readonly number[]): Factor {
  const kept = pickCodes(codes, rows);
  const sizes = sizesOf({ levels, codes: kept });
  if (!sizes.includes(0)) return { levels, codes: kept };
  let found = 0;
  const places = sizes.map((size) => (size ? found++ : -1));
  return { levels: levels.filter((_, code) => sizes[code]), codes: kept.map((code) => places[code] ?? -1) };
}

function present(codes: Float64Array, nameOf: (code: number) => string): Factor {
  const inOrderSeen = new Map<number, number>();
  const kept = new Int32Array(codes.length);
  for (let row = 0; row < codes.length; row++) {
    const code = codes[row]!;
    kept[row] = code < 0 ? -1 : (inOrderSeen.get(code) ?? inOrderSeen.set(code, inOrderSeen.size).size - 1);
  }
  const found = [...inOrderSeen.keys()].sort((a, b) => a - b);
  const places = new Int32Array(found.length);
  found.forEach((code, place) => (places[inOrderSeen.get(code)!] = place));
  return { levels: found.map(nameOf), codes: kept.map((seen) => (seen < 0 ? -1 : places[seen]!)) };
}

export function sizesOf({ levels, codes }: Factor): number[] {
  const sizes = levels.map(() => 0);
  for (let row = 0; row < codes.length; row++) if (codes[row]! >= 0) sizes[codes[row]!]!++;
  return sizes;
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
  factor: Factor,
  named: readonly string[],
  path: Path,
  problems: Problems,
): number | undefined {
  if (named.length === 0) {
    const sizes = sizesOf(factor);
    return sizes.indexOf(Math.max(...sizes));
  }
  const wanted = named.join(AND);
  const parts = (text: string) => text.split(AND).map(levelKey).join(AND);
  const index = factor.levels.findIndex((level) => parts(level) === parts(wanted));
  if (index >= 0) return index;
  const example = factor.levels[0]!.split(AND);
  const fix =
    wanted.split(AND).length < example.length
      ? `Give one level for each column, such as [${example.join(", ")}].`
      : suggest(wanted, factor.levels, "groups");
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
