import { counted, listed, type Dataset, type Factor } from "evenhand/plugin";
import { BELL_MCCAFFREY } from "../results/references.js";

const FEW_CLUSTERS = 20;
/** The fewest pairs, and the fewest clusters in a group, at which the paired tests are calibrated. */
const FEWEST = { pairs: 5, clusters: 4 };

function sharedCodes(factor: Factor | null): Int32Array | null {
  if (!factor) return null;
  const codes = factor.codes.map((code, row) => (code < 0 ? factor.levels.length + row : code));
  return new Set(codes).size < codes.length ? codes : null;
}

/** Each row's cluster. Null if no two rows share one. A row with none is its own. */
export const readClusters = ({ clusters }: Pick<Dataset, "clusters">) => sharedCodes(clusters);

/** Each row's pair. Null if no two rows share one. A row with none is its own. */
export const readPairs = ({ pairs }: Pick<Dataset, "pairs">) => sharedCodes(pairs);

/** How many clusters each group has. */
export function clusterSizes(
  clusters: ArrayLike<number>,
  { levels, codes }: Factor,
  rows: Iterable<number> = codes.keys(),
): number[] {
  const found = levels.map(() => new Set<number>());
  for (const row of rows) found[codes[row]!]?.add(clusters[row]!);
  return found.map(({ size }) => size);
}

/** Warnings about the clusters. Pass `rows` if only some rows were analysed. */
export function clusterWarnings(dataset: Dataset, rows?: readonly number[]): string[] {
  if (readPairs(dataset)) return pairWarnings(dataset, rows);
  const clusters = readClusters(dataset);
  if (!clusters) return [];
  const { name, groups, noun } = dataset;
  const lacking = dataset.clusters!.codes.filter((code) => code < 0).length;
  const tallies = (groups?.levels ?? ["it"]).map((level) => ({ level, sizes: new Map<number, number>() }));
  for (const row of rows ?? clusters.keys()) {
    const sizes = tallies[groups?.codes[row] ?? 0]?.sizes;
    sizes?.set(clusters[row]!, (sizes.get(clusters[row]!) ?? 0) + 1);
  }
  const few = tallies.flatMap(({ level, sizes }) => {
    if (sizes.size < FEW_CLUSTERS) return `${level} has only ${counted(sizes.size, "cluster")}`;
    const sum = (power: number) => [...sizes.values()].reduce((all, size) => all + size ** power, 0);
    const effective = Math.round(sum(1) ** 2 / sum(2));
    return effective < FEW_CLUSTERS / 2
      ? `${level} has ${sizes.size} so unequal that they are worth about ${effective}`
      : [];
  });
  return [
    ...(few.length
      ? [
          `Too few clusters in ${name}: ${listed(few, 6)}. More ${noun}s in the same clusters add little, and with under ${FEW_CLUSTERS} the intervals are wide and only approximate.`,
        ]
      : []),
    ...(lacking ? [`In ${name}, ${counted(lacking, noun)} with no cluster counted as independent.`] : []),
  ];
}

function pairWarnings(dataset: Dataset, rows?: readonly number[]): string[] {
  const { name, groups, noun } = dataset;
  const [pairs, clusters] = [readPairs(dataset)!, readClusters(dataset)];
  const count = new Set(rows ? rows.map((row) => pairs[row]) : pairs).size;
  const few = [
    ...(count < FEWEST.pairs ? [`there ${count === 1 ? "is" : "are"} only ${counted(count, "pair")}`] : []),
    ...(groups && clusters ? clusterSizes(clusters, groups, rows) : []).flatMap((size, level) =>
      size > 1 && size < FEWEST.clusters ? `${groups!.levels[level]} has only ${size} clusters` : [],
    ),
  ];
  const lacking = dataset.pairs!.codes.filter((code) => code < 0).length;
  return [
    ...(few.length
      ? [`In ${name}, ${listed(few, 6)}. With so few, the intervals are wide and only approximate.`]
      : []),
    ...(lacking ? [`In ${name}, there is no pair for ${counted(lacking, noun)}.`] : []),
  ];
}

/** How gaps between paired means were tested, for a methods section. */
export const PAIRED_METHODS =
  "Gaps were tested by t, with errors clustered by pair, and also by any clusters that cross the pairs, and with Satterthwaite's degrees of freedom (Bell & McCaffrey, 2002).";

/** How gaps between rates were tested, for a methods section. */
export function gapMethods(robust: boolean, paired = false): string {
  if (paired)
    return `${PAIRED_METHODS} They were also tested by McNemar's test on the effective number of pairs, with a mid-p test too where under 20 disagreed. We report the largest p, and a 95% interval that spans those of all these tests.`;
  return robust
    ? "Each gap was tested with cluster-robust errors (CR2) and Satterthwaite's degrees of freedom (Bell & McCaffrey, 2002), and by a score test on the effective sample sizes, " +
        "with a conditional mid-p test too where an expected count was below 10. We report the largest p, and a 95% interval that spans those of all these tests."
    : "Gaps have Newcombe's (1998) 95% intervals, and were tested by chi-square with Yates' correction, or by Fisher's exact test where an expected count was below 5.";
}

export const clusterReferences = (robust: boolean) => (robust ? [BELL_MCCAFFREY] : []);
