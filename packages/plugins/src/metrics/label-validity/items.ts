import { labelKey, type Dataset, type LabelLists } from "evenhand/plugin";
import { krippendorffAlpha, Rates } from "evenhand/stats";
import { readClusters, readPairs } from "../../shared/images/clusters.js";
import { labelsOn } from "../../shared/images/labels.js";
import type { Rated } from "../../shared/ratings/rated.js";
import { shareOf, type Votes } from "../../shared/ratings/read.js";

/** One thing that people were asked about one image. */
export interface Question {
  row: number;
  votes: Votes;
}

export interface Item extends Question {
  key: string;
  /** `asked` was shown with every image, so it is no random decoy. */
  kind: "real" | "decoy" | "asked";
  score: number;
  weight: number;
  /** The sample lists the label as another kind, so the sample was drawn from other answers. */
  moved: boolean;
}

export function collectItems(rated: readonly Rated[], labels: LabelLists): Item[] {
  const keys = labels.names.map(labelKey);
  return rated.flatMap(({ row, weight, drawn, labels: shown }) => {
    const scores = new Map(labelsOn(labels, row).map(({ id, score }) => [keys[id]!, score]));
    return [...shown].map(([key, votes]): Item => {
      const planned = drawn?.get(key);
      const kind = planned?.kind === "asked" ? "asked" : scores.has(key) ? "real" : "decoy";
      const moved = planned !== undefined && planned.kind !== kind;
      return {
        row,
        key,
        votes,
        kind,
        moved,
        score: scores.get(key) ?? NaN,
        weight: planned && !moved ? planned.weight : weight,
      };
    });
  });
}

/** The chance that two of a question's raters gave the same answer. */
function pairwiseAgreement(votes: Votes): number {
  const [all, yes] = [votes.size, shareOf(votes) * votes.size];
  return (yes * (yes - 1) + (all - yes) * (all - yes - 1)) / (all * (all - 1));
}

/** Estimates over items. Those of one image, or one cluster, are not independent. */
export function createEstimators(dataset: Dataset) {
  const [clusters, pairs] = [readClusters(dataset), readPairs(dataset)];
  const ratesOf = (
    some: readonly Question[],
    cellOf: (row: number) => number,
    cellCount: number,
    weights?: number[],
  ) =>
    new Rates({
      cells: some.map(({ row }) => cellOf(row)),
      cellCount,
      clusters: some.map(({ row }) => clusters?.[row] ?? row),
      pairs: pairs && some.map(({ row }) => pairs[row]!),
      weights,
    });
  const reasonOf = ({ rate, low }: { rate: number | null; low: number | null }) =>
    rate === null
      ? "There are no such cases."
      : low === null
        ? "They are all of one image or cluster."
        : null;

  function tickRates(some: readonly Item[], cellOf: (row: number) => number = () => 0, cellCount = 1) {
    const rates = ratesOf(
      some,
      cellOf,
      cellCount,
      some.map(({ weight }) => weight),
    );
    const sums = rates.sums(some.map(({ votes }) => shareOf(votes)));
    return {
      gap: (cell: number, reference: number) => rates.gap(sums, cell, reference),
      of(cell = 0) {
        const own = some.filter(({ row }) => cellOf(row) === cell);
        const answers = own.flatMap(({ votes }) => [...votes.values()]);
        const rate = rates.rate(sums, cell);
        return {
          items: own.length,
          ratings: answers.length,
          ...rate,
          unweighted: answers.length ? answers.filter(Boolean).length / answers.length : null,
          reason: reasonOf(rate),
        };
      },
    };
  }

  function agreement(all: readonly Question[]) {
    const some = all.filter(({ votes }) => votes.size > 1);
    const rates = ratesOf(some, () => 0, 1);
    const { rate, low, high } = rates.rate(rates.sums(some.map(({ votes }) => pairwiseAgreement(votes))), 0);
    const alpha = krippendorffAlpha(some.map(({ votes }) => [...votes.values()].map(Number)));
    return {
      items: some.length,
      agreement: rate,
      low,
      high,
      alpha,
      reason:
        rate === null
          ? "No case has two raters."
          : (reasonOf({ rate, low }) ??
            (alpha === null ? "Every answer is the same, so there is no alpha." : null)),
    };
  }
  return { tickRates, agreement };
}
