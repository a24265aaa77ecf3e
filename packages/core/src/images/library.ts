import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import pMap from "p-map";
import { sha256 } from "../base/checksum.js";
import { LIMITS } from "../base/limits.js";
import type { ImagePolicy } from "../config/types.js";
import { Progress } from "../host/progress.js";
import type { Session } from "../host/session.js";
import type { KnownFile, Store } from "../store/store.js";
import { downloadImages } from "./download.js";
import { fileOfImage, isUrl } from "./locate.js";
import { FILE_TOO_LARGE, ImageFault, inspect, normalise, type Sent } from "./policy.js";

/** An image that has been found, and is known by its content. */
export interface Found {
  file: string;
  sha256: string;
}

/** A row's image, or why it has none. `remote` marks a URL that has not been downloaded. */
export type Source = Found | { fault: string; remote?: boolean };

const READ_AHEAD = 8;
const REMEMBER_EVERY = 1000;

/** The audit's images. Each is fetched and checksummed once, and the store remembers it for the next run. */
export class ImageLibrary {
  private readonly sources = new Map<string, Source>();
  /** By checksum, the fault found in an image's header, or null if it has none. */
  private readonly headerFaults = new Map<string, string | null>();

  constructor(
    private readonly session: Pick<Session, "files" | "signal" | "emit" | "container">,
    private readonly store: Store,
    readonly policy: ImagePolicy,
    private readonly download: boolean,
  ) {}

  async identify(dataset: string, places: readonly (string | null)[]): Promise<Source[]> {
    const { files, signal } = this.session;
    const fresh = [...new Set(places)].filter(
      (place): place is string => place !== null && !this.sources.has(place),
    );
    const fileOf = (place: string) => fileOfImage(place, files);
    await this.fetchMissing(
      dataset,
      fresh.filter(isUrl).map((url) => ({ url, file: fileOf(url) })),
    );

    const local = fresh.filter((place) => !this.sources.has(place));
    const known = local.length ? this.store.knownFiles() : new Map<string, KnownFile>();
    const newFiles: KnownFile[] = [];
    const identifyOne = async (place: string): Promise<Source> => {
      const file = fileOf(place);
      const stats = statSync(file);
      if (!stats.isFile()) throw new ImageFault("The path is not a file");
      if (stats.size > LIMITS.imageBytes) throw new ImageFault(FILE_TOO_LARGE);
      // The change time cannot be set back, so a file that was swapped for another always shows.
      const stamp = `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
      const path = files.name(file);
      if (known.get(path)?.stamp === stamp) return { file, sha256: known.get(path)!.sha256 };
      const found = { file, sha256: sha256(await readFile(file)) };
      newFiles.push({ path, stamp, sha256: found.sha256 });
      return found;
    };
    const progress = new Progress(this.session, { type: "images", step: "read", dataset }, local.length, {
      quiet: true,
    });
    const record = async (place: string) => {
      signal.throwIfAborted();
      const source = await identifyOne(place).catch((error) => ({ fault: causeOf(error) }));
      this.sources.set(place, source);
      progress.add(1, Number("fault" in source));
      if (newFiles.length >= REMEMBER_EVERY) this.store.rememberFiles(newFiles.splice(0));
    };
    await pMap(local, record, { concurrency: READ_AHEAD });
    this.store.rememberFiles(newFiles);
    progress.end();
    return places.map((place) =>
      place === null ? { fault: "The row names no image" } : this.sources.get(place)!,
    );
  }

  /** Reads the headers of these images, to find those that cannot be sent; `faultOf` then knows them. */
  async checkHeaders(images: readonly Found[]): Promise<void> {
    const record = async (image: Found) => {
      this.session.signal.throwIfAborted();
      const fault = await readFile(image.file)
        .then((bytes) => inspect(bytes, this.policy))
        .then(() => null, causeOf);
      this.headerFaults.set(image.sha256, fault);
    };
    const fresh = images.filter((image) => !this.headerFaults.has(image.sha256));
    if (fresh.length) await import("sharp");
    await pMap(fresh, record, { concurrency: READ_AHEAD });
  }

  faultOf(checksum: string): string | undefined {
    return this.headerFaults.get(checksum) ?? undefined;
  }

  /** The image as it is to be sent. */
  async load(image: Found): Promise<{ bytes: Buffer; sent: Sent } | { fault: string }> {
    try {
      const bytes = await readFile(image.file);
      if (sha256(bytes) !== image.sha256) return { fault: "The file changed during the run" };
      return await normalise(bytes, this.policy);
    } catch (error) {
      return { fault: causeOf(error) };
    }
  }

  private async fetchMissing(dataset: string, images: { url: string; file: string }[]): Promise<void> {
    const missing = images.filter(({ file }) => !existsSync(file));
    if (missing.length === 0) return;
    if (!this.download) {
      for (const { url } of missing)
        this.sources.set(url, { fault: "The image has not been downloaded", remote: true });
      return;
    }
    const progress = new Progress(
      this.session,
      { type: "images", step: "download", dataset },
      missing.length,
    );
    await downloadImages(this.session, missing, (url, fault) => {
      if (fault) this.sources.set(url, { fault });
      progress.add(1, Number(fault !== undefined));
    }).finally(() => progress.end());
  }
}

function causeOf(error: unknown): string {
  if (error instanceof ImageFault) return error.message;
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === "ENOENT" || code === "ENOTDIR") return "The file does not exist";
  return `The file cannot be read (${code === "EACCES" ? "permission denied" : (code ?? message)})`;
}
