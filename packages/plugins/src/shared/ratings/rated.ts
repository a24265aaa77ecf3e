import {
  counted,
  InputError,
  labelKey,
  listed,
  quoted,
  type Dataset,
  type Table,
  type Tables,
} from "evenhand/plugin";
import type { RatingOptions } from "./options.js";
import { cellsOf, readRatings, type RatedImage } from "./read.js";

export interface Rated extends RatedImage {
  /** The image's row in the dataset. */
  row: number;
  /** How many of the dataset's images this one stands for. */
  weight: number;
  /** Why each label was shown, by label key. Undefined with no `sample`. */
  drawn?: Map<string, { kind: string; weight: number }>;
}

export const FEW_RATERS = 3;

function readKey(table: Table): Map<string, Required<Pick<Rated, "weight" | "drawn">>> {
  const lacking = ["id", "label", "kind", "weight", "labelWeight"].find((name) => !table.has(name));
  if (lacking)
    throw new InputError(`${table.source} has no column ${quoted(lacking)}.`, {
      option: "sample",
      fix: "Name the key.csv that `evenhand sample` wrote.",
    });
  const [labels, kinds, weights, labelWeights] = [
    cellsOf(table, "label"),
    table.cells("kind"),
    table.numbers("weight"),
    table.numbers("labelWeight"),
  ];
  const key: ReturnType<typeof readKey> = new Map();
  cellsOf(table, "id").forEach((id, row) => {
    if (!(weights[row]! > 0 && labelWeights[row]! > 0))
      throw new InputError("this row's weight is not a positive number.", { place: table.place(row) });
    const image = key.get(id) ?? key.set(id, { weight: weights[row]!, drawn: new Map() }).get(id)!;
    image.drawn.set(labelKey(labels[row]!), { kind: kinds[row]!, weight: labelWeights[row]! });
  });
  return key;
}

/** The dataset's images that people rated, with their weights. */
export function ratedImages(
  options: RatingOptions,
  { ratings: table, sample }: Tables,
  { name, ids, noun }: Dataset,
) {
  const { images, spellings, warnings } = readRatings(table!, options);
  const key = sample && readKey(sample);
  const unsampled = key && [...images.keys()].find((id) => !key.has(id));
  if (unsampled)
    throw new InputError(`the image ${quoted(unsampled)} was rated, but is not in ${sample.source}.`, {
      option: "sample",
      fix: "Use the key of the sample that was rated.",
    });
  const rated = ids!.flatMap((id, row): Rated[] =>
    images.has(id) ? [{ ...images.get(id)!, row, weight: 1, ...key?.get(id) }] : [],
  );
  if (rated.length === 0)
    throw new InputError(
      `no image in ${table!.source} is in the dataset ${quoted(name)}. It has ids like ${listed([...images.keys()].slice(0, 2).map(quoted))}.`,
      { option: "ratings" },
    );

  const ratersOf = ({ labels, shows }: Rated) =>
    new Set([...shows.keys(), ...[...labels.values()].flatMap((votes) => [...votes.keys()])]);
  const thin = rated.filter((image) => ratersOf(image).size < FEW_RATERS).length;
  const more = [
    images.size > rated.length &&
      `Left out ${counted(images.size - rated.length, `rated ${noun}`)} that ${quoted(name)} lacks, excludes or has no answer for.`,
    key &&
      key.size > images.size &&
      `Nobody has rated ${counted(key.size - images.size, noun)} of the sample's ${key.size}.`,
    !key &&
      rated.length < ids!.length &&
      "There is no `sample`, so the rated ${noun}s are taken as a simple random sample. One that `evenhand sample` drew needs its key.csv.",
    thin > 0 &&
      `Fewer than ${FEW_RATERS} people rated ${counted(thin, noun)}, so one person's slip can decide what it shows.`,
  ];
  return {
    rated,
    spellings,
    weighted: key !== undefined,
    raters: new Set(rated.flatMap((image) => [...ratersOf(image)])).size,
    warnings: [...warnings, ...more.filter((each) => typeof each === "string")],
  };
}
