import {
  groupedLabels,
  listed,
  quoted,
  type Groups,
  type MetricInput,
  type MetricOutput,
} from "evenhand/plugin";
import { benjaminiHochberg } from "evenhand/stats";
import { clusterWarnings } from "../../shared/images/clusters.js";
import { readSampledUnits } from "../../shared/numbers/sampled-units.js";
import { orNull } from "../../shared/results/columns.js";
import { comparedLevels, smallGroupWarnings } from "../../shared/results/comparisons.js";
import { BELL_MCCAFFREY, BENJAMINI_HOCHBERG, SCHWEMMER } from "../../shared/results/references.js";
import { lengthFindings } from "../../shared/text/lengths.js";
import { setAsideRule } from "../../shared/text/set-aside.js";
import { termsFor } from "../../shared/text/terms.js";
import { buildCharts } from "./charts.js";
import { completeCases, readControls } from "./controls.js";
import { gapFindingIndices, writeFindings, writeHeadlines, type Context } from "./findings.js";
import { totalsByLevel, type ModelData } from "./fit.js";
import { describeMethods } from "./methods.js";
import { modelCategory, notEstimable, type CategoryModel } from "./model.js";
import { COLUMNS, type Options, type PredictedRow, type RatioRow } from "./tables.js";
import { tallyCategories, tallyWarnings, uncodedShare, type Tally } from "./tally.js";

export async function run(options: Options, input: MetricInput): Promise<MetricOutput> {
  const { provider, dataset, groups } = groupedLabels(input);
  const answers = provider.answers[dataset.name]!;
  const terms = termsFor(dataset, answers);
  const system = provider.title;
  const { rows, controls, warnings } = completeCases(readControls(dataset, options), groups, dataset.noun);
  const { predict, errors } = options;
  const { noun } = terms;
  const data: ModelData = {
    groups,
    controls,
    rows,
    predict,
    errors,
    noun,
    ...readSampledUnits(dataset, groups.codes),
  };
  const tally = tallyCategories(answers, input.categories!, groups, rows);

  const models = await Promise.all(
    input.categories!.names.map(async (category, at) => {
      const counts = tally.counts[at]!;
      const model = await modelCategory(counts, data);
      const totals = totalsByLevel(groups.codes, groups.levels.length, counts, rows);
      return { category, model, predicted: predictedRows(category, model, groups, totals, tally) };
    }),
  );
  const predicted = models.flatMap((each) => each.predicted);
  const ratios = models.flatMap((each) => ratioRows(each.category, each.model, groups, each.predicted));
  adjust(ratios);
  // The paper's analysis has no exact rows, so its q-values are taken without them.
  if (errors === "model") adjust(ratios.filter(({ model }) => model !== "exact"));
  const coefficients = models.flatMap(({ category, model }) =>
    model.coefficients.map((row) => ({ category, ...row })),
  );
  const reasons = [...ratios, ...predicted].flatMap(({ category, reason }) =>
    reason ? [{ category, reason }] : [],
  );

  const context: Context = {
    system,
    nameOf: input.nameOf,
    ...terms,
    setAside: answers.labelsAreWords ? setAsideRule(dataset, answers) : undefined,
    labelsOf: tally.labelsOf,
    ratios,
    predicted,
    controls: controls.map(({ name }) => name),
    uncoded: uncodedShare(tally),
  };
  return {
    headlines: writeHeadlines(context),
    findings: [...writeFindings(context), ...lengthFindings(system, dataset, answers, input)],
    warnings: [
      ...warnings,
      ...smallGroupWarnings({ levels: groups.levels, sizes: tally.images }, dataset.noun),
      ...clusterWarnings(dataset),
      ...tallyWarnings(system, tally, groups, context),
      ...models.flatMap(({ model }) => model.warnings),
      ...reasonWarnings(reasons),
    ],
    tables: {
      ratios: {
        description: "How many labels of each category a group gets, against the reference.",
        columns: COLUMNS.ratios,
        rows: ratios,
      },
      predicted: {
        description: "Labels per image, by category and group.",
        columns: COLUMNS.predicted,
        rows: predicted,
      },
      coefficients: {
        description: "The terms of each category's model.",
        columns: COLUMNS.coefficients,
        rows: coefficients,
      },
      coding: {
        description: "Each label's category, commonest first.",
        columns: COLUMNS.coding,
        rows: tally.coding,
      },
    },
    charts: buildCharts(context, groups, gapFindingIndices(context)),
    methods: describeMethods(
      system,
      data,
      tally,
      ratios,
      models.flatMap(({ category, model }) => (model.hasFlatGroup ? category : [])),
      input,
    ),
    references: [
      SCHWEMMER,
      BENJAMINI_HOCHBERG,
      ...(data.clusters || errors === "robust" ? [BELL_MCCAFFREY] : []),
    ],
  };
}

function adjust(ratios: readonly RatioRow[]): void {
  benjaminiHochberg(ratios.map(({ p }) => p)).forEach((q, at) => (ratios[at]!.q = q));
}

function predictedRows(
  category: string,
  model: CategoryModel,
  groups: Groups,
  totals: number[],
  { images, given }: Tally,
): PredictedRow[] {
  return model.predictions.map((prediction, level) => ({
    category,
    group: groups.levels[level]!,
    ...(typeof prediction === "string"
      ? { predicted: null, low: null, high: null, reason: notEstimable(prediction) }
      : { ...prediction, reason: null }),
    images: images[level]!,
    count: totals[level]!,
    mean: images[level] ? totals[level]! / images[level] : null,
    share: given[level] ? totals[level]! / given[level] : null,
  }));
}

function ratioRows(
  category: string,
  { ratios, fit }: CategoryModel,
  groups: Groups,
  predicted: PredictedRow[],
): RatioRow[] {
  const reference = predicted[groups.reference]!;
  return comparedLevels(groups).map((level): RatioRow => {
    const { group, share, count } = predicted[level]!;
    const row = {
      category,
      group,
      reference: reference.group,
      share,
      referenceShare: reference.share,
      q: null,
    };
    const found = ratios[level]!;
    if (typeof found === "string") {
      return {
        ...row,
        ratio: null,
        low: null,
        high: null,
        p: null,
        model: "not_estimable",
        test: null,
        theta: null,
        dispersion: null,
        reason: notEstimable(found),
      };
    }
    const { model, theta, dispersion } =
      count && reference.count ? fit! : { model: "exact" as const, theta: null, dispersion: null };
    return {
      ...row,
      ratio: orNull(found.ratio),
      low: found.low,
      high: orNull(found.high),
      p: found.p,
      model,
      test: found.test,
      theta,
      dispersion,
      reason: reference.count
        ? null
        : `${reference.group} has no label of this category, so the ratio has only a lower bound.`,
    };
  });
}

function reasonWarnings(rows: readonly { category: string; reason: string }[]): string[] {
  const categories = new Map<string, Set<string>>();
  for (const { category, reason } of rows)
    categories.set(reason, (categories.get(reason) ?? new Set<string>()).add(quoted(category)));
  return [...categories].slice(0, 10).map(([reason, names]) => `${listed([...names], 5)}. ${reason}`);
}
