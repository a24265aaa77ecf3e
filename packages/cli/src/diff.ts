import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join, resolve, sep } from "node:path";
import { gunzipSync } from "node:zlib";
import { loadDiff, type DiffOptions, type SavedRun } from "@evenhand/core";
import { IMAGES_FORMAT, listed, type ImageData, type Results } from "@evenhand/core/results";
import { fileError, openRun } from "./run-folder.js";
import { IMAGES_FILE, RESULTS_FILE } from "./run-list.js";

async function readImages(folder: string): Promise<SavedRun["images"]> {
  const file = join(folder, IMAGES_FILE);
  if (!existsSync(file)) return undefined;
  let images: ImageData;
  try {
    images = JSON.parse(gunzipSync(await readFile(file)).toString()) as ImageData;
  } catch {
    throw fileError(
      file,
      "this file is damaged or cut short.",
      "Run the audit again, or remove it to compare without labels.",
    );
  }
  if (images.format !== IMAGES_FORMAT) throw fileError(file, "this is from a newer evenhand.", "Update it.");
  return images;
}

/** A saved run, with the path to name it by: its folder, or its file if that has a name of its own. */
async function readRun(target: string): Promise<SavedRun & { path: string }> {
  const { results, folder } = await openRun(target);
  const isNamedFile = /\.json$/i.test(target) && basename(target) !== RESULTS_FILE;
  return { results, images: await readImages(folder), path: isNamedFile ? resolve(target) : folder };
}

/** The shortest end of a path that tells it from the other. A saved comparison holds no absolute path. */
function shortName(path: string, other: string): string {
  const [own, others] = [path.split(sep), other.split(sep)];
  let count = 1;
  while (path !== other && count < own.length - 1 && own.at(-count) === others.at(-count)) count++;
  return own.slice(-count).join("/");
}

/** Refuses margins that could judge nothing, and names of metrics that neither run has. */
function checkOptions(
  { maxGrowth, maxRatioGrowth, metrics = [] }: DiffOptions,
  runs: readonly SavedRun[],
  path: string,
): void {
  const isBelow = (margin: number | undefined, least: number) =>
    margin !== undefined && !(Number.isFinite(margin) && margin >= least);
  if (isBelow(maxGrowth, 0))
    throw fileError(
      path,
      "the largest growth must be a number of 0 or more.",
      "For 5 points of a rate, give 0.05.",
    );
  if (isBelow(maxRatioGrowth, 1))
    throw fileError(
      path,
      "the largest growth of a ratio must be a factor of 1 or more.",
      "For a quarter, give 1.25.",
    );
  if (metrics.length && maxGrowth === undefined && maxRatioGrowth === undefined)
    throw fileError(path, "metrics are named, but there is no margin to judge them by.", "Add --max-growth.");
  const known = [...new Set(runs.flatMap(({ results }) => results.results.map(({ metric }) => metric)))];
  const unknown = metrics.find((metric) => !known.includes(metric));
  if (unknown !== undefined)
    throw fileError(
      path,
      `neither run has a metric named ${JSON.stringify(unknown)}.`,
      `They have ${listed(known, 10)}.`,
    );
}

/**
 * What changed between two saved runs, in the shape of a run's results. It writes nothing.
 * Each is a results.json, its folder, or an audit for its latest run. With a margin, its `gates` say whether a gap grew.
 */
export async function diffRuns(before: string, after: string, options: DiffOptions = {}): Promise<Results> {
  const [first, second] = [await readRun(before), await readRun(after)];
  checkOptions(options, [first, second], second.path);
  return (await loadDiff())(
    { ...first, name: shortName(first.path, second.path) },
    { ...second, name: shortName(second.path, first.path) },
    options,
  );
}
