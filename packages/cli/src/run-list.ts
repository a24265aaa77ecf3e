/** Finds saved runs. It imports nothing heavy, so an editor may bundle it. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, readFile, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { RunNote } from "@evenhand/core/results";

export const RESULTS_FILE = "results.json";
export const IMAGES_FILE = "images.json.gz";
export const NOTE_FILE = "evenhand-run.json";

export const runsFolder = (auditFolder: string) => join(auditFolder, ".evenhand", "runs");

/** A file's SHA-256, or undefined if it cannot be read. */
export const checksumOf = (file: string) =>
  readFile(file).then(
    (bytes) => createHash("sha256").update(bytes).digest("hex"),
    () => undefined,
  );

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

/**
 * The runs in an audit's folder, newest first. With a `name`, only that audit file's, and any that do not say whose they
 * are. The runs of a file that is gone are this one's if it has the very text that one of them ran.
 */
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
  if (name === undefined) return runs;
  const checksum = await checksumOf(join(auditFolder, name));
  const formerNames = runs.flatMap(({ note }) =>
    checksum && note?.auditSha256 === checksum && !existsSync(note.audit) ? basename(note.audit) : [],
  );
  return runs.filter(({ note }) => !note || [name, ...formerNames].includes(basename(note.audit)));
}

/** Records in the notes of an audit's runs that it has been renamed, so that they stay with it once it is edited. */
export async function recordRename(audit: string, formerName = basename(audit)): Promise<void> {
  for (const { folder, note } of await listRuns(dirname(audit), formerName)) {
    if (!note || note.audit === audit) continue;
    const renamed = { ...note, audit: relative(folder, audit).split(sep).join("/") };
    const part = join(folder, `${NOTE_FILE}.part`);
    await writeFile(part, `${JSON.stringify(renamed, null, 2)}\n`);
    await rename(part, join(folder, NOTE_FILE));
  }
}
