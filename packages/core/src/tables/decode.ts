import { isAscii, isUtf8 } from "node:buffer";
import { LIMITS, megabytes, pastLimit } from "../base/limits.js";
import { InputError } from "../contract/errors.js";

const SAVE_AS_UTF8 = "Save it as UTF-8.";
const MARK = Buffer.from("\ufeff");

/** A text file's content in NFC, with `\n` line ends and no byte-order mark. */
export async function decodeText(bytes: Buffer, file: string, notes: string[] = []): Promise<string> {
  return textOf(await toUtf8(bytes, file, notes), file);
}

/** The text of what `toUtf8` gave, in NFC. */
export function textOf(utf8: Buffer, file: string, fix?: string): string {
  checkLength(utf8, file, fix);
  return isAscii(utf8) ? utf8.toString("latin1") : utf8.toString("utf8").normalize("NFC");
}

/** A text file as UTF-8, with `\n` line ends and no byte-order mark. A clean one is not copied. */
export async function toUtf8(original: Buffer, file: string, notes: string[]): Promise<Buffer> {
  const whole = await decodeBytes(original, file, notes);
  const bytes = whole.subarray(whole.subarray(0, 3).equals(MARK) ? 3 : 0);
  // Concatenated files carry a mark in the middle, and fixed-width exports pad with NUL.
  if (![0x0d, 0, MARK].some((unwanted) => bytes.includes(unwanted))) return bytes;
  const tidy = Buffer.allocUnsafe(bytes.length);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at]!;
    if (byte === 0x0d) {
      if (bytes[at + 1] !== 0x0a) tidy[length++] = 0x0a;
    } else if (byte === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf) at += 2;
    else if (byte !== 0) tidy[length++] = byte;
  }
  return tidy.subarray(0, length);
}

/** The line on which a position of `text` falls. */
export function lineAt(text: string | Buffer, position: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < position; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

function checkLength({ length }: Buffer, file: string, fix?: string): void {
  if (length > LIMITS.textBytes)
    throw pastLimit(
      `the file is ${megabytes(length)}`,
      `${megabytes(LIMITS.textBytes)} in this format`,
      { file },
      fix,
    );
}

async function decodeBytes(bytes: Buffer, file: string, notes: string[]): Promise<Buffer> {
  refuseBinary(bytes, file);
  const wide = wideEncoding(bytes);
  if (!wide && isUtf8(bytes)) return bytes;
  checkLength(bytes, file, SAVE_AS_UTF8);
  if (wide) {
    if (bytes.length % 2 !== 0) {
      throw new InputError(`the file is ${wide} text that ends in the middle of a character.`, {
        place: { file },
        fix: "Copy or export it again.",
      });
    }
    notes.push(`Read as ${wide}.`);
    return convert(bytes, wide);
  }

  const raw = bytes.toString("latin1");
  const utf8 = /[\xc2-\xc5][\x80-\xbf]|[\xe2-\xef][\x80-\xbf]{2}/.test(raw);
  const otherScript = raw.search(/[\x80-\xff]{4}/);
  if (utf8 || otherScript >= 0) {
    const lenient = bytes.toString("utf8");
    throw new InputError(
      utf8
        ? "the file mixes UTF-8 with another encoding, or is in a regional one, so its letters cannot be read safely."
        : "the file is in a regional encoding that it does not name, so its letters cannot be read safely.",
      { place: { file, line: lineAt(lenient, lenient.indexOf("\ufffd")) }, fix: SAVE_AS_UTF8 },
    );
  }
  notes.push("Read as Latin-1 (Windows-1252), since it is not UTF-8.");
  return convert(bytes, "windows-1252");
}

async function convert(bytes: Buffer, encoding: string): Promise<Buffer> {
  const { default: iconv } = await import("iconv-lite");
  return Buffer.from(iconv.decode(bytes, encoding));
}

function wideEncoding(bytes: Buffer): string | undefined {
  const start = bytes.toString("hex", 0, 4);
  if (start === "fffe0000") return "UTF-32LE";
  if (start === "0000feff") return "UTF-32BE";
  if (start.startsWith("fffe")) return "UTF-16LE";
  if (start.startsWith("feff")) return "UTF-16BE";
  // Without a mark, UTF-16 shows as a zero in every other byte.
  const head = bytes.subarray(0, 2000);
  const zeros = (parity: number) => head.filter((byte, at) => at % 2 === parity && byte === 0).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (odd > head.length / 4 && even < odd / 8) return "UTF-16LE";
  if (even > head.length / 4 && odd < even / 8) return "UTF-16BE";
  return undefined;
}

const OTHER_FORMATS: [signature: string, what: string, fix: string][] = [
  ["d0cf11e0", "an old or password-protected Excel workbook", "Save it as xlsx with no password, or as CSV."],
  ["1f8b", "compressed with gzip", "Unpack it first."],
  ["504b0304", "a zip archive", "Unpack it first."],
  ["50415231", "a Parquet file", "Export it as CSV."],
  ["25504446", "a PDF", "Export the data as CSV."],
  ["89504e47", "a PNG image", "Point to a text file instead."],
  ["ffd8ff", "a JPEG image", "Point to a text file instead."],
];

function refuseBinary(bytes: Buffer, file: string): void {
  const start = bytes.toString("hex", 0, 4);
  const known = OTHER_FORMATS.find(([signature]) => start.startsWith(signature));
  if (known) throw new InputError(`the file is ${known[1]}, not text.`, { place: { file }, fix: known[2] });
  const head = bytes.subarray(0, 2000);
  if (!wideEncoding(bytes) && head.filter((byte) => byte > 0 && byte < 9).length > head.length / 100) {
    throw new InputError("the file holds binary data, not text.", { place: { file }, fix: SAVE_AS_UTF8 });
  }
}
