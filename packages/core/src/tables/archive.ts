import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { crc32, gunzip } from "node:zlib";
import yauzl from "yauzl";
import { LIMITS, megabytes, pastLimit } from "../base/limits.js";
import { InputError } from "../contract/errors.js";
import { hasTableEnding } from "../contract/table.js";
import { listed, quoted } from "../contract/text.js";
import { otherFormatError } from "./formats.js";

/** A file that was inside another. */
export interface Unpacked {
  bytes: Buffer;
  name: string;
}

/** Folders, and what macOS and Windows add to an archive. */
const LITTER = /\/$|^__MACOSX\/|(^|\/)(\.[^/]*|Thumbs\.db|desktop\.ini)$/i;
const NOTES = /(^|\/)(read_?me|licen[cs]e|citation)[^/]*$/i;

const tooLarge = (file: string, limit: number) =>
  pastLimit("the file is too large once unpacked", megabytes(limit), { file });

const damaged = (file: string, error: unknown) =>
  error instanceof InputError
    ? error
    : new InputError(`the file is damaged or cut short (${(error as Error).message}).`, {
        place: { file },
        fix: "Download or save it again.",
      });

export async function unpackGzip(
  { bytes, name }: Unpacked,
  file: string,
  limit: number = LIMITS.tableBytes,
): Promise<Unpacked> {
  try {
    const unpacked = await promisify(gunzip)(bytes, { maxOutputLength: limit, chunkSize: 2 ** 20 });
    return { bytes: unpacked, name: name.replace(/\.gz$/i, "") };
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE"
      ? tooLarge(file, limit)
      : damaged(file, error);
  }
}

/** The one table in a zip archive. Undefined if the archive is an xlsx workbook. */
export async function unpackZip({ bytes, name }: Unpacked, file: string): Promise<Unpacked | undefined> {
  try {
    const zip = await yauzl.fromBufferPromise(bytes, { validateEntrySizes: false });
    const entries: yauzl.Entry[] = [];
    for await (const entry of zip.eachEntry()) entries.push(entry);
    const has = (path: string) => entries.some(({ fileName }) => fileName === path);
    if (has("xl/workbook.bin")) throw otherFormatError("xlsb", file, name);
    if (entries.some(({ fileName }) => /^xl\/.*\.xml$/.test(fileName))) return undefined;
    if (has("content.xml") && has("mimetype")) throw otherFormatError("ods", file, name);
    if (has("Index/Document.iwa")) throw otherFormatError("numbers", file, name);

    const entry = chooseEntry(entries, file);
    if (entry.uncompressedSize > LIMITS.tableBytes) throw tooLarge(file, LIMITS.tableBytes);
    if (!entry.canDecodeFileData()) {
      throw new InputError("the zip archive has a password, or an unusual kind of compression.", {
        place: { file },
        fix: "Unpack it first.",
      });
    }
    // The declared size is within the limit. From here on, an entry that unpacks to more is an error.
    zip.validateEntrySizes = true;
    const unpacked = await buffer(await zip.openReadStreamPromise(entry));
    if (crc32(unpacked) !== entry.crc32) throw new Error("its checksum is wrong");
    return { bytes: unpacked, name: entry.fileName };
  } catch (error) {
    throw damaged(file, error);
  }
}

function chooseEntry(entries: yauzl.Entry[], file: string): yauzl.Entry {
  const files = entries.filter(({ fileName }) => !LITTER.test(fileName));
  const tables =
    files.length === 1
      ? files
      : files.filter(({ fileName }) => hasTableEnding(fileName) && !NOTES.test(fileName));
  if (tables.length === 1) return tables[0]!;
  const names = tables.map(({ fileName }) => quoted(fileName));
  throw new InputError(
    `the zip archive holds ${names.length ? `several tables: ${listed(names, 5)}` : "no table"}.`,
    { place: { file }, fix: "Unpack it, and name the file that you want." },
  );
}
