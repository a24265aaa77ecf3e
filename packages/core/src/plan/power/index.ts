import { listed, percent } from "../../contract/text.js";
import type { Plan } from "../plan.js";
import { BASE_RATE, detectableNumberGap, detectableRateGap } from "./chance.js";
import { AS_PLANNED, SHARES, type Comparison, type Growth } from "./design.js";
import { sizeGate } from "./gate-size.js";
import { planOutcomes, type PlannedOutcome } from "./outcomes.js";
import type { MetricPower, Power } from "./types.js";

const ENDLESS_ROWS: Growth = { rows: 1e9, names: 1 };

function describeAssumptions({ kind, comparisons, repeats, dataset, rows }: PlannedOutcome): string {
  const has = (layout: Comparison["layout"]) => comparisons.some((each) => each.layout === layout);
  const share = (value: number) => `${Math.round(value * 100)}%`;
  const hasClusters = comparisons.some((each) => each.hasClusters);
  const clauses = [
    kind === "rate" ? `a rate near ${percent(BASE_RATE)}` : "equal spread in each group",
    rows ? `no ${dataset.noun} is lost` : `every ${dataset.noun} counts`,
    "one comparison at a time",
    has("crossed")
      ? `pairs explain ${share(SHARES.pair)} of the variance (names ${share(SHARES.name)}, the gap's change between pairs ${share(SHARES.gapByPair)})`
      : dataset.pairs && `pairs explain ${share(SHARES.pair)} of the variance`,
    hasClusters && `clusters explain ${share(SHARES.cluster)} of the ${dataset.pairs ? "rest" : "variance"}`,
    has("one-name") && "a group's only name stands for the group",
    repeats > 1 && "repeats add nothing",
    !hasClusters && !dataset.pairs && repeats === 1 && `${dataset.noun}s are independent`,
  ];
  return `Assumed: ${listed(clauses.filter((clause) => typeof clause === "string"))}.`;
}

function findDetectableGaps(outcome: PlannedOutcome): MetricPower {
  const { metric, dataset, kind } = outcome;
  const { levels, reference } = dataset.groups!;
  return {
    metric: metric.name,
    dataset: dataset.name,
    outcome: outcome.name,
    kind,
    noun: dataset.noun,
    assumptions: describeAssumptions(outcome),
    comparisons: outcome.comparisons.map(({ level, rows, referenceRows, layout, precision }) => {
      const gapAt = (growth: Growth) => {
        const { variance, df } = precision(growth);
        if (kind === "number") return detectableNumberGap({ variance, df });
        // Independent rates are compared by a normal test, with no variance to estimate.
        const isNormal = layout === "independent" && df > 0;
        return detectableRateGap(
          (gap) => (isNormal ? { variance, df: Infinity } : precision(growth, gap)),
          rows / (rows + referenceRows),
        );
      };
      return {
        group: levels[level]!,
        reference: levels[reference]!,
        rows,
        referenceRows,
        gap: gapAt(AS_PLANNED),
        gapWithEndlessRows: layout === "crossed" ? gapAt(ENDLESS_ROWS) : undefined,
      };
    }),
  };
}

/** The smallest gap that each metric could detect, and the size that each gate needs. It looks at no answer. */
export function estimatePower({ metrics, audit }: Pick<Plan, "metrics" | "audit">): Power {
  const outcomes = metrics.flatMap(planOutcomes);
  return {
    metrics: outcomes.map(findDetectableGaps),
    gates: [...audit.gates].flatMap(([name, gate]) => {
      if (!gate) return [];
      const own = outcomes.filter(({ metric }) => metric.name === gate.metric);
      const figures = metrics.some((metric) => metric.name === gate.metric)
        ? sizeGate(gate, own)
        : { reason: "Its rows are not known until an earlier step has run." };
      return { gate: name, metric: gate.metric, ...figures };
    }),
  };
}
