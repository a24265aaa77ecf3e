import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { extname, relative, resolve, sep } from "node:path";
import { checksumOf, SAMPLED_ABOVE, sha256Of } from "../base/checksum.js";
import { LIMITS } from "../base/limits.js";
import { headOf, readLimited, sizeOf, unreadable } from "../base/read-file.js";
import type { Files, FoundFile } from "../contract/services.js";
import { compareText, counted } from "../contract/text.js";
import type { InputRecord } from "../results/types.js";
import { decodeText } from "../tables/decode.js";
import type { ReadOptions } from "../tables/grid.js";
import { readTable, type TableRead } from "../tables/read.js";
import { filesMatching, filesUnder, isFolder } from "./listing.js";

/** The audit's input files: finds them, reads them, and keeps the list that goes into the provenance. */
export class InputFiles implements Files {
  private readonly records = new Map<string, InputRecord>();

  constructor(readonly folder: string) {}

  resolve(path: string): string {
    const exact = resolve(this.folder, path);
    // The same name as Windows writes it, or as macOS stores its accents.
    const forms = [path.replaceAll("\\", "/"), path.normalize("NFD")].filter((form) => form !== path);
    if (!forms.length || existsSync(exact)) return exact;
    return forms.map((form) => resolve(this.folder, form)).find((form) => existsSync(form)) ?? exact;
  }

  /** A path as results and messages give it: relative to the audit file, with forward slashes. */
  name(path: string): string {
    const file = this.resolve(path);
    const inside = file.startsWith(this.folder + sep);
    return (inside ? file.slice(this.folder.length + 1) : relative(this.folder, file)).replaceAll(sep, "/");
  }

  async bytes(path: string): Promise<Buffer> {
    const bytes = await readLimited(this.resolve(path), this.name(path), LIMITS.tableBytes);
    this.record(path, bytes.length, () => createHash("sha256").update(bytes).digest("hex"));
    return bytes;
  }

  async text(path: string, encoding?: string): Promise<string> {
    return decodeText(await this.bytes(path), this.name(path), encoding);
  }

  async table(path: string, options: ReadOptions): Promise<TableRead> {
    const read = await readTable(await this.bytes(path), this.name(path), options);
    const record = this.records.get(this.name(path))!;
    record.notes = [...new Set([...record.notes, ...read.notes])];
    return read;
  }

  async register(path: string): Promise<string> {
    const file = this.resolve(path);
    const size = await sizeOf(file, this.name(path));
    if (this.records.has(this.name(path))) return file;
    const sha256 = await checksumOf(file).catch((error: unknown) =>
      Promise.reject(unreadable(error, file, this.name(path))),
    );
    this.record(
      path,
      size,
      () => sha256,
      size > SAMPLED_ABOVE ? ["The checksum is of its size and sampled blocks."] : [],
    );
    return file;
  }

  async checksum(path: string): Promise<string | undefined> {
    const target = this.resolve(path);
    if (!existsSync(target)) return undefined;
    if (!isFolder(target)) return (await stat(target)).isFile() ? sha256Of(target) : undefined;
    const hash = createHash("sha256");
    for (const name of await filesUnder(target))
      hash.update(`${name}\0${await sha256Of(resolve(target, name))}\n`);
    return hash.digest("hex");
  }

  async *each(pattern: string, extensions: readonly string[]): AsyncIterable<FoundFile> {
    const target = this.resolve(pattern);
    const found = isFolder(target)
      ? (await filesUnder(target))
          .filter((name) => extensions.includes(extname(name).toLowerCase()))
          .map((name) => resolve(target, name))
      : existsSync(target)
        ? [target]
        : await filesMatching(pattern, this.folder);
    const hash = createHash("sha256");
    let total = 0;
    for (const file of found) {
      const path = this.name(file);
      const bytes =
        file === target ? await this.bytes(file) : await readLimited(file, path, LIMITS.textBytes);
      hash.update(`${path.normalize()}\0${bytes.length}\0`).update(bytes);
      total += bytes.length;
      yield { path, text: (encoding) => decodeText(bytes, path, encoding) };
    }
    this.record(pattern, total, () => hash.digest("hex"), [
      `${counted(found.length, "file")}, checksummed together.`,
    ]);
  }

  /** Whether a path is a folder, a glob, or a file whose start matches `format`. */
  async isOwnFormat(path: string, format: string): Promise<boolean> {
    const file = this.resolve(path);
    if (!existsSync(file)) return /[*?{]/.test(path);
    const stats = await stat(file);
    if (!stats.isFile()) return stats.isDirectory();
    // Without its zero bytes, UTF-16 reads as ASCII.
    const start = await headOf(file, 65_536).catch(() => Buffer.alloc(0));
    return new RegExp(format).test(start.toString("latin1").replaceAll("\0", ""));
  }

  inputs(): InputRecord[] {
    return [...this.records.values()].sort((a, b) => compareText(a.path, b.path));
  }

  private record(path: string, bytes: number, sha256: () => string, notes: string[] = []): void {
    const name = this.name(path);
    if (!this.records.has(name)) this.records.set(name, { path: name, bytes, sha256: sha256(), notes });
  }
}
