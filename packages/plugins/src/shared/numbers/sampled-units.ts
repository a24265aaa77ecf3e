import type { Dataset } from "evenhand/plugin";
import { findBlocks } from "evenhand/stats";
import { readClusters, readPairs } from "../images/clusters.js";

/** What a model's errors are clustered by. */
export interface SampledUnits {
  /** Each row's pair or cluster. Null if the rows are independent. */
  clusters: Int32Array | null;
  /** Each row's cluster, where `clusters` holds pairs that they cut across. */
  crossing: Int32Array | null;
  unit: "cluster" | "pair";
}

/** @param cells Each row's group. A group's only cluster is no sample, and is not allowed for. */
export function readSampledUnits(dataset: Dataset, cells: ArrayLike<number>): SampledUnits {
  const [clusters, pairs] = [readClusters(dataset), readPairs(dataset)];
  const found = pairs && findBlocks({ cells, clusters, pairs });
  return found?.blocks === pairs && pairs
    ? { clusters: pairs, crossing: found.crossing && clusters, unit: "pair" }
    : { clusters, crossing: null, unit: "cluster" };
}
