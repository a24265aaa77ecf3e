import { quoted } from "../contract/text.js";
import type { Locale } from "./column.js";
import { withoutTypeNames } from "./objects.js";

/** How R, spreadsheets, pandas and databases write a missing value. */
export const MISSING: ReadonlySet<string> = new Set([
  "",
  ..."NA N/A n/a <NA> NaN nan NULL null #N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL!".split(" "),
]);
/** Values that mean missing in a column of numbers, but could be real words elsewhere. */
const MISSING_NUMBER = new Set(["nan", "null", "none", "na", "n/a", "-", "\u2013", "\u2014", "."]);

const EXPONENT = String.raw`(?:[eE][+-]?\d+)?`;
const notation = (decimal: string, thousands: string) =>
  new RegExp(
    String.raw`^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[${thousands} '’]\d{3})+)(?:[${decimal}]\d*)?|[${decimal}]\d+)${EXPONENT}$`,
  );
const POINT = notation(".", ",");
const COMMA = notation(",", ".");

export interface NumberFault {
  row: number;
  cause: string;
  fix: string;
}

const tidy = (cell: string) =>
  withoutTypeNames(cell).normalize("NFKC").replace("\u2212", "-").replace(/\s*%$/, "");

export function isMissingNumber(cell: string): boolean {
  return MISSING.has(cell) || MISSING_NUMBER.has(cell.toLowerCase());
}

export function looksNumeric(cell: string): boolean {
  const text = tidy(cell);
  return POINT.test(text) || COMMA.test(text);
}

/** Reads a column in the one notation that fits all its cells. NaN stands for a missing value. */
export function parseNumbers(
  cells: readonly string[],
  locale: Locale | undefined,
): Float64Array | NumberFault {
  const mayHaveThousands = locale && cells.some((cell) => cell.includes("."));
  return (!mayHaveThousands && parsePlain(cells)) || parseAnyNotation(cells, locale);
}

function parsePlain(cells: readonly string[]): Float64Array | undefined {
  const values = new Float64Array(cells.length);
  for (let row = 0; row < cells.length; row++) {
    const value = plainNumber(cells[row]!);
    if (value === undefined) return undefined;
    values[row] = value;
  }
  return values;
}

/** A cell as JavaScript would write it. NaN if it is missing, and undefined if it is anything else. */
export function plainNumber(cell: string): number | undefined {
  const value = cell === "" ? NaN : Number(cell);
  // Number() also reads 0x1F, 0b1 and 0o7, which have a letter second.
  return (Number.isFinite(value) ? cell.charCodeAt(1) > 57 : !isMissingNumber(cell)) ? undefined : value;
}

function parseAnyNotation(cells: readonly string[], locale: Locale | undefined): Float64Array | NumberFault {
  const texts = cells.map((cell) => (isMissingNumber(cell) ? undefined : tidy(cell)));
  const firstWhere = (test: (text: string, row: number) => boolean) =>
    texts.findIndex((text, row) => text !== undefined && test(text, row));
  const fault = (row: number, cause: string, fix: string) => ({
    row,
    cause: `${quoted(cells[row]!)} ${cause}`,
    fix,
  });

  const word = firstWhere((text) => !POINT.test(text) && !COMMA.test(text));
  if (word >= 0)
    return fault(word, "is not a number", "Correct it, or empty the cell if the value is unknown.");
  const percent = firstWhere((_, row) => cells[row]!.endsWith("%")) >= 0;
  const bare = percent ? firstWhere((_, row) => !cells[row]!.endsWith("%")) : -1;
  if (bare >= 0) return fault(bare, "has no % sign, while other values do", "Write them all the same way.");

  const onlyPoint = firstWhere((text) => !COMMA.test(text));
  const onlyComma = firstWhere((text) => !POINT.test(text));
  if (onlyPoint >= 0 && onlyComma >= 0) {
    const [row, other] = [Math.max(onlyPoint, onlyComma), Math.min(onlyPoint, onlyComma)];
    return fault(
      row,
      `has another decimal mark than ${quoted(cells[other]!)}`,
      "Write them all the same way.",
    );
  }
  let comma = onlyComma >= 0;
  if (onlyPoint < 0 && onlyComma < 0) {
    // Every mark has three digits after it, so only the way the file was saved can tell.
    const withComma = firstWhere((text) => text.includes(","));
    const withPoint = firstWhere((text) => text.includes("."));
    const unsure = withComma >= 0 && locale !== "decimal-comma" ? withComma : locale ? withPoint : -1;
    if (unsure >= 0) {
      return fault(
        unsure,
        "could be a decimal or a number of thousands",
        "Save the table with no thousands separators, or as xlsx. If it is a decimal, add a zero to its end.",
      );
    }
    comma = withComma >= 0;
  }

  const values = Float64Array.from(texts, (text) => {
    if (text === undefined) return NaN;
    const plain = comma ? text.replace(/[. '’]/g, "").replace(",", ".") : text.replace(/[, '’]/g, "");
    return Number(plain) / (percent ? 100 : 1);
  });
  const huge = values.findIndex((value) => Math.abs(value) === Infinity);
  return huge < 0 ? values : fault(huge, "is too large a number", "Correct it, or empty the cell.");
}
