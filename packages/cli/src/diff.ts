import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join, resolve, sep } from "node:path";
import { gunzipSync } from "node:zlib";
import { loadDiff, type SavedRun } from "@evenhand/core";
import { IMAGES_FORMAT, type ImageData, type Results } from "@evenhand/core/results";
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

/**
 * What changed between two saved runs, in the shape of a run's results. It writes nothing.
 * Each is a results.json, its folder, or an audit for its latest run.
 */
export async function diffRuns(before: string, after: string): Promise<Results> {
  const [first, second] = [await readRun(before), await readRun(after)];
  return (await loadDiff())(
    { ...first, name: shortName(first.path, second.path) },
    { ...second, name: shortName(second.path, first.path) },
  );
}
