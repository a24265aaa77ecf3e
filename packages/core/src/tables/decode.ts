import { isAscii, isUtf8 } from "node:buffer";
import { LIMITS, megabytes, pastLimit } from "../base/limits.js";
import { convertToUtf8 } from "../contract/encoding.js";
import { InputError } from "../contract/errors.js";
import { binaryFormatOf, refuseOtherFormats } from "./formats.js";

const NAME_ENCODING =
  "Save it as UTF-8, or name its encoding in its dataset or plugin, as in `encoding: shift_jis`.";
const BOM = Buffer.from("\ufeff");

/** A text file's content in NFC, with `\n` line ends and no byte-order mark. */
export async function decodeText(bytes: Buffer, file: string, encoding?: string): Promise<string> {
  refuseOtherFormats(bytes, file);
  const format = binaryFormatOf(bytes);
  if (format) {
    throw new InputError(`the file is a ${format} file, not text.`, {
      place: { file },
      fix: format === "Parquet" ? "Export it as text." : "Unpack it first.",
    });
  }
  return decodeUtf8(await toUtf8(bytes, file, [], encoding), file);
}

/** The text of what `toUtf8` gave, in NFC. */
export function decodeUtf8(utf8: Buffer, file: string, fix?: string): string {
  checkLength(utf8, file, fix);
  return isAscii(utf8) ? utf8.toString("latin1") : utf8.toString("utf8").normalize("NFC");
}

/** A text file as UTF-8, with `\n` line ends and no byte-order mark. A clean one is not copied. */
export async function toUtf8(bytes: Buffer, file: string, notes: string[], named?: string): Promise<Buffer> {
  const refusal = (cause: string, line?: number) =>
    new InputError(`the file ${cause}.`, { place: { file, line }, fix: NAME_ENCODING });

  // A UTF-8 byte-order mark outranks the name: it shows that the file has been saved again.
  const declared = bytes.subarray(0, 3).equals(BOM) ? undefined : named;
  const known = declared ?? detectUtf16(bytes);
  let utf8 = bytes;
  if ((known && !/^utf-?8$/i.test(known)) || !isUtf8(bytes)) {
    checkLength(bytes, file, "Save it as UTF-8.");
    const chunks: Buffer[] = [];
    for await (const chunk of convertToUtf8([bytes], known ?? "windows-1252")) chunks.push(chunk);
    utf8 = Buffer.concat(chunks);
    if (declared && utf8.includes("\ufffd"))
      throw refusal(`is not valid ${declared}`, lineAt(utf8, utf8.indexOf("\ufffd")));
    if (/^utf-?16/i.test(known ?? "") && bytes.length % 2)
      throw refusal(`is ${known} text that ends in the middle of a character`);
    notes.push(known ? `Read as ${known}.` : "Read as Latin-1 (Windows-1252), since it is not UTF-8.");
  }
  if (utf8.includes(0))
    throw refusal(
      "holds a NUL character, so it is binary data or padded text",
      lineAt(utf8, utf8.indexOf(0)),
    );
  const doubt = !known && utf8 !== bytes && whyNotLatin1(bytes.toString("latin1"));
  if (doubt) {
    const lenient = bytes.toString("utf8");
    throw refusal(
      `${doubt}, so its letters cannot be read safely`,
      lineAt(lenient, lenient.indexOf("\ufffd")),
    );
  }
  return normalizeLines(utf8.subarray(utf8.subarray(0, 3).equals(BOM) ? 3 : 0));
}

/** Throws if there is no encoding of this name. */
export async function checkEncoding(encoding: string): Promise<true> {
  await convertToUtf8([], encoding).next();
  return true;
}

/** The line on which a position of `text` falls. */
export function lineAt(text: string | Buffer, position: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < position; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/** UTF-16 shows in its byte-order mark, or else as a zero in every other byte. */
function detectUtf16(bytes: Buffer): string | undefined {
  const head = bytes.subarray(0, 2000);
  const mark = head.toString("hex", 0, 2);
  const zeros = (parity: number) => head.filter((byte, at) => at % 2 === parity && byte === 0).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (mark === "fffe" || (odd > head.length / 4 && even < odd / 8)) return "UTF-16LE";
  if (mark === "feff" || (even > head.length / 4 && odd < even / 8)) return "UTF-16BE";
  return undefined;
}

function whyNotLatin1(raw: string): string | undefined {
  if (/[\xc2-\xc5][\x80-\xbf]|[\xe2-\xef][\x80-\xbf]{2}/.test(raw))
    return "mixes UTF-8 with another encoding, or is in a regional one";
  return /[\x80-\xff]{4}/.test(raw) ? "is in a regional encoding that it does not name" : undefined;
}

/** Ends lines with `\n`, and drops the byte-order marks of joined files. A table can be too long for a string. */
function normalizeLines(bytes: Buffer): Buffer {
  if (!bytes.includes(0x0d) && !bytes.includes(BOM)) return bytes;
  const result = Buffer.allocUnsafe(bytes.length);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at]!;
    if (byte === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf) at += 2;
    else if (byte !== 0x0d) result[length++] = byte;
    else if (bytes[at + 1] !== 0x0a) result[length++] = 0x0a;
  }
  return result.subarray(0, length);
}

function checkLength({ length }: Buffer, file: string, fix?: string): void {
  const limit = `${megabytes(LIMITS.textBytes)} in this format`;
  if (length > LIMITS.textBytes) throw pastLimit(`the file is ${megabytes(length)}`, limit, { file }, fix);
}
