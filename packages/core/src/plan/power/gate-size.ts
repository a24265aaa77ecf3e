import { toList } from "../../base/values.js";
import type { GateConfig } from "../../config/types.js";
import type { Dataset } from "../../contract/metric.js";
import { isSameValue } from "../gates.js";
import { BASE_RATE, chanceWithin, solveForPower } from "./chance.js";
import { AS_PLANNED, type Growth } from "./design.js";
import { findGapColumn, type PlannedOutcome } from "./outcomes.js";
import type { DesignSize, GateSize } from "./types.js";

/** A design that must grow more than this many times is out of reach. */
const MOST_GROWTH = 1e5;

type Figures = Omit<GateSize, "gate" | "metric">;

/** Whether a gate's `where` lets through any of these values of a column. */
const admits = ({ where = {} }: GateConfig, column: string, values: readonly string[]) =>
  !Object.hasOwn(where, column) ||
  toList(where[column]).some((wanted) => values.some((value) => isSameValue(value, wanted)));

const countUnits = (factor: Dataset["pairs"]) => new Set(factor?.codes.filter((code) => code >= 0)).size;

/** One row's standard deviation, on the gate's scale: for a ratio, that of logarithms. */
function assumeSpread({ kind, known }: PlannedOutcome, relative: boolean): NonNullable<GateSize["spread"]> {
  const moments = kind === "rate" ? { mean: BASE_RATE, variance: BASE_RATE * (1 - BASE_RATE) } : known;
  const spread = moments ? Math.sqrt(moments.variance) / (relative ? Math.abs(moments.mean) : 1) : NaN;
  return spread > 0 && spread < Infinity
    ? { assumed: spread, from: "data", relative }
    : { assumed: 1, from: "default", relative };
}

function scaleDesign({ dataset, comparisons }: PlannedOutcome, growth: Growth): DesignSize {
  const { table, pairs, clusters } = dataset;
  const scale = (count: number, times: number) => Math.ceil(count * times - 1e-9);
  const hasNames = comparisons.some(({ layout }) => layout === "crossed");
  const hasClusters = comparisons.some((each) => each.hasClusters);
  const size = {
    pairs: pairs ? scale(countUnits(pairs), growth.rows) : undefined,
    clusters: hasClusters ? scale(countUnits(clusters), growth.rows) : undefined,
    names: hasNames ? scale(countUnits(clusters), growth.names) : undefined,
  };
  // Rows come in whole pairs and names.
  const times =
    (size.pairs ? size.pairs / countUnits(pairs) : growth.rows) *
    (size.names ? size.names / countUnits(clusters) : 1);
  return { rows: scale(table.size, times), ...size };
}

/** How large a design must be for a gate to pass 80% of the time, if the groups do not differ. */
export function sizeGate(gate: GateConfig, all: readonly PlannedOutcome[]): Figures {
  const column = all[0] && findGapColumn(all[0].metric.definition.tables?.[gate.table] ?? []);
  const outcomes = all.filter(({ where = {} }) =>
    Object.entries(where).every(([name, values]) => admits(gate, name, toList(values))),
  );
  const [first] = outcomes;
  if (!column || !first) return { reason: "It is not on a gap between groups that can be planned for." };
  if (outcomes.some(({ rows }) => rows === null))
    return { reason: "The rows that it rests on depend on the answers." };
  const isRatio = column.name === "ratio";
  const [least, most] = gate.within.map((bound) => (isRatio ? Math.log(Math.max(0, bound)) : bound));
  if (!(least! < 0 && most! > 0))
    return {
      reason: `It cannot pass if there is no gap, since ${isRatio ? 1 : 0} is not inside its bounds.`,
    };

  const { levels } = first.dataset.groups!;
  const judged = outcomes.flatMap((outcome) => {
    const { assumed } = assumeSpread(outcome, isRatio);
    return outcome.comparisons
      .filter(({ level }) => admits(gate, "group", [levels[level]!]))
      .map((comparison) => ({ ...comparison, bounds: [least! / assumed, most! / assumed] as const }));
  });
  if (judged.length === 0) return { reason: "It matches no group but the reference." };
  // Every row must pass, such as one for each label that `where` lists.
  const rowsEach = Object.entries(gate.where ?? {})
    .filter(([name]) => name !== "group" && name !== "reference" && !first.where?.[name])
    .reduce((count, [, values]) => count * toList(values).length, 1);
  const chanceAt = (growth: Growth) =>
    judged.reduce((all, { precision, bounds }) => all * chanceWithin(precision(growth), bounds), 1) **
    rowsEach;
  const solve = (growthAt: (times: number) => Growth) => {
    const times = solveForPower((times) => chanceAt(growthAt(times)), 1 / MOST_GROWTH, MOST_GROWTH);
    return times === null ? null : scaleDesign(first, growthAt(times));
  };
  const withNames = () => {
    const ways = [solve((names) => ({ rows: 1, names })), solve((times) => ({ rows: times, names: times }))];
    const planned = scaleDesign(first, AS_PLANNED);
    const [alone, both] = ways;
    // Names alone can come near a limit that the pairs set, and then cost far more than growing both.
    return alone && (!both || alone.rows <= Math.max(planned.rows, both.rows)) ? alone : both;
  };
  return {
    noun: first.dataset.noun,
    chance: chanceAt(AS_PLANNED),
    planned: scaleDesign(first, AS_PLANNED),
    needed: solve((rows) => ({ rows, names: 1 })),
    neededWithNames: judged.some(({ layout }) => layout === "crossed") ? withNames() : undefined,
    spread: first.kind === "number" ? assumeSpread(first, isRatio) : undefined,
  };
}
