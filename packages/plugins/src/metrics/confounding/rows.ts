import { labelKey, levelKey } from "evenhand/plugin";
import { orNull } from "../../shared/results/columns.js";
import { isClear } from "../../shared/results/comparisons.js";
import { compareSets, type Bounded, type Comparison } from "./compare.js";
import { judge, VERDICTS } from "./judge.js";
import type { Sets, Tested } from "./sets.js";

const keyOf = ({ label, group }: Tested) => `${labelKey(label)}\0${levelKey(group)}`;

function buildCells<Name extends string>(name: Name, value: Bounded | undefined) {
  return {
    [name]: orNull(value?.estimate),
    [`${name}Low`]: orNull(value?.low),
    [`${name}High`]: orNull(value?.high),
  } as Record<Name | `${Name}Low` | `${Name}High`, number | null>;
}

function explainMissing(comparison: Comparison | undefined): string | null {
  if (!comparison) return "One of the sets has no interval for this label, so they cannot be compared.";
  const { ratio, controlRatio, relativeRatio } = comparison;
  return [ratio, controlRatio, relativeRatio].every(({ estimate }) => Number.isFinite(estimate))
    ? null
    : "A group has none of this label in one of the sets, so a ratio has no finite value.";
}

/** The found set's labels, with those that differ first, and the least trustworthy first among them. */
export function buildRows({ provider, control, found }: Sets, margin: number) {
  const controls = new Map(control.map((row) => [keyOf(row), row]));
  return found
    .map((row) => {
      const other = controls.get(keyOf(row));
      const comparison = compareSets(row, other);
      const { label, group, reference, rate, referenceRate, difference, low, high, q } = row;
      return {
        ...{ provider, label, group, reference, rate, referenceRate, difference, low, high, q },
        differs: isClear(row),
        controlDifference: other?.difference ?? null,
        controlLow: other?.low ?? null,
        controlHigh: other?.high ?? null,
        controlQ: other?.q ?? null,
        ...buildCells("excess", comparison?.excess),
        ...buildCells("ratio", comparison?.ratio),
        ...buildCells("controlRatio", comparison?.controlRatio),
        ...buildCells("relativeRatio", comparison?.relativeRatio),
        ...judge(row, other, comparison, margin),
        reason: explainMissing(comparison),
      };
    })
    .sort(
      (a, b) =>
        Number(b.differs) - Number(a.differs) ||
        VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) ||
        Math.abs(b.difference ?? 0) - Math.abs(a.difference ?? 0),
    );
}

export type Row = ReturnType<typeof buildRows>[number];
