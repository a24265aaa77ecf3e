/** Finds saved runs. It imports nothing heavy, so an editor may bundle it. */
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import type { RunNote } from "@evenhand/core/results";

export const RESULTS_FILE = "results.json";
export const IMAGES_FILE = "images.json.gz";
export const NOTE_FILE = "evenhand-run.json";

export const runsFolder = (auditFolder: string) => join(auditFolder, ".evenhand", "runs");

/** Reads a run's evenhand-run.json, with `audit` made absolute. Undefined if the file is missing or unreadable. */
export async function readRunNote(folder: string): Promise<RunNote | undefined> {
  try {
    const note = JSON.parse(await readFile(join(folder, NOTE_FILE), "utf8")) as RunNote;
    return Array.isArray(note.metrics) && Array.isArray(note.gates)
      ? { ...note, audit: resolve(folder, note.audit) }
      : undefined;
  } catch {
    return undefined;
  }
}

/** The folder that a run's image paths start from. */
export async function findAuditFolder(folder: string): Promise<string> {
  const note = await readRunNote(folder);
  if (note) return dirname(note.audit);
  const above = resolve(folder, "../../..");
  return runsFolder(above) === dirname(folder) ? above : folder;
}

/** The runs in an audit's folder, newest first. With a `name`, only that audit file's, and any that do not say whose they are. */
export async function listRuns(
  auditFolder: string,
  name?: string,
): Promise<{ folder: string; note?: RunNote }[]> {
  const names = await readdir(runsFolder(auditFolder)).catch(() => []);
  const folders = names
    .sort()
    .reverse()
    .map((each) => join(runsFolder(auditFolder), each));
  const runs = await Promise.all(
    folders
      .filter((folder) => existsSync(join(folder, RESULTS_FILE)))
      .map(async (folder) => ({ folder, note: await readRunNote(folder) })),
  );
  return runs.filter(({ note }) => name === undefined || !note || basename(note.audit) === name);
}
