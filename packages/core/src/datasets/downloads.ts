import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { copyFile, chmod, mkdir, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { sha256Of } from "../base/checksum.js";
import { sentence } from "../base/fault.js";
import { inputErrorsIn, messageOf } from "../base/problems.js";
import type { Audit, Download } from "../config/types.js";
import { InputError, type Place } from "../contract/errors.js";
import { Http } from "../contract/services.js";
import { counted, listed, quoted } from "../contract/text.js";
import type { Session } from "../host/session.js";

type Listed = Download & { place: Place };

/** Gives up on a server that has sent nothing for this long. */
const STALL_MS = 60_000;

/**
 * Fetches the inputs that are missing, and verifies those that are there.
 * @returns The files still missing. Their absence has been reported.
 */
export async function fetchDownloads(session: Session, audit: Audit, network: boolean): Promise<Set<string>> {
  const { problems, files, options } = session;
  const downloads = (await problems.attempt(["downloads"], () => listDownloads(session, audit))) ?? [];
  const mirror = options.mirror === undefined ? undefined : new Mirror(resolve(options.mirror));
  const missing = new Set<string>();
  const waiting: string[] = [];
  for (const download of downloads) {
    const file = files.resolve(download.path);
    await problems.attempt(["downloads"], async () => {
      checkDownload(download, files.folder, file);
      if (existsSync(file)) await verifyExisting(download, file);
      else if (mirror) await install(download, file, (part) => mirror.copy(download, part, session));
      else if (network) await install(download, file, (part) => fetchTo(download, part, session));
      else waiting.push(download.path);
    });
    if (!existsSync(file)) missing.add(file);
  }
  if (waiting.length) {
    problems.warning(
      ["downloads"],
      `${counted(waiting.length, "input")} not downloaded yet, so not checked: ${listed(waiting, 3)}. ` +
        "`evenhand run` downloads what is missing.",
    );
  }
  return missing;
}

async function listDownloads({ files, source }: Session, { downloads }: Audit): Promise<Listed[]> {
  if (typeof downloads !== "string") {
    return downloads.map((download, at) => ({ ...download, place: source.locate(["downloads", at], "key") }));
  }
  const wanted = ["path", "url", "sha256"];
  const { table } = await files.table(downloads, { wanted });
  const [paths, urls, sums] = wanted.map((column) => table.cells(column));
  return paths!.map((path, row) => ({
    path,
    url: urls![row]!,
    sha256: sums![row]!,
    place: table.place(row),
  }));
}

function checkDownload({ path, url, sha256, place }: Listed, folder: string, file: string): void {
  const inside = relative(folder, file);
  if (inside === "" || inside.split(sep)[0] === ".." || isAbsolute(inside)) {
    throw new InputError(`the download ${quoted(path)} would be written outside the audit file's folder.`, {
      place,
    });
  }
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new InputError(`${quoted(url)} is not an http or https URL.`, { place });
  }
  if (!/^[\da-f]{64}$/i.test(sha256)) {
    throw new InputError(`the sha256 of ${path} is not 64 hexadecimal digits.`, { place });
  }
}

async function verifyExisting({ path, sha256, place }: Listed, file: string): Promise<void> {
  const actual = await sha256Of(file).catch((error: unknown) => `unreadable: ${messageOf(error)}`);
  if (actual === sha256.toLowerCase()) return;
  throw new InputError(`${path} is not the file that \`downloads\` describes: its SHA-256 is ${actual}.`, {
    place,
    fix: "Delete it to download it again. If you changed it on purpose, take it out of `downloads`.",
  });
}

/** A file appears under its own name only when it is whole and its checksum is right. */
async function install(
  download: Listed,
  file: string,
  write: (part: string) => Promise<void>,
): Promise<void> {
  const { path, url, sha256, place } = download;
  const part = `${file}.${randomUUID()}.part`;
  try {
    await mkdir(dirname(file), { recursive: true });
    await write(part);
    const actual = await sha256Of(part);
    if (actual !== sha256.toLowerCase()) {
      throw new InputError(
        `${url} gave a file with SHA-256 ${actual}, not the ${sha256} expected for ${path}.`,
        {
          place,
          fix: "The source has changed, or the download was tampered with. Nothing was kept.",
        },
      );
    }
    await rename(part, file);
  } catch (error) {
    if (inputErrorsIn(error).length || (error as Error).name === "AbortError") throw error;
    throw new InputError(
      `${path} could not be fetched from ${url}: ${sentence(messageOf((error as Error).cause ?? error))}`,
      {
        place,
        fix: "Try again, or pass --mirror with a folder that holds the file.",
      },
    );
  } finally {
    await rm(part, { force: true }).catch(() => undefined);
  }
}

async function fetchTo({ path, url, place }: Listed, part: string, session: Session): Promise<void> {
  if (session.options.offline) {
    throw new InputError(`${path} is missing, and the run is offline.`, {
      place,
      fix: "Run once without --offline, or pass --mirror with a folder that holds the file.",
    });
  }
  session.emit({ type: "download", path, from: url });
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error("the server stopped answering")), STALL_MS);
  try {
    const signal = AbortSignal.any([session.signal, stalled.signal]);
    const { ok, status, body } = await session.container.resolve<Http>(Http).fetch(url, { signal });
    if (!ok || !body) throw new Error(`HTTP ${status}`);
    const chunks = async function* () {
      for await (const chunk of body as unknown as AsyncIterable<Uint8Array>) {
        timer.refresh();
        yield chunk;
      }
    };
    await writeFile(part, chunks());
  } finally {
    clearTimeout(timer);
  }
}

/** A local tree in which files are found by checksum, wherever they lie and whatever they are called. */
class Mirror {
  private paths?: Promise<string[]>;
  private readonly sums = new Map<string, string | undefined>();

  constructor(private readonly folder: string) {}

  async copy({ path, url, sha256, place }: Listed, part: string, session: Session): Promise<void> {
    if (!(await stat(this.folder).catch(() => undefined))?.isDirectory()) {
      throw new InputError(`the mirror ${this.folder} is not a folder.`);
    }
    this.paths ??= readdir(this.folder, { recursive: true });
    const all = await this.paths;
    // Files of the same name come first, so that a large mirror is seldom read whole.
    const names = [basename(path), basename(new URL(url).pathname)];
    for (const candidate of [...all.filter((each) => names.includes(basename(each))), ...all]) {
      const file = join(this.folder, candidate);
      if ((await this.sumOf(file)) !== sha256.toLowerCase()) continue;
      session.emit({ type: "download", path, from: file });
      await copyFile(file, part);
      return chmod(part, 0o644);
    }
    throw new InputError(`no file in the mirror has the checksum of ${path}.`, {
      place,
      fix: "Add the file to the mirror, or run without --mirror to download it.",
    });
  }

  private async sumOf(file: string): Promise<string | undefined> {
    if (!this.sums.has(file)) {
      const isFile = (await stat(file).catch(() => undefined))?.isFile();
      this.sums.set(file, isFile ? await sha256Of(file).catch(() => undefined) : undefined);
    }
    return this.sums.get(file);
  }
}
