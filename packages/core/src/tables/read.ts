import { LIMITS, pastLimit } from "../base/limits.js";
import { InputError } from "../contract/errors.js";
import { quoted } from "../contract/text.js";
import type { Unpacked } from "./archive.js";
import { toUtf8 } from "./decode.js";
import { readDelimited } from "./delimited.js";
import { binaryFormatOf, refuseOtherFormats } from "./formats.js";
import type { Frame, ReadContext, ReadOptions } from "./grid.js";
import { looksLikeJson, readJson } from "./json.js";
import { withoutSurveyHeaders } from "./survey.js";
import { DataTable } from "./table.js";

export interface TableRead {
  table: DataTable;
  notes: string[];
  warnings: string[];
}

/** The one reader of users' tables. The format is told from the content, not the name. */
export async function readTable(bytes: Buffer, file: string, options: ReadOptions = {}): Promise<TableRead> {
  const context: ReadContext = { ...options, file, notes: [], warnings: [] };
  const frame = withoutSurveyHeaders(await readFrame({ bytes, name: file }, context), context);
  if (frame.size === 0) {
    throw new InputError("the table has a header but no rows.", { place: { file }, fix: "Export it again." });
  }
  return { table: DataTable.of(file, frame), notes: context.notes, warnings: context.warnings };
}

async function readFrame(content: Unpacked, context: ReadContext, packing = 0): Promise<Frame> {
  const { file } = context;
  const format = binaryFormatOf(content.bytes);
  if (!format) return readText(content, context);
  if (format === "Parquet") return (await import("./parquet.js")).readParquet(content.bytes, context);
  const { unpackGzip, unpackZip } = await import("./archive.js");
  const inner = await (format === "gzip" ? unpackGzip(content, file) : unpackZip(content, file));
  if (!inner) return (await import("./workbook.js")).readXlsx(content.bytes, context);
  if (packing === LIMITS.packing)
    throw pastLimit("the file is an archive of archives", `${LIMITS.packing} levels`, { file }, "Unpack it.");
  context.notes.push(format === "zip" ? `Read ${quoted(inner.name)} in the archive.` : "Unpacked with gzip.");
  return readFrame(inner, context, packing + 1);
}

async function readText({ bytes, name }: Unpacked, context: ReadContext): Promise<Frame> {
  const place = { file: context.file };
  refuseOtherFormats(bytes, context.file, name);
  const utf8 = await toUtf8(bytes, context.file, context.notes, context.encoding);
  const head = utf8.toString("utf8", 0, 10_000);
  const start = head.slice(0, 200).trimStart();
  if (/^<(!doctype|html|\?xml)/i.test(start)) {
    throw new InputError("the file is a web page or XML, not a table.", {
      place,
      fix: "Download the raw file.",
    });
  }
  if (start.startsWith("version https://git-lfs")) {
    throw new InputError("the file is a Git LFS pointer, not the table.", {
      place,
      fix: "Run `git lfs pull`.",
    });
  }
  const namedJson = /\.(json|jsonl|ndjson)$/i.test(name) && /^[[{]/.test(start);
  return namedJson || looksLikeJson(head) ? readJson(utf8, context) : readDelimited(utf8, context);
}
