import type { Place } from "../contract/errors.js";

/**
 * A sign that a file was saved where a comma is the decimal mark, so that `1.101` may be a number of thousands.
 * With "decimal-comma" the sign is strong enough to read `1,101` as a decimal.
 */
export type Locale = "decimal-comma" | "unsure";

/** Where a column's cells were written, if not in the table that now has them. */
export interface CellSource {
  locale?: Locale;
  /** The provider or coder that gave them, for messages. */
  giver?: string;
  placeOf?: (cell: string) => Place;
}

/** A column as its distinct values, in order of appearance, and each row's place among them. */
export interface CodedColumn {
  values: readonly string[];
  codes: Int32Array;
}

/** One column's trimmed cells. Its cells and its codes are made when first asked for, and then kept. */
export interface Column {
  cell(row: number): string;
  cells(): readonly string[];
  coded(): CodedColumn;
  /** As `coded`, with codes that the caller may change. */
  ownCoded(): CodedColumn;
  /** Whether `coded` has its answer ready. */
  isCoded?(): boolean;
  /** A new array of the numbers, if the column can tell without making strings that every cell is a plain one, or is missing. */
  plainNumbers?(): Float64Array | undefined;
  /** False if the column can tell without making strings that no cell has a bracket of any kind. */
  mayHaveBrackets?(): boolean;
  /** The numbers of a column that was computed, which no notation of its table applies to. */
  exactNumbers?: Float64Array;
  source?: CellSource;
}

export function once<Value>(make: () => Value): () => Value {
  let made: [Value] | undefined;
  return () => (made ??= [make()])[0];
}

/** `values[codes[0]]`, `values[codes[1]]`, and so on. */
export function pick<Value>(values: ArrayLike<Value>, codes: ArrayLike<number>): Value[] {
  const picked = new Array<Value>(codes.length);
  for (let at = 0; at < codes.length; at++) picked[at] = values[codes[at]!]!;
  return picked;
}

export function pickCodes(values: ArrayLike<number>, codes: ArrayLike<number>): Int32Array {
  const picked = new Int32Array(codes.length);
  for (let at = 0; at < codes.length; at++) picked[at] = values[codes[at]!]!;
  return picked;
}

/** Gives equal texts one code, in order of appearance. */
export class Dictionary {
  readonly values: string[] = [];
  /** Codes by text, in several maps, since one Map holds 2^24 entries at most. */
  private readonly maps = [new Map<string, number>()];

  codeOf(text: string): number {
    const { maps, values } = this;
    for (const map of maps) {
      const code = map.get(text);
      if (code !== undefined) return code;
    }
    if (maps.at(-1)!.size === 2 ** 23) maps.push(new Map());
    maps.at(-1)!.set(text, values.length);
    return values.push(text) - 1;
  }
}

/** Recodes a column whose values may be listed twice, out of order, or with no row. */
export function mergeDuplicates({ values, codes }: CodedColumn): CodedColumn {
  const dictionary = new Dictionary();
  return {
    values: dictionary.values,
    codes: recode(codes, values.length, (code) => dictionary.codeOf(values[code]!)),
  };
}

/** Maps old codes to new ones, calling `codeOf` once for each, in order of appearance. */
function recode(codes: Int32Array, size: number, codeOf: (old: number) => number): Int32Array {
  const places = new Int32Array(size).fill(-1);
  for (let row = 0; row < codes.length; row++)
    if (places[codes[row]!]! < 0) places[codes[row]!] = codeOf(codes[row]!);
  return pickCodes(places, codes);
}

const copyCodes = ({ values, codes }: CodedColumn): CodedColumn => ({ values, codes: codes.slice() });

/** @param make Gives new codes each time. */
export function columnOfCodes(make: () => CodedColumn): Column {
  let kept: CodedColumn | undefined;
  let isUsed = false;
  const coded = () => (kept ??= make());
  return {
    coded,
    isCoded: () => kept !== undefined,
    // A long column is often read only once, so the first reader gets the codes themselves, and none are kept.
    ownCoded() {
      if (kept || isUsed) return copyCodes(coded());
      isUsed = true;
      return make();
    },
    cell: (row) => coded().values[coded().codes[row]!]!,
    cells: once(() => {
      const { values, codes } = coded();
      return values.length === codes.length ? values : pick(values, codes);
    }),
  };
}

export function columnOfCells(make: () => readonly string[]): Column {
  const cells = once(make);
  const coded = columnOfCodes(() => {
    const dictionary = new Dictionary();
    const codes = Int32Array.from(cells(), (cell) => dictionary.codeOf(cell));
    return { values: dictionary.values, codes };
  });
  return { ...coded, cells, cell: (row) => cells()[row]! };
}

/** These rows of a column, in this order. */
export function columnOfRows(column: Column, rows: ArrayLike<number>): Column {
  const chosen = columnOfCodes(() => {
    const { values, codes } = column.coded();
    const kept: string[] = [];
    return {
      values: kept,
      codes: recode(pickCodes(codes, rows), values.length, (code) => kept.push(values[code]!) - 1),
    };
  });
  const { exactNumbers, source } = column;
  return {
    ...chosen,
    source,
    exactNumbers: exactNumbers && Float64Array.from(rows, (row) => exactNumbers[row]!),
  };
}

export function doubleCapacity(array: Int32Array): Int32Array {
  const larger = new Int32Array(2 * array.length);
  larger.set(array);
  return larger;
}
