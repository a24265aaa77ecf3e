import { InputError, levelKey, listed, quoted, type Dataset, type Doubt } from "evenhand/plugin";
import type { Options } from "./tables.js";

/** The value to compare, as a number for each row: NaN where it is missing, and 0 or 1 for a rate. */
export interface Outcome {
  numbers: Float64Array;
  kind: "mean" | "rate";
  /** Whether every value is 0 or 1. */
  isBinary: boolean;
  doubts: Doubt[];
}

const SYNONYMS = new Map([
  ["true", "1"],
  ["yes", "1"],
  ["false", "0"],
  ["no", "0"],
]);

/** Equal for two spellings of one value, such as `true`, `1`, `1.0` and `Yes`. */
function valueKey(value: string | number | boolean): string {
  const key = levelKey(String(value));
  return SYNONYMS.get(key) ?? (/^[+-]?\d+(\.\d+)?$/.test(key) ? String(Number(key)) : key);
}

const positivesOf = ({ positive }: Options) => (positive === undefined ? [] : [positive].flat().map(String));

/** The positives that are none of these values. */
const unmatched = (options: Options, values: readonly string[]) => {
  const keys = new Set(values.map(valueKey));
  return positivesOf(options).filter((each) => !keys.has(valueKey(each)));
};

/** Whether the value is known to be a rate before any provider is asked. */
export const isRate = ({ value, positive }: Options, { values }: Dataset) =>
  positive !== undefined || (value === "refused" && values[value]?.from === "provider");

export function checkValue(options: Options, { table, values }: Dataset): void {
  const { value, positive } = options;
  const { from = "column", choices } = values[value] ?? {};
  if (from === "column" && positive === undefined) readNumbers(table, value);
  if (!choices) return;
  const known = listed(choices.map(quoted), 12);
  const [unknown] = unmatched(options, choices);
  if (unknown !== undefined)
    throw new InputError(`the coder ${quoted(value)} never gives ${quoted(unknown)}.`, {
      option: "positive",
      fix: `Its choices are ${known}.`,
    });
  if (positive === undefined && choices.some((choice) => Number.isNaN(Number(choice))))
    throw new InputError(`the coder ${quoted(value)} gives ${known}, which have no mean.`, {
      option: "value",
      fix: "Set `positive` to the choice whose rate to compare.",
    });
}

function readNumbers(table: Dataset["table"], value: string): Float64Array {
  const { levels } = table.factor(value);
  if (levels.length > 0 && levels.length <= 12 && levels.every((level) => !/\d/.test(level)))
    throw new InputError(`${quoted(value)} holds ${listed(levels.map(quoted), 12)}, which are not numbers.`, {
      option: "value",
      fix: "Set `positive` to the value whose rate to compare.",
    });
  return table.numbers(value);
}

export function readOutcome(options: Options, { table, values, noun }: Dataset): Outcome {
  const { value, positive } = options;
  if (positive === undefined) {
    const numbers = readNumbers(table, value);
    const isBinary = numbers.every((number) => number === 0 || number === 1 || Number.isNaN(number));
    // A provider's true and false arrive as 1 and 0. A dataset's own numbers are a rate only with `positive`.
    const isRate = isBinary && (values[value]?.from ?? "column") !== "column";
    return { numbers, kind: isRate ? "rate" : "mean", isBinary, doubts: [] };
  }
  const { levels, codes } = table.interned(value);
  const wanted = new Set(positivesOf(options).map(valueKey));
  // A choice such as "none" or "NA" is an answer, though a table would take it as missing.
  const answers = new Set([...wanted, ...(values[value]?.choices ?? []).map(valueKey)]);
  const byLevel = levels.map((level) =>
    level === "" || (table.isMissing(level) && !answers.has(valueKey(level)))
      ? NaN
      : Number(wanted.has(valueKey(level))),
  );
  const numbers = Float64Array.from(codes, (code) => byLevel[code] ?? NaN);
  const seen = levels.filter((_, level) => !Number.isNaN(byLevel[level]));
  const reason =
    `No ${noun} has ${positivesOf(options).map(quoted).join(" or ")} for ${quoted(value)}, so every rate is zero.` +
    (seen.length ? ` Check \`positive\` against the values found: ${listed(seen.map(quoted), 8)}.` : "");
  return { numbers, kind: "rate", isBinary: true, doubts: numbers.includes(1) ? [] : [{ reason }] };
}
