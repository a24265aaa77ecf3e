import { InputError, quoted, type Factor, type Table } from "evenhand/plugin";
import { parseBoolean } from "./columns.js";

/** Scores from 0 to 1. Yes and no, in words, are 1 and 0. */
export function readScores(
  table: Table,
  column: string,
  ids: Factor,
  stated: 1 | 100 | undefined,
): Float64Array {
  const flags = readFlags(table, column);
  if (flags) return flags;
  const scores = table.numbers(column);
  const fault = (row: number, cause: string, fix: string) =>
    new InputError(`the score ${table.cell(column, row)} ${cause}.`, { place: table.place(row), fix });
  let above = 0;
  let given = 0;
  let least = 0;
  let most = 0;
  for (let row = 0; row < scores.length; row++) {
    const score = scores[row]!;
    if (score > 1) above++;
    if (score > most) most = score;
    if (score < least) least = score;
    // A zero fits either scale.
    if (score > 0) given++;
  }
  // A percent sign has already said what the scale is. If one number has it, all do.
  const signed = given > 0 && table.cell(column, scores.findIndex(Number.isFinite)).endsWith("%");
  const scale = signed ? 1 : (stated ?? (above > 0 ? 100 : 1));

  if (least < 0 || most > scale) {
    const outside = scores.findIndex((score) => score < 0 || score > scale);
    throw fault(outside, `is not between 0 and ${scale}`, "Correct it, or check `columns.score`.");
  }
  if (stated === undefined && above > 0) {
    const fix = "Put all scores on one scale, or set `scale: 100` if they all run from 0 to 100.";
    if (above * 2 < given)
      throw fault(
        scores.findIndex((score) => score > 1),
        "is above 1, but most scores are not",
        fix,
      );
    const { levels, codes } = ids;
    const large = new Uint8Array(levels.length);
    for (let row = 0; row < scores.length; row++) if (scores[row]! > 1) large[codes[row]!] = 1;
    const small = above < given ? scores.findIndex((score, row) => score > 0 && !large[codes[row]!]) : -1;
    if (small >= 0)
      throw fault(small, "and this image's others are at most 1, but most scores run to 100", fix);
  }
  return scale === 1 ? scores : scores.map((score) => score / scale);
}

/** Reads yes and no as 1 and 0. Undefined unless the column's first value is such a word. */
function readFlags(table: Table, column: string): Float64Array | undefined {
  let first = 0;
  while (first < table.size && table.isMissing(table.cell(column, first))) first++;
  if (first === table.size || parseBoolean(table.cell(column, first)) === undefined) return undefined;
  const { levels, codes } = table.interned(column);
  const values = levels.map((cell, code) => {
    if (table.isMissing(cell)) return NaN;
    const flag = parseBoolean(cell) ?? (/^[01]$/.test(cell) ? cell === "1" : undefined);
    if (flag !== undefined) return Number(flag);
    throw new InputError(`in column ${quoted(column)}, ${quoted(cell)} is neither yes nor no.`, {
      place: table.place(codes.indexOf(code)),
      fix: "Write them all the same way.",
    });
  });
  return Float64Array.from(codes, (code) => values[code]!);
}
