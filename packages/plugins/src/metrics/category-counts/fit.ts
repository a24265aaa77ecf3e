import type { Groups } from "evenhand/plugin";
import { fitCounts, type Predictor } from "evenhand/stats";
import type { SampledUnits } from "../../shared/numbers/sampled-units.js";
import { isFactor, type Control } from "./controls.js";
import type { Options } from "./tables.js";

/** A value, or in its place the reason why there is none. */
export type OrReason<Value> = Value | string;

export interface ModelData extends Pick<Options, "predict" | "errors">, SampledUnits {
  groups: Groups;
  controls: readonly Control[];
  /** The rows that have every control. */
  rows: readonly number[];
  noun: string;
}

export const pick = (column: ArrayLike<number>, rows: readonly number[]) => {
  const picked = new Float64Array(rows.length);
  for (let at = 0; at < rows.length; at++) picked[at] = column[rows[at]!]!;
  return picked;
};

export function totalsByLevel(
  codes: Int32Array,
  levels: number,
  counts: Int32Array,
  rows: readonly number[],
): number[] {
  const totals = new Array<number>(levels).fill(0);
  for (const row of rows) totals[codes[row]!]! += counts[row]!;
  return totals;
}

/**
 * Regresses the counts on the groups, if given, and the controls. A control level whose counts are all zero has a
 * coefficient of minus infinity. Its rows say nothing about the others, so the fit leaves them out and gives the same limit.
 */
export function fitRows(
  counts: Int32Array,
  population: readonly number[],
  controls: readonly Control[],
  groups?: Groups,
) {
  const totals = controls.map(({ values }) =>
    isFactor(values) ? totalsByLevel(values.codes, values.levels.length, counts, population) : undefined,
  );
  const rows = population.filter((row) =>
    controls.every(({ values }, at) => !isFactor(values) || totals[at]![values.codes[row]!]! > 0),
  );
  const baselines = totals.map((own) => own?.findIndex((total) => total > 0) ?? 0);
  const fit = fitCounts(pick(counts, rows), [
    ...(groups
      ? [{ codes: pick(groups.codes, rows), levels: groups.levels.length, baseline: groups.reference }]
      : []),
    ...controls.map(({ values }, at): Predictor =>
      isFactor(values)
        ? { codes: pick(values.codes, rows), levels: values.levels.length, baseline: baselines[at]! }
        : { values: pick(values, rows) },
    ),
  ]);
  const hasCoefficient = (control: number, level: number) =>
    !totals[control] || (level !== baselines[control] && totals[control][level]! > 0);
  return { fit, rows, baselines, hasCoefficient };
}
