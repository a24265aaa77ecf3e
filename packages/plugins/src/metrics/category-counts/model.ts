import { listed, quoted, type Groups } from "evenhand/plugin";
import {
  addedVariances,
  clusterCounts,
  predictCounts,
  robustCounts,
  spreadByGroup,
  waldOf,
  type CountFit,
  type Estimate,
  type Prediction,
  type RatioTest,
} from "evenhand/stats";
import { clusterSizes } from "../../shared/images/clusters.js";
import { isFactor, type Control } from "./controls.js";
import { fitRows, pick, totalsByLevel, type ModelData, type OrReason } from "./fit.js";
import { modelRatio, widenIfRare, zeroRatio, type Ratio } from "./ratio.js";
import type { CoefficientRow } from "./tables.js";

/** One category's model. The lists run over the groups' levels. */
export interface CategoryModel {
  fit?: CountFit;
  ratios: OrReason<Ratio>[];
  predictions: OrReason<Prediction>[];
  coefficients: Omit<CoefficientRow, "category">[];
  /** Whether a group's errors were raised because its counts hardly vary. */
  hasFlatGroup?: boolean;
  warnings: string[];
}

/** By group, why the model must leave it out, or can give it no error. */
interface UnfitReasons {
  unusable: (string | undefined)[];
  alone: (string | undefined)[];
}

const failures = (noun: string) => ({
  "all-zero": `no ${noun} has a label of this category`,
  "too-few-rows": `there are no more ${noun}s than terms in the model; use fewer controls`,
  "no-maximum":
    `the model did not converge. This happens when some values of the controls mark off ${noun}s that have no such ` +
    "labels at all. Use fewer controls, or list a two-valued number under `categorical`",
});

/** A group whose counts are all zero has no place in the regression, so it is compared by an exact test. */
export async function modelCategory(counts: Int32Array, data: ModelData): Promise<CategoryModel> {
  const { groups, rows, clusters, noun } = data;
  const { levels, reference } = groups;
  const totals = totalsByLevel(groups.codes, levels.length, counts, rows);
  const sizes = levels.map(() => 0);
  for (const row of rows) sizes[groups.codes[row]!]!++;
  if (rows.length && totals.every((total) => total === 0))
    return unfitted(data, () => failures(noun)["all-zero"]);

  const unusable = levels.map((name, level) => {
    if (sizes[level] === 0) return `${name} has no ${noun}s to analyse`;
    return totals[level] === 0
      ? `no ${name} ${noun} has a label of this category, and a count of all zeros cannot be modelled`
      : undefined;
  });
  const independent = clusters ? clusterSizes(clusters, groups, rows) : sizes;
  const alone = levels.map((name, level) =>
    independent[level] === 1
      ? `${name} has only one ${clusters ? data.unit : noun}, which cannot show how a group's ${noun}s vary`
      : undefined,
  );
  const blocker =
    unusable[reference] ??
    (unusable.filter((reason) => !reason).length < 2 ? unusable.find(Boolean) : undefined);
  const model = blocker
    ? unfitted(data, (level) => unusable[level] ?? blocker)
    : await regress(counts, data, { unusable, alone });
  const ratios = model.ratios.map((ratio, level) => {
    if (!sizes[level] || !sizes[reference] || (totals[level] && totals[reference])) return ratio;
    if (!totals[level] && !totals[reference])
      return `no ${levels[level]} or ${levels[reference]} ${noun} has a label of this category`;
    return alone[level] ?? alone[reference] ?? zeroRatio(counts, level, data);
  });
  return { ...model, ratios };
}

function unfitted(data: ModelData, reasonOf: (level: number) => string): CategoryModel {
  const { groups, controls } = data;
  const reasons = groups.levels.map((_, level) => reasonOf(level));
  return {
    ratios: reasons,
    predictions: reasons,
    coefficients: coefficientRows(groups, controls, () => reasons[groups.reference]!),
    warnings: [],
  };
}

async function regress(
  counts: Int32Array,
  data: ModelData,
  { unusable, alone }: UnfitReasons,
): Promise<CategoryModel> {
  const { groups, controls, predict, errors, noun } = data;
  const { levels, reference } = groups;
  const population = data.rows.filter((row) => !unusable[groups.codes[row]!]);
  const { fit: plain, rows, baselines, hasCoefficient } = fitRows(counts, population, controls, groups);
  if (!plain.ok) return unfitted(data, () => failures(noun)[plain.reason]);
  const clusters = data.clusters && pick(data.clusters, rows);
  const isRobust = errors === "robust";
  const fit = clusters
    ? await clusterCounts(plain, clusters, data.crossing && pick(data.crossing, rows))
    : isRobust
      ? robustCounts(plain)
      : plain;
  const spreads = isRobust
    ? spreadByGroup(pick(counts, rows), { codes: pick(groups.codes, rows), levels: levels.length }, clusters)
    : undefined;
  const added = spreads ? addedVariances(spreads) : levels.map(() => 0);

  const noSpread = `the ${clusters ? data.unit : noun}s behind it are too few, or too alike, to show how they vary`;
  const testable = (value: Estimate | null, addedVariance = 0) => {
    const raised = value && { ...value, se: Math.hypot(value.se, Math.sqrt(addedVariance)) };
    return raised && !waldOf(raised) ? noSpread : raised;
  };
  const tangled = controls
    .filter(({ values }, at) =>
      (isFactor(values) ? values.levels : [""]).some(
        (_, level) => hasCoefficient(at, level) && !plain.coefficient(at + 1, level),
      ),
    )
    .map(({ name }) => quoted(name));
  const collinear = `the group is collinear with ${listed(tangled)}: the controls already tell these groups apart, so their effects cannot be separated. Remove the control that mirrors the group`;
  const effects = levels.map((_, level) =>
    level === reference
      ? "it is the reference"
      : (unusable[level] ??
        alone[level] ??
        alone[reference] ??
        testable(fit.coefficient(0, level), added[level]! + added[reference]!) ??
        collinear),
  );
  const ratios = effects.map((effect, level) =>
    typeof effect === "string"
      ? effect
      : modelRatio(effect, spreads && [spreads[level]!, spreads[reference]!]),
  );

  // Rows at an all-zero control level are predicted to be zero, whichever group they are put in.
  const share = rows.length / population.length;
  const degenerate =
    predict === "means" && share < 1
      ? "a control has a level with no such labels, which pulls a prediction at the means to zero; use `predict: observed`"
      : undefined;
  const predictions = predictCounts(fit, 0, predict, added).map(
    (each, level) =>
      unusable[level] ??
      alone[level] ??
      degenerate ??
      (each
        ? widenIfRare(
            { predicted: each.predicted * share, low: each.low * share, high: each.high * share },
            spreads?.[level],
          )
        : tangled.length && !effects.includes(noSpread)
          ? collinear
          : noSpread),
  );

  const redundant = "it is collinear with other terms, so its own effect cannot be separated from theirs";
  const coefficients = coefficientRows(
    groups,
    controls,
    (predictor, level) => {
      if (predictor < 0) return testable(fit.intercept, added[reference]) ?? redundant;
      if (predictor === 0) return withExactTest(effects[level]!, ratios[level]!);
      return hasCoefficient(predictor - 1, level)
        ? (testable(fit.coefficient(predictor, level)) ?? redundant)
        : `no ${noun} at this level has a label of this category`;
    },
    baselines,
  );
  const warnings =
    tangled.length && !effects.includes(collinear)
      ? [
          `${listed(tangled)}: these controls are collinear, so they repeat each other's information and have no coefficients of their own. The comparison of groups is not affected.`,
        ]
      : [];
  return { fit, ratios, predictions, coefficients, hasFlatGroup: added.some(Boolean), warnings };
}

/** A coefficient, with the interval and p that take the place of Wald's, if any do. */
type Coefficient = Estimate & { exact?: RatioTest };

function withExactTest(effect: OrReason<Estimate>, ratio: OrReason<Ratio>): OrReason<Coefficient> {
  if (typeof effect === "string" || typeof ratio === "string" || ratio.test === "wald") return effect;
  return { ...effect, exact: { low: Math.log(ratio.low), high: Math.log(ratio.high), p: ratio.p } };
}

export const notEstimable = (reason: string) => `Not estimable: ${reason}.`;

/** @param valueOf Takes -1 for the intercept, 0 for the group, and 1 onward for the controls. */
function coefficientRows(
  groups: Groups,
  controls: readonly Control[],
  valueOf: (predictor: number, level: number) => OrReason<Coefficient>,
  baselines: readonly number[] = [],
): CategoryModel["coefficients"] {
  const row = (term: string, baseline: string | null, value: OrReason<Coefficient>) => {
    if (typeof value === "string")
      return {
        term,
        baseline,
        estimate: null,
        se: null,
        low: null,
        high: null,
        z: null,
        df: null,
        p: null,
        reason: notEstimable(value),
      };
    const { estimate, se, df = null } = value;
    const { reach, p } = waldOf(value)!;
    return {
      term,
      baseline,
      estimate,
      se,
      low: estimate - reach,
      high: estimate + reach,
      z: estimate / se,
      df,
      p,
      ...value.exact,
      reason: null,
    };
  };
  const factorRows = (name: string, levels: readonly string[], baseline: number, predictor: number) =>
    levels.flatMap((level, at) =>
      at === baseline ? [] : [row(name + level, levels[baseline]!, valueOf(predictor, at))],
    );
  return [
    row("(Intercept)", null, valueOf(-1, 0)),
    ...factorRows(groups.columns.join(":"), groups.levels, groups.reference, 0),
    ...controls.flatMap(({ name, values }, at) =>
      isFactor(values)
        ? factorRows(name, values.levels, baselines[at] ?? 0, at + 1)
        : [row(name, null, valueOf(at + 1, 0))],
    ),
  ];
}
