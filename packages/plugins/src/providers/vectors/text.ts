import { counted, grouped, quoted, type InputError } from "evenhand/plugin";
import { DOWNLOAD_AGAIN, type ByteReader } from "./bytes.js";
import { eachLine, isNumber } from "./lines.js";
import { decodeToken, WordFilter } from "./wanted.js";

/** Splits a row at spaces and tabs only, since a token may hold a no-break space. */
export const splitFields = (line: string) =>
  line.split(/[ \t]+/).filter((field, at) => field !== "" || at === 0);

/** word2vec and fastText text, whose first line gives the size, and GloVe, which has no such line. */
export async function readText(
  bytes: ByteReader,
  words: readonly string[],
  dimensions: number,
  declared?: number,
): Promise<Map<string, Float64Array>> {
  const { buffer } = bytes;
  const wanted = new WordFilter<Float64Array>(words, bytes.counter);
  /** A wanted word's rows that have one number too many. They are errors unless the word has another row. */
  const overlong = new Map<string, InputError>();
  let rows = declared === undefined ? 0 : -1;
  const last = { line: 1, text: "" };

  const take = (text: string, line: number) => {
    const fields = splitFields(text);
    const numbers =
      fields.length -
      1 -
      Math.max(
        0,
        fields.findLastIndex((field) => !isNumber(field)),
      );
    // The numbers are the last fields, so that a token may hold spaces, as GloVe's ". . ." does.
    const token = fields.slice(0, -dimensions).join(" ");
    if (numbers >= dimensions) {
      wanted.offer(token, () => Float64Array.from(fields.slice(-dimensions), Number));
      if (numbers === dimensions || !fields.at(-dimensions - 1)!.includes(".")) return;
    }
    const word = [fields.slice(0, fields.length - numbers).join(" "), token, fields[0]!].find((each) =>
      wanted.has(each),
    );
    if (word === undefined) return;
    const stray =
      fields.length === dimensions + 1 &&
      fields.slice(word.split(" ").length).find((field) => !isNumber(field));
    const cause = stray
      ? `has ${quoted(stray)}, which is not a number`
      : `has ${counted(numbers, "number")}, not ${dimensions}`;
    const fault = bytes.fault(`the row for ${quoted(word)} ${cause}.`, line, DOWNLOAD_AGAIN);
    if (numbers < dimensions) throw fault;
    overlong.set(word, fault);
  };

  await eachLine(bytes, (start, end, line) => {
    if (++rows === 0) return;
    if (bytes.counter.next())
      bytes.counter.keep(
        splitFields(decodeToken(buffer, start, end))
          .slice(0, -dimensions)
          .join(" "),
      );
    if (wanted.mayStart(buffer, start, end)) take(decodeToken(buffer, start, end), line);
    // Only a row near the end of the window can be the file's last.
    if (bytes.end - end < 1024) Object.assign(last, { line, text: buffer.toString("latin1", start, end) });
  });

  const ending = splitFields(last.text);
  if (last.text && (ending.length <= dimensions || !isNumber(ending.at(-1)!))) {
    throw bytes.fault(
      `the file is cut short: its last row has ${ending.slice(1).filter(isNumber).length} of ${dimensions} numbers.`,
      last.line,
      DOWNLOAD_AGAIN,
    );
  }
  if (declared !== undefined && rows < declared) {
    throw bytes.fault(
      `the file is cut short: it ends after ${grouped(rows)} of the ${counted(declared, "word")} that its first line declares.`,
      last.line,
      "Download it again. If you shortened it on purpose, correct its first line.",
    );
  }
  for (const [word, fault] of overlong) if (!wanted.found.has(word)) throw fault;
  return wanted.found;
}
