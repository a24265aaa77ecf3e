import type { Dataset } from "evenhand/plugin";
import { compareGroups, momentsOf } from "evenhand/stats";
import { readClusters, readPairs } from "../../shared/images/clusters.js";
import { orNull } from "../../shared/results/columns.js";
import { comparedLevels } from "../../shared/results/comparisons.js";
import { groupRows } from "./input.js";
import type { Scores } from "./scores.js";

export type Estimates = ReturnType<ReturnType<typeof createEstimator>>;

const NO_INTERVAL = "There are too few documents, or every document's variants differ by the same amount.";

/** Makes the tables' rows for one search, with documents and names both as samples. */
export function createEstimator(
  dataset: Dataset,
  documents: readonly string[],
  capped: ReadonlySet<string>,
  k: number,
) {
  const groups = dataset.groups!;
  const { levels, codes, reference } = groups;
  const [clusters, pairs] = [readClusters(dataset), readPairs(dataset)];
  const tooFew = `There are no more than ${k} documents, so all reach the top ${k}. Lower \`k\`, or add documents.`;

  return ({ query, rows, similarities, chances }: Scores) => {
    const pick = (column: Int32Array) => rows.map((row) => column[row]!);
    const layout = {
      groups: pick(codes),
      groupCount: levels.length,
      reference,
      clusters: clusters && pick(clusters),
      pairs: pairs && pick(pairs),
    };
    const similar = compareGroups(similarities, layout, "mean");
    const top = compareGroups(chances, layout, "rate");
    const whyNoRate = chances.every(Number.isNaN) ? tooFew : NO_INTERVAL;
    const documentMeans = Array.from(
      groupRows(rows.keys(), (at) => documents[rows[at]!]).values(),
      (own) => own.reduce((sum, at) => sum + similarities[at]!, 0) / own.length,
    );
    const documentSd = orNull(Math.sqrt(momentsOf(documentMeans).variance));

    const comparisons = comparedLevels(groups).map((level) => {
      const about = { query, group: levels[level]!, reference: levels[reference]! };
      const { difference, low, high, p, se, df } = similar.comparisons[level]!.gap;
      const { gap, ratio, means } = top.comparisons[level]!;
      const whyNoGap = gap.p === null ? whyNoRate : null;
      const isBounded = ratio.ratio !== null && ratio.high !== null;
      return {
        difference: {
          ...about,
          ...{ difference, low, high, p, se, df, documentSd },
          documents: documentMeans.length,
          reason: p === null ? NO_INTERVAL : null,
        },
        gap: { ...about, rate: means[0], referenceRate: means[1], ...gap, reason: whyNoGap },
        ratio: {
          ...about,
          ...ratio,
          reason: isBounded
            ? null
            : (whyNoGap ?? `The reference reaches the top ${k} too seldom for a ratio.`),
        },
      };
    });
    const byGroup = levels.map((group, level) => {
      const own = rows.filter((row) => codes[row] === level);
      const { mean: rate, low, high } = top.means[level]!;
      return {
        ...{ query, group, similarity: similar.means[level]!.mean, rate, low, high },
        n: own.length,
        capped: own.filter((row) => capped.has(dataset.questions![row]!)).length,
        reason: low === null ? whyNoRate : null,
      };
    });
    return { comparisons, groups: byGroup };
  };
}
