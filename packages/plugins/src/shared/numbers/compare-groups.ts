import type { Dataset, Groups } from "evenhand/plugin";
import { readClusters, readPairs } from "../images/clusters.js";

/**
 * Each group's mean or rate, with its gap and ratio to the reference's, allowing for the dataset's pairs and clusters.
 * @param values By row of the dataset. NaN leaves a row out, as for one that is not in a rate's denominator.
 */
export async function compareDatasetGroups(
  dataset: Dataset,
  values: ArrayLike<number>,
  kind: "mean" | "rate",
  { codes, levels, reference }: Groups = dataset.groups!,
) {
  const { compareGroups } = await import("evenhand/stats");
  const [clusters, pairs] = [readClusters(dataset), readPairs(dataset)];
  return compareGroups(
    values,
    { groups: codes, groupCount: levels.length, reference, clusters, pairs },
    kind,
  );
}
