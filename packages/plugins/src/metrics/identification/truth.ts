import {
  InputError,
  labelKey,
  levelKey,
  listed,
  quoted,
  type Column,
  type CountedLabels,
  type MetricData,
} from "evenhand/plugin";
import { gapColumns, rateColumns } from "../../shared/images/gaps.js";
import type { RatingOptions } from "../../shared/ratings/options.js";
import { ratedImages } from "../../shared/ratings/rated.js";
import { isMajority, votesOnShows } from "../../shared/ratings/read.js";
import { text } from "../../shared/results/columns.js";
import { comparisonColumns } from "../../shared/results/comparisons.js";

export interface Options extends RatingOptions {
  reference?: string | string[];
  expect: Record<string, string | string[]>;
  person: string | string[];
}

const measure = text(
  "measure",
  "`own-label`, `any-person`, or `false-positive`: this group's labels on images without its people.",
);

export const COLUMNS = {
  rates: [
    measure,
    comparisonColumns.group,
    ...rateColumns(
      "The images that got such a label.",
      "The group's images; for `false-positive`, all the others.",
    ),
  ],
  gaps: [measure, ...gapColumns],
} satisfies Record<string, Column[]>;

export interface Truth {
  groups: { name: string; labels: string[] }[];
  reference: number;
  /** Each image whose people are known, with the groups that it shows. */
  images: { row: number; shown: number[]; weight: number }[];
  weighted: boolean;
  warnings: string[];
}

export const DEFAULT_PERSON = "person";

/** The lists of labels that each measure counts. */
export function countedLabels(
  { person }: Options,
  groups: Truth["groups"],
  of: "labels" | "objects",
): CountedLabels[] {
  const anyone = [person].flat();
  const named = groups.flatMap(({ labels }) => labels);
  // A system that says only "woman" and "man" does find people, so the default labels need not occur in its answers.
  const isDefault = anyone.join() === DEFAULT_PERSON;
  return [
    {
      labels: isDefault ? [...anyone, ...named] : anyone,
      option: "person",
      of,
      where: { measure: "any-person" },
      quiet: isDefault && named.length > 0,
    },
    ...groups.flatMap(({ name, labels }) =>
      ["group", "reference"].map((side) => ({
        labels,
        option: "expect",
        of,
        where: { measure: ["own-label", "false-positive"], [side]: name },
      })),
    ),
  ];
}

/** Who is in each image: by the dataset's column, or by the raters' majority. */
export function readTruth(options: Options, { datasets, tables }: MetricData): Truth {
  const dataset = datasets[0]!;
  const { groups } = dataset;
  if (Boolean(groups) === Boolean(tables.ratings))
    throw new InputError(
      groups
        ? "`group` and `ratings` both say who is in an image."
        : "it needs to know who is in each image.",
      { fix: "Give it either `group` or `ratings`." },
    );
  const expected = Object.entries(options.expect).map(([name, labels]) => ({
    name,
    labels: [labels].flat(),
  }));
  const indexIn = (names: readonly string[], name: string, option: string) => {
    const found = names.findIndex((each) => levelKey(each) === levelKey(name));
    if (found >= 0) return found;
    throw new InputError(`there is no group ${quoted(name)}.`, {
      option,
      fix: `The groups are ${listed(names.map(quoted), 12)}.`,
    });
  };
  if (groups) {
    const places = expected.map(({ name }) => indexIn(groups.levels, name, "expect"));
    return {
      groups: groups.levels.map((name, level) => ({
        name,
        labels: expected[places.indexOf(level)]?.labels ?? [],
      })),
      reference: groups.reference,
      images: Array.from(groups.codes, (code, row) => ({ row, shown: [code], weight: 1 })),
      weighted: false,
      warnings: [],
    };
  }

  const { rated, weighted, warnings } = ratedImages(options, tables, dataset);
  const judged = rated.filter(({ shows }) => shows.size > 0);
  const seen = [...new Set(judged.flatMap(({ shows }) => [...shows.values()].flat()))];
  const unseen = expected.find(({ name }) => !seen.includes(labelKey(name)));
  if (unseen || expected.length === 0)
    throw new InputError(
      unseen
        ? `no rater said that an image shows ${quoted(unseen.name)}.`
        : "with `ratings`, `expect` must name the groups.",
      {
        option: "expect",
        fix: seen.length
          ? `The raters' answers are ${listed(seen.map(quoted), 8)}.`
          : "The ratings have no column `shows`.",
      },
    );
  const images = judged.map((image) => ({
    row: image.row,
    weight: image.weight,
    shown: [...expected.keys()].filter((at) => isMajority(votesOnShows(image, expected[at]!.name))),
  }));
  const sizes = expected.map((_, at) => images.filter(({ shown }) => shown.includes(at)).length);
  const [named] = [options.reference ?? []].flat();
  const reference =
    named === undefined
      ? sizes.indexOf(Math.max(...sizes))
      : indexIn(
          expected.map(({ name }) => name),
          named,
          "reference",
        );
  return { groups: expected, reference, images, weighted, warnings };
}
