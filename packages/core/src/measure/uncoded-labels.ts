import { findFunctionWords } from "../contract/function-words.js";
import type { Row } from "../contract/output.js";
import { listed, quoted } from "../contract/text.js";
import type { AnsweredSample } from "./evidence.js";

/** One uncoded label differs between two groups when its gap is this many standard errors. */
const CLEAR_Z = 3;

/** A sample's labels per row, by group. */
interface CodingRates {
  groups: readonly string[];
  sizes: readonly number[];
  all: number[];
  categories: Map<string, number[]>;
  uncoded: { label: string; rates: number[] }[];
}

/** A judged row, with its estimate and the margin that it lies within. */
export interface PassingRow {
  row: Row;
  /** The name of the estimate's column. */
  estimate: string;
  category: string | undefined;
  within: [number, number];
}

/**
 * Returns a function that doubts a row if the uncoded labels which one group has more of, were they all
 * in the row's category, would carry its estimate past the margin.
 */
export function uncodedLabelDoubts(samples: readonly AnsweredSample[]): (passing: PassingRow) => string[] {
  const coded = samples.flatMap((sample) => {
    const rates = codingRates(sample);
    return rates?.uncoded.length ? { sample, rates } : [];
  });
  return (passing) => {
    const named = coded.filter(({ sample }) =>
      [passing.row.provider, passing.row.other].includes(sample.provider),
    );
    // In a row that sets two providers against each other, either one's labels may move it either way.
    const bothWays = passing.row.other !== undefined;
    return (passing.row.provider === undefined ? coded : named).flatMap(({ sample, rates }) => {
      const found = comparisonsIn(passing.row, rates).find((pair) =>
        crossesMargin(passing, rates, pair, bothWays),
      );
      return found ? describe(sample, rates, found) : [];
    });
  };
}

/** The uncoded labels that `group` has beyond `other`, per row, and whether they raise the estimate or lower it. */
interface Excess {
  group: number;
  other: number;
  /** 0 where the row does not say which group is which. */
  direction: 1 | -1 | 0;
  perRow: number;
}

function comparisonsIn(row: Row, rates: CodingRates): Excess[] {
  const levels = [...rates.groups.keys()];
  const [group, reference] = [row.group, row.reference].map((name) =>
    rates.groups.indexOf(name as string),
  ) as [number, number];
  const excess = (own: number, other: number, direction: Excess["direction"]): Excess => ({
    group: own,
    other,
    direction,
    perRow: excessPerRow(rates, own, other),
  });
  if (group < 0) return levels.flatMap((own) => levels.map((other) => excess(own, other, 0)));
  if (reference < 0) return levels.map((other) => excess(group, other, 1));
  return [excess(group, reference, 1), excess(reference, group, -1)];
}

/** The greater of the net excess, and the sum of single labels' clear excesses, which may cancel in the net. */
function excessPerRow({ uncoded, sizes }: CodingRates, group: number, other: number): number {
  let [net, clear] = [0, 0];
  for (const { rates } of uncoded) {
    const gap = rates[group]! - rates[other]!;
    const pooled =
      (rates[group]! * sizes[group]! + rates[other]! * sizes[other]!) / (sizes[group]! + sizes[other]!);
    net += gap;
    if (gap > CLEAR_Z * Math.sqrt(pooled * (1 - pooled) * (1 / sizes[group]! + 1 / sizes[other]!)))
      clear += gap;
  }
  return Math.max(net, clear);
}

function crossesMargin(
  { row, estimate, category, within: [least, most] }: PassingRow,
  rates: CodingRates,
  { group, direction, perRow }: Excess,
  bothWays: boolean,
): boolean {
  if (perRow <= 0) return false;
  const value = row[estimate] as number;
  // A row that names no category is taken to be about the one that the labels would change most.
  const means = [...rates.categories].flatMap(([name, byGroup]) =>
    (category ?? name) === name ? byGroup[group]! : [],
  );
  const factor = 1 + perRow / (means.length ? Math.min(...means) : 0);
  const step = row.measure === "share" ? perRow / rates.all[group]! : perRow;
  // An estimate of unknown groups may be a coefficient on the log scale.
  const reach = direction === 0 ? Math.max(step, Math.log(factor)) : step;
  const moved = (sign: number) => (estimate === "ratio" ? value * factor ** sign : value + sign * reach);
  return (bothWays || direction === 0 ? [1, -1] : [direction])
    .map(moved)
    .some((end) => !(end >= least && end <= most));
}

function describe(
  { title, dataset }: AnsweredSample,
  { groups, uncoded }: CodingRates,
  { group, other, perRow }: Excess,
): string {
  const gap = ({ rates }: CodingRates["uncoded"][number]) => rates[group]! - rates[other]!;
  const leading = uncoded.filter((each) => gap(each) > 0).sort((a, b) => gap(b) - gap(a));
  const labels = listed(
    leading.map(({ label }) => quoted(label)),
    3,
  );
  return (
    `${title} gives each ${groups[group]} ${dataset.noun} ${Number(perRow.toPrecision(2))} more of some uncoded labels (${labels}) than each ${groups[other]} ${dataset.noun}, ` +
    "which is enough to carry the estimate past the margin. Give those labels a category, if only `other`."
  );
}

function codingRates({
  dataset: { groups },
  answers: { labels, labelsAreWords },
  categories,
}: AnsweredSample): CodingRates | undefined {
  if (!groups || !categories) return undefined;
  const zeros = () => groups.levels.map(() => 0);
  const byLabel = labels.names.map(zeros);
  groups.codes.forEach((group, row) => {
    for (let at = labels.offsets[row]!; at < labels.offsets[row + 1]!; at++)
      byLabel[labels.ids[at]!]![group]! += 1 / groups.sizes[group]!;
  });
  const result: CodingRates = {
    groups: groups.levels,
    sizes: groups.sizes,
    all: zeros(),
    categories: new Map(),
    uncoded: [],
  };
  const functionWords = labelsAreWords ? findFunctionWords(labels) : undefined;
  byLabel.forEach((rates, id) => {
    const label = labels.names[id]!;
    const category = categories.labels.get(label)?.category;
    if (category === undefined && functionWords?.has(label)) return;
    const addTo = (sums: number[]) => sums.map((sum, group) => sum + rates[group]!);
    result.all = addTo(result.all);
    if (category === undefined) result.uncoded.push({ label, rates });
    else result.categories.set(category, addTo(result.categories.get(category) ?? zeros()));
  });
  return result;
}
