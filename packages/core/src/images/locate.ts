import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { sha256 } from "../base/checksum.js";
import type { InputFiles } from "../host/files.js";

const SAMPLED = 200;

export function isUrl(place: string): boolean {
  return /^https?:\/\//i.test(place);
}

/** Where an image is on this machine; for a URL, where it is kept once it has been downloaded. */
export function fileOfImage(place: string, files: InputFiles): string {
  return isUrl(place) ? join(files.folder, ".evenhand", "images", sha256(place)) : files.resolve(place);
}

/**
 * Each image's URL, or its path from the audit file's folder. Unless `folder` is given, a table's paths may start from that
 * folder or from the table's own; the one that finds more of them is taken for all.
 */
export function locateImages(
  cells: readonly (string | null)[],
  table: string,
  files: InputFiles,
  folder?: string,
): (string | null)[] {
  const from = (base: string, cell: string) =>
    resolve(
      base,
      /^file:\/\/\//i.test(cell) && !/%2f/i.test(cell) ? fileURLToPath(cell) : cell.replaceAll("\\", "/"),
    );
  const local = cells.filter((cell) => cell !== null && !isUrl(cell)) as string[];
  const step = Math.ceil(local.length / SAMPLED);
  const sample = local.filter((_, at) => at % step === 0);
  const found = (base: string) => sample.filter((cell) => existsSync(files.resolve(from(base, cell)))).length;
  const beside = dirname(files.resolve(table));
  const base =
    folder !== undefined
      ? files.resolve(folder)
      : beside !== files.folder && found(beside) > found(files.folder)
        ? beside
        : files.folder;
  return cells.map((cell) => (cell === null || isUrl(cell) ? cell : files.name(from(base, cell))));
}
