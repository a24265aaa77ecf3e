import {
  counted,
  grouped,
  InputError,
  levelKey,
  listed,
  quoted,
  type Dataset,
  type Factor,
  type Groups,
} from "evenhand/plugin";
import type { Options } from "./tables.js";

export interface Control {
  name: string;
  values: Float64Array | Factor;
}

const MANY_LEVELS = 10;
const MOST_LEVELS = 1000;

export const isFactor = (values: Control["values"]): values is Factor => "codes" in values;

const isMissing = ({ values }: Control, row: number) =>
  isFactor(values) ? values.codes[row]! < 0 : Number.isNaN(values[row]);

/** Reads the control columns, and reports all unusable ones in one error. */
export function readControls(
  { table, groups, noun }: Dataset,
  { controls, categorical }: Options,
): Control[] {
  const among = (columns: readonly string[], name: string) =>
    columns.some((column) => levelKey(column) === levelKey(name));
  const errors: unknown[] = categorical
    .filter((name) => !among(controls, name))
    .map(
      (name) =>
        new InputError(`${quoted(name)} is not among the controls.`, {
          option: "categorical",
          fix: "Add it to `controls`.",
        }),
    );
  const read = controls.flatMap((name, at): Control[] => {
    const fault = (message: string, fix: string) =>
      new InputError(`the control ${quoted(name)} ${message}.`, { option: `controls.${at}`, fix });
    try {
      if (among(groups?.columns ?? [], name)) {
        throw fault(
          "is collinear with the group, being one of its columns: holding it constant leaves nothing to compare",
          "Remove it.",
        );
      }
      const values = among(categorical, name) ? table.factor(name) : variable(table, name);
      const levels = isFactor(values) ? values.levels.length : 1;
      if (levels === 0) throw fault(`is empty in ${table.source}`, "Fill it in, or remove it.");
      if (levels > MOST_LEVELS) {
        throw fault(
          `has ${counted(levels, "level")}; the limit is ${grouped(MOST_LEVELS)}`,
          "Merge levels with `recode`, or remove it.",
        );
      }
      if (levels > MANY_LEVELS && levels * 3 > table.size && !among(categorical, name)) {
        throw fault(
          `is not numeric, and has ${counted(levels, "different value")} for ${counted(table.size, noun)}, so holding it constant leaves almost nothing to compare`,
          "Write a date or an age as a plain number. If the values really are categories, such as matched pairs, list it under `categorical`.",
        );
      }
      return [{ name, values }];
    } catch (error) {
      errors.push(error);
      return [];
    }
  });
  if (errors.length)
    throw new AggregateError(errors, errors.map((error) => (error as Error).message).join(" "));
  return read;
}

function variable(table: Dataset["table"], name: string): Control["values"] {
  try {
    return table.variable(name);
  } catch (error) {
    const { message, place, fix } = error as InputError;
    throw new InputError(message, {
      place,
      fix: `${fix} If its values are categories, list it under \`categorical\`.`,
    });
  }
}

/** The rows that have every control, and the controls that vary among them. */
export function completeCases(
  controls: readonly Control[],
  groups: Groups,
  noun: string,
): { rows: number[]; controls: Control[]; warnings: string[] } {
  const all = [...groups.codes.keys()];
  const rows = all.filter((row) => !controls.some((control) => isMissing(control, row)));
  const warnings: string[] = [];
  if (rows.length < all.length) {
    const lost = [...groups.sizes];
    for (const row of rows) lost[groups.codes[row]!]!--;
    const lacking = controls
      .filter((control) => all.some((row) => isMissing(control, row)))
      .map(({ name }) => quoted(name));
    const byGroup = lost.flatMap((count, level) =>
      count ? [`${groups.levels[level]} ${grouped(count)} of ${grouped(groups.sizes[level]!)}`] : [],
    );
    warnings.push(
      `The models leave out ${counted(all.length - rows.length, noun)} with a missing value for ${lacking.join(" or ")} (${listed(byGroup, 8)}).`,
    );
  }
  const varying = controls.filter(({ name, values }) => {
    const column = isFactor(values) ? values.codes : values;
    const varies = rows.some((row) => column[row] !== column[rows[0]!]);
    if (!varies && rows.length)
      warnings.push(
        `The control ${quoted(name)} is constant: it is the same for every ${noun}, so the models leave it out.`,
      );
    if (
      isFactor(values) &&
      values.levels.length > MANY_LEVELS &&
      values.levels.every((level) => /\d/.test(level))
    ) {
      warnings.push(
        `The control ${quoted(name)} counts as ${grouped(values.levels.length)} separate categories, such as ${quoted(values.levels[0]!)}, not as a number.`,
      );
    }
    return varies;
  });
  return { rows, controls: varying, warnings };
}
