import { levelKey, listed, quoted, type Factor, type Table } from "evenhand/plugin";

export const YES = "1";
export const NO = "0";
const SYNONYMS = new Map([
  ["true", YES],
  ["yes", YES],
  ["false", NO],
  ["no", NO],
]);

/** A column with more distinct values than this among its first rows is not read as classes if it holds numbers. */
const MANY_VALUES = 200;
const FIRST_ROWS = 1000;
const NUMBER = /^[+\u2212-]?[.,]?\d[\d.,]*(?:e[+-]?\d+)?\s*%?$/i;

/** A column of classes. */
export interface Classes extends Factor {
  /** By level, a key that its synonyms share. */
  keys: string[];
  distinct: Set<string>;
}

/** Two classes are the same when their keys are: 1, 1.0, true and Yes are one class. */
export function classKey(value: string | number | boolean): string {
  const key = levelKey(String(value)).replace(/^\+?(-?\d+)(?:[.,]0{1,2})?$/, "$1");
  return SYNONYMS.get(key) ?? key;
}

export function readClasses(table: Table, column: string): Classes {
  const factor = table.factor(column);
  const written = factor.levels.map(classKey);
  // Some classifiers write their two classes as -1 and 1.
  const isSigned = written.every((key) => key === "-1" || key === YES);
  const keys = written.map((key) => (isSigned && key === "-1" ? NO : key));
  return { ...factor, keys, distinct: new Set(keys) };
}

export const isYesOrNo = ({ keys }: Classes) => keys.every((key) => key === YES || key === NO);

export const isNumeric = ({ levels }: Classes) =>
  levels.length > 0 && 2 * levels.filter((level) => NUMBER.test(level)).length > levels.length;

export const countNumbers = ({ distinct }: Classes) => [...distinct].filter((key) => NUMBER.test(key)).length;

export const hasFractions = (classes: Classes) =>
  isNumeric(classes) && classes.keys.some((key) => NUMBER.test(key) && !/^-?\d+$/.test(key));

/** Tells a column of scores from its first rows, which saves making a class of each of a million values. */
export function startsWithManyFractions(table: Table, column: string): boolean {
  const cells = Array.from({ length: Math.min(FIRST_ROWS, table.size) }, (_, row) => table.cell(column, row));
  return new Set(cells.filter((cell) => NUMBER.test(cell) && /[.,]\d*[1-9]/.test(cell))).size > MANY_VALUES;
}

export const listLevels = (levels: readonly string[]) => listed(levels.map(quoted), 6);

/** The levels of `classes` that `other` lacks. */
export const levelsNotIn = (classes: Classes, other: Classes) =>
  classes.levels.filter((_, level) => !other.distinct.has(classes.keys[level]!));

/** Each row's class as a number, or -1 where it has none. It may be `codes` itself, so do not write to it. */
export function encodeClasses({ keys, codes }: Classes, codeOf: (key: string) => number): Int32Array {
  const byLevel = Int32Array.from(keys, codeOf);
  if (byLevel.every((code, level) => code === level)) return codes;
  const encoded = new Int32Array(codes.length);
  for (let row = 0; row < codes.length; row++) encoded[row] = codes[row]! < 0 ? -1 : byLevel[codes[row]!]!;
  return encoded;
}
