/**
 * Writes a set of files so that their folder changes whole or not at all.
 *
 * The files are first written to a hidden staging folder. A new folder is then put in place by one rename.
 * An existing one may hold the user's files, or be the working directory, so it stays where it is: the staging
 * folder becomes its journal, the old files move into the journal, and only then do the new ones move out.
 */
import { randomBytes } from "node:crypto";
import { existsSync, lstatSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rm, rmdir, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getSystemErrorMap } from "node:util";
import { isFileLocked, messageOf } from "@evenhand/core";
import pMap from "p-map";

export type FileContent = string | Uint8Array | Iterable<string> | AsyncIterable<string | Uint8Array>;

/** The journal's name. A folder can hold only one journal, so it is also the lock between two writers. */
const JOURNAL = ".evenhand-journal";
const MANIFEST = "manifest.json";
const STAGING = /^\.evenhand-staging-(\d+)-\w{6}$/;
/** A journal is held only for some renames. After this long, its process id belongs to another program. */
const JOURNAL_WAIT_MS = 10_000;
const FILES_AT_ONCE = 8;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

interface Manifest {
  pid: number;
  /** The new files, in the order that they move in. */
  names: string[];
}

interface WriteOptions {
  /** Files of an earlier set, which go in the same change. */
  obsolete?: readonly string[];
  /** The caller made the folder, empty, to reserve its name. */
  reserved?: boolean;
}

/** The last of `files` is the first to go and the last to arrive, so a reader who finds it finds them all. */
export async function writeFiles(
  folder: string,
  files: ReadonlyMap<string, FileContent>,
  { obsolete = [], reserved = false }: WriteOptions = {},
): Promise<void> {
  if (files.size === 0) return;
  const names = [...files.keys()];
  const isNew = reserved || !existsSync(folder);
  const parent = isNew ? dirname(folder) : folder;
  let staging: string | undefined;
  let writing = folder;
  try {
    await mkdir(parent, { recursive: true });
    await removeAbandonedStaging(parent);
    staging = await mkdtemp(join(parent, `.evenhand-staging-${process.pid}-`));
    for (const part of ["new", "old"]) await mkdir(join(staging, part));
    const fault = await writeAll(join(staging, "new"), files);
    if (fault) {
      writing = join(folder, fault.name);
      throw fault.error;
    }
    if (isNew && tryRename(join(staging, "new"), folder)) return;
    const manifest: Manifest = { pid: process.pid, names };
    await writeFile(join(staging, MANIFEST), JSON.stringify(manifest), { flush: true });
    await replaceFiles(folder, staging, names, obsolete);
  } catch (error) {
    if (reserved) await rmdir(folder).catch(() => undefined);
    const outcome = existsSync(join(folder, JOURNAL))
      ? `The earlier files are kept in ${JOURNAL}, and the next command on this folder puts them back.`
      : "Nothing in the folder was changed.";
    throw new Error(`${writing} could not be written: ${describeFileError(error)}. ${outcome}`, {
      cause: error,
    });
  } finally {
    if (staging) await discard(staging);
  }
}

/** Writes several files at once, so that one is made while another is flushed. After a fault it starts no more. */
async function writeAll(folder: string, files: ReadonlyMap<string, FileContent>) {
  let fault: { name: string; error: unknown } | undefined;
  await pMap(
    files,
    async ([name, content]) => {
      if (fault) return;
      try {
        await writeFile(join(folder, name), content, { flush: true });
      } catch (error) {
        fault ??= { name, error };
      }
    },
    { concurrency: FILES_AT_ONCE },
  );
  return fault;
}

/** Undoes a change to the folder that was cut short, or waits for one that is under way. */
export async function recoverFolder(folder: string): Promise<void> {
  const journal = join(folder, JOURNAL);
  for (const end = Date.now() + JOURNAL_WAIT_MS; existsSync(journal); await sleep(10)) {
    try {
      const { pid, names } = JSON.parse(readFileSync(join(journal, MANIFEST), "utf8")) as Manifest;
      if (pid !== process.pid && isRunning(pid) && Date.now() < end) continue;
      const isFinished = readdirSync(join(journal, "new")).length === 0;
      if (!isFinished) rollBack(folder, names);
      const spent = join(folder, `.evenhand-staging-${process.pid}-${randomBytes(3).toString("hex")}`);
      renameSync(journal, spent);
      return await discard(spent);
    } catch (error) {
      if (!existsSync(journal)) return;
      throw new Error(
        `A write to ${folder} was cut short, and could not be undone: ${describeFileError(error)}. The earlier files are in ${join(journal, "old")}. Move them back, and delete ${JOURNAL}.`,
        { cause: error },
      );
    }
  }
}

/** A file system's error in words, without the name of a staging file. */
export function describeFileError(error: unknown): string {
  const { errno = 0, path } = error as NodeJS.ErrnoException;
  const [code, words] = getSystemErrorMap().get(errno) ?? [];
  if (isFileLocked(error))
    return `another program, such as Excel, may have ${path ? basename(path) : "it"} open (${code}). Close it, and try again`;
  return code ? `${words} (${code})` : messageOf(error);
}

async function replaceFiles(
  folder: string,
  staging: string,
  names: readonly string[],
  obsolete: readonly string[],
): Promise<void> {
  const isFolder = (name: string) => lstatSync(join(folder, name), { throwIfNoEntry: false })?.isDirectory();
  const blocked = names.find(isFolder);
  if (blocked) throw new Error(`${blocked} is a folder, where a file must go`);
  await recoverFolder(folder);
  if (names.length === 1 && obsolete.length === 0)
    return renameSync(join(staging, "new", names[0]!), join(folder, names[0]!));

  const journal = join(folder, JOURNAL);
  const outgoing = [...names.toReversed(), ...obsolete.filter((name) => !isFolder(name))];
  await withSignalsDeferred(async () => {
    while (!tryRename(staging, journal)) await recoverFolder(folder);
    try {
      for (const name of outgoing) moveIfPresent(join(folder, name), join(journal, "old", name));
      for (const name of names) renameSync(join(journal, "new", name), join(folder, name));
    } catch (error) {
      rollBack(folder, names);
      renameSync(journal, staging);
      throw error;
    }
    try {
      renameSync(journal, staging);
    } catch {
      // The change is complete, and `recoverFolder` removes a finished journal.
    }
    await discard(staging);
  });
}

/** Restores a folder's old files from its journal. A rollback that is cut short can safely run again. */
function rollBack(folder: string, names: readonly string[]): void {
  const [fresh, old] = [join(folder, JOURNAL, "new"), join(folder, JOURNAL, "old")];
  const own = names.map((name) => basename(name));
  for (const name of own.toReversed())
    if (!existsSync(join(fresh, name))) moveIfPresent(join(folder, name), join(fresh, name));
  for (const name of readdirSync(old).sort((a, b) => own.indexOf(a) - own.indexOf(b)))
    renameSync(join(old, name), join(folder, name));
}

function moveIfPresent(from: string, to: string): void {
  if (lstatSync(from, { throwIfNoEntry: false })) renameSync(from, to);
}

/** Renames a folder. False if another has the name. */
function tryRename(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // Windows says EPERM, whether or not the other folder is empty.
    if (code === "ENOTEMPTY" || code === "EEXIST" || (code === "EPERM" && existsSync(to))) return false;
    throw error;
  }
}

/** A signal that would have ended the process during `work` ends it afterwards. */
async function withSignalsDeferred(work: () => Promise<void>): Promise<void> {
  let pending: NodeJS.Signals | undefined;
  const defer = (signal: NodeJS.Signals) => (pending = signal);
  const unhandled = SIGNALS.filter((signal) => process.listenerCount(signal) === 0);
  for (const signal of unhandled) process.on(signal, defer);
  try {
    await work();
  } finally {
    for (const signal of unhandled) process.off(signal, defer);
    if (pending) process.kill(process.pid, pending);
  }
}

async function removeAbandonedStaging(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const pid = STAGING.exec(name)?.[1];
    if (pid && !isRunning(Number(pid))) await discard(join(parent, name));
  }
}

const discard = (folder: string) => rm(folder, { recursive: true, force: true }).catch(() => undefined);

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
