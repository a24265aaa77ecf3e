import {
  counted,
  hasTableEnding,
  InputError,
  levelKey,
  listed,
  quoted,
  type Factor,
  type Table,
} from "evenhand/plugin";
import type { Predictor } from "evenhand/stats";

/** A column as a model takes it. */
export interface Term {
  name: string;
  values: Float64Array | Factor;
}

const MOST_LEVELS = 300;

export const among = (columns: readonly string[], name: string) =>
  columns.some((column) => levelKey(column) === levelKey(name));

export const isPresent = ({ values }: Term, row: number) =>
  "codes" in values ? values.codes[row]! >= 0 : !Number.isNaN(values[row]);

export function readTerm(
  table: Table,
  name: string,
  { categorical = [], log = [] }: { categorical?: readonly string[]; log?: readonly string[] } = {},
): Term {
  if (among(log, name)) {
    const numbers = table.numbers(name);
    const bad = numbers.findIndex((value) => value <= 0);
    if (bad >= 0)
      throw new InputError(`in column ${quoted(name)}, ${numbers[bad]} has no logarithm.`, {
        place: table.place(bad, name),
        fix: "If it means unknown, list it under the dataset's `missing`.",
      });
    return { name: `log(${name})`, values: numbers.map(Math.log) };
  }
  const values = among(categorical, name) ? table.factor(name) : table.variable(name);
  if ("levels" in values && values.levels.length > MOST_LEVELS) {
    throw new InputError(
      `column ${quoted(name)} is not numeric, and has ${counted(values.levels.length, "level")}; the limit is ${MOST_LEVELS}.`,
    );
  }
  return { name, values };
}

/** A term on these rows. A factor keeps only the levels that they have, and the first is its baseline. */
export function toPredictor({ values }: Term, rows: readonly number[]): Predictor & { names?: string[] } {
  if (!("codes" in values)) return { values: rows.map((row) => values[row]!) };
  const used = [...new Set(rows.map((row) => values.codes[row]!))].sort((a, b) => a - b);
  return {
    codes: rows.map((row) => used.indexOf(values.codes[row]!)),
    levels: used.length,
    baseline: 0,
    names: used.map((code) => values.levels[code]!),
  };
}

/**
 * A metric's table has each of its rows once per provider. Pooled, those would pass for independent
 * rows, so they are analysed apart, unless `provider` is itself one of the columns `used`.
 */
export function byProvider(
  table: Table,
  used: readonly string[],
): { provider: string | null; rows: number[] }[] {
  const all = Array.from({ length: table.size }, (_, row) => row);
  const factor = table.has("provider") && !among(used, "provider") ? table.factor("provider") : undefined;
  if (!factor || factor.codes.includes(-1)) return [{ provider: null, rows: all }];
  const { levels, codes } = factor;
  return [...new Set(codes)].map((code) => ({
    provider: levels[code]!,
    rows: all.filter((row) => codes[row] === code),
  }));
}

/** "For wikipedia: ", where there are several to tell apart. */
export const providerPrefix = (provider: string | null, several: boolean) =>
  several && provider ? `For ${provider}: ` : "";

export function leftOutWarning(
  prefix: string,
  names: readonly string[],
  total: number,
  columns: readonly string[],
  noun = "row",
): string[] {
  const examples = names.some(Boolean) ? `: ${listed(names, 8)}` : "";
  return names.length
    ? [
        `${prefix}Left out ${names.length} of ${counted(total, noun)} with no value for ${columns.map(quoted).join(" or ")}${examples}.`,
      ]
    : [];
}

/** Warns of values such as -999 or 99, which surveys write for "no answer" and which would distort a mean or slope. */
export function codeWarnings(terms: readonly Term[]): string[] {
  const isCode = (value: number) => Number.isInteger(value) && /^-?9+[789]$|^-[179]$/.test(String(value));
  return terms.flatMap(({ name, values }) => {
    if ("codes" in values) return [];
    const rest = values.filter((value) => !Number.isNaN(value) && !isCode(value));
    const [least, most] = [
      rest.reduce((a, b) => Math.min(a, b), Infinity),
      rest.reduce((a, b) => Math.max(a, b), -Infinity),
    ];
    const code =
      rest.length >= 5
        ? values.find((value) => isCode(value) && Math.max(least - value, value - most) > most - least)
        : undefined;
    return code === undefined
      ? []
      : `The column ${quoted(name)} has the value ${code}, far from the others, and it was used as a number. If it means unknown, list it under the dataset's \`missing\`.`;
  });
}

/** Detects one long decimal on many rows: a sign that it was copied, as a language's value is to its countries. */
export function repeats(values: readonly number[]): boolean {
  const precise = values.filter(
    (value) => Number(value.toPrecision(6)) !== value && Number((value * 5040).toPrecision(9)) % 1 !== 0,
  );
  return precise.length - new Set(precise).size > values.length / 5;
}

/** A file's own column may be called `provider` by chance, so the split must not pass unnoticed. */
export function splitWarning({ source }: Table, slices: number): string[] {
  return slices > 1 && hasTableEnding(source)
    ? [
        `${source} has a column "provider", so each provider's rows were analysed apart. To pool them, rename that column.`,
      ]
    : [];
}
