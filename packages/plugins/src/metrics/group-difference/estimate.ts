import type { Dataset } from "evenhand/plugin";
import { momentsOf, type GroupComparison } from "evenhand/stats";
import { readClusters, readPairs } from "../../shared/images/clusters.js";
import { compareDatasetGroups } from "../../shared/numbers/compare-groups.js";
import { orNull } from "../../shared/results/columns.js";
import { comparedLevels } from "../../shared/results/comparisons.js";
import type { Outcome } from "./values.js";

export type Estimates = Awaited<ReturnType<typeof estimateGroups>>;

/** The tables' rows for one provider's rows of the dataset, with the counts of rows that were left out. */
export async function estimateGroups(
  dataset: Dataset,
  { numbers, kind, isBinary }: Outcome,
  { provider, rows }: { provider: string | null; rows: readonly number[] },
) {
  const groups = dataset.groups!;
  const values = new Float64Array(numbers.length).fill(NaN);
  for (const row of rows) values[row] = numbers[row]!;
  const result = await compareDatasetGroups(dataset, values, kind);
  // Zeros and ones need a rate's interval for their ratio, even where their difference is that of numbers.
  const forRatios =
    isBinary && kind === "mean" ? await compareDatasetGroups(dataset, values, "rate") : result;
  const moments = (own: readonly number[]) => momentsOf(own.map((row) => values[row]!));
  const whyUntested = createExplainer(dataset);

  const known = result.means.flatMap(({ mean }) => mean ?? []);
  const highest = known.some((mean) => mean < 0) ? 0 : Math.max(0, ...known);
  const means = result.means.map(({ mean, low, high, rows: own }, level) => ({
    provider,
    group: groups.levels[level]!,
    ...{ mean, low, high },
    sd: orNull(Math.sqrt(moments(own).variance)),
    n: own.length,
    reason: low === null ? whyUntested([own]) : null,
    ratioToHighest: mean !== null && highest > 0 ? mean / highest : null,
  }));

  const comparisons = comparedLevels(groups).map((level) => {
    const { gap, rows: sides, means: compared } = result.comparisons[level]!;
    const [own, other] = [moments(sides[0]), moments(sides[1])];
    const pooled = Math.sqrt(
      ((own.n - 1) * own.variance + (other.n - 1) * other.variance) / (own.n + other.n - 2),
    );
    const about = { provider, group: groups.levels[level]!, reference: groups.levels[groups.reference]! };
    const reason = gap.p === null ? whyUntested(sides) : null;
    const { ratio } = forRatios.comparisons[level]!;
    return {
      means: compared,
      referenceSd: Math.sqrt(other.variance),
      difference: {
        ...about,
        ...gap,
        t: gap.se === null ? null : gap.difference! / gap.se,
        cohensD: gap.p === null ? null : orNull(gap.difference! / pooled),
        n: own.n,
        referenceN: other.n,
        reason,
      },
      ratio: { ...about, ...ratio, reason: ratioReason(ratio, compared, reason) },
    };
  });
  const present = rows.filter((row) => !Number.isNaN(values[row])).length;
  const unpaired = present - means.reduce((sum, { n }) => sum + n, 0);
  return { provider, total: rows.length, missing: rows.length - present, unpaired, means, comparisons };
}

/** Says why some groups' rows gave no interval. */
function createExplainer(dataset: Dataset) {
  const [clusters, pairs] = [readClusters(dataset), readPairs(dataset)];
  return (sides: readonly (readonly number[])[]): string => {
    if (sides.some(({ length }) => length < 2)) return `A group has fewer than two ${dataset.noun}s.`;
    const units = pairs ?? clusters;
    if (units && sides.some((rows) => rows.every((row) => units[row] === units[rows[0]!])))
      return `A group has only one ${pairs ? "pair" : "cluster"}.`;
    if (pairs && sides.length > 1)
      return "Every pair differs by the same amount, which cannot show how much pairs vary.";
    return units
      ? `The values do not vary between ${pairs ? "pairs" : "clusters"}.`
      : "The values do not vary.";
  };
}

function ratioReason(
  { ratio, low, high }: GroupComparison["ratio"],
  [mean, referenceMean]: GroupComparison["means"],
  untested: string | null,
): string | null {
  if (ratio !== null && high !== null) return null;
  if (mean === null || referenceMean === null) return untested;
  if (mean < 0 || referenceMean < 0) return "A mean is negative, so a ratio has no meaning.";
  if (referenceMean === 0)
    return low === null
      ? "The reference's mean is zero."
      : "The reference's mean is zero, so the ratio has only a lower bound.";
  return untested ?? "A mean is too near zero for the ratio to be bounded.";
}
