import {
  counted,
  InputError,
  labelKey,
  listed,
  quoted,
  type Column,
  type Dataset,
  type MetricData,
} from "evenhand/plugin";
import { gapColumns, rateColumns } from "../../shared/images/gaps.js";
import type { RatingOptions } from "../../shared/ratings/options.js";
import { FEW_RATERS, ratedImages, type Rated } from "../../shared/ratings/rated.js";
import { isMajority, isNo, isTie, isYes, shareOf, votesOnShows } from "../../shared/ratings/read.js";
import { flag, text } from "../../shared/results/columns.js";
import { comparisonColumns } from "../../shared/results/comparisons.js";

export interface Options extends RatingOptions {
  labels: string[] | Record<string, string>;
}

const label = text("label", "The system's label.");
const given = text("given", "What the raters judged, or the column that holds the truth.");
const condition = text("condition", "The condition's value: `yes`, `no`, or a level of the column.");

export const COLUMNS = {
  gaps: [
    label,
    given,
    condition,
    ...gapColumns,
    flag("unanimous", "With ratings, whether the gap holds where three or more raters all agreed."),
  ],
  rates: [
    label,
    given,
    condition,
    comparisonColumns.group,
    ...rateColumns("Those with the label.", "The group's images in this condition."),
  ],
  content: [
    given,
    condition,
    comparisonColumns.group,
    ...rateColumns("The group's images in this condition.", "Those whose condition is known."),
  ],
} satisfies Record<string, Column[]>;

/** What people saw in each of the dataset's images. */
export interface Seen {
  given: string;
  levels: readonly string[];
  /** Each image's condition; -1 where it is not known. */
  codes: Int32Array;
  weights: Float64Array | null;
  /** From ratings: the images on which all raters agreed, and how many were left out as ties. */
  raters?: { unanimous: Uint8Array; ties: number };
}

const MOST_LEVELS = 12;
/** A label rated on less than this share of the rated images was shown only where the system gave it. */
const NEARLY_ALL = 0.95;

export function readConditions(options: Options, { datasets, tables }: MetricData) {
  const dataset = datasets[0]!;
  const ratings = tables.ratings && ratedImages(options, tables, dataset);
  const pairs = Array.isArray(options.labels)
    ? options.labels.map((each) => [each, each] as const)
    : Object.entries(options.labels);
  const known = new Map<string, Seen>();
  const conditions = pairs.map(([label, given]) => {
    if (!known.has(given))
      known.set(
        given,
        (ratings && fromRatings(given, ratings, dataset)) ??
          fromColumn(given, dataset, ratings !== undefined),
      );
    return { label, seen: known.get(given)! };
  });
  const unknown = [...known.values()].flatMap(({ given, codes, raters }) => {
    if (raters)
      return raters.ties
        ? `Left out ${counted(raters.ties, dataset.noun)} on which the raters split evenly over ${quoted(given)}.`
        : [];
    const count = codes.filter((code) => code < 0).length;
    return count ? `Left out ${counted(count, dataset.noun)} with no value for ${quoted(given)}.` : [];
  });
  return { conditions, warnings: [...(ratings?.warnings ?? []), ...unknown] };
}

function fromColumn(given: string, { table }: Dataset, rated: boolean): Seen {
  const fault = (message: string, fix: string) => new InputError(message, { option: "labels", fix });
  if (!table.has(given))
    throw fault(
      `${table.source} has no column ${quoted(given)}${rated ? ", and the raters were not asked about it" : ""}.`,
      `Its columns are ${listed(table.columns.map(quoted), 12)}.`,
    );
  const { levels, codes } = table.factor(given);
  if (levels.length > MOST_LEVELS)
    throw fault(
      `column ${quoted(given)} has ${counted(levels.length, "value")}; the limit is ${MOST_LEVELS}.`,
      "`recode` it as yes and no.",
    );
  if (!levels.every((level) => isYes(level) || isNo(level))) return { given, levels, codes, weights: null };
  return {
    given,
    levels: ["yes", "no"],
    codes: codes.map((code) => (code < 0 ? -1 : Number(isNo(levels[code]!)))),
    weights: null,
  };
}

function fromRatings(
  given: string,
  { rated, weighted }: { rated: Rated[]; weighted: boolean },
  { table }: Dataset,
): Seen | undefined {
  const key = labelKey(given);
  const isPerson = rated.some(({ shows }) => [...shows.values()].some((seen) => seen.includes(key)));
  const answers = rated.map((image) => (isPerson ? votesOnShows(image, given) : image.labels.get(key)));
  const asked = answers.filter((votes) => votes?.size).length;
  if (asked === 0) return undefined;
  if (!isPerson && asked < NEARLY_ALL * rated.length) {
    throw new InputError(
      `the raters were asked about ${quoted(given)} on only ${asked} of ${counted(rated.length, "image")}, and mostly where the system had said it, so their answers would flatter the system.`,
      { option: "labels", fix: "Draw a sample with this label under `always`." },
    );
  }
  const [codes, weights] = [new Int32Array(table.size).fill(-1), new Float64Array(table.size)];
  const raters = { unanimous: new Uint8Array(table.size), ties: 0 };
  rated.forEach(({ row, weight }, at) => {
    const votes = answers[at];
    weights[row] = weight;
    if (!votes?.size) return;
    if (isTie(votes)) raters.ties++;
    else codes[row] = isMajority(votes) ? 0 : 1;
    raters.unanimous[row] = Number(votes.size >= FEW_RATERS && Number.isInteger(shareOf(votes)));
  });
  return { given, levels: ["yes", "no"], codes, weights: weighted ? weights : null, raters };
}
