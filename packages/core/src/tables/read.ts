import { InputError } from "../contract/errors.js";
import { toUtf8 } from "./decode.js";
import { readDelimited } from "./delimited.js";
import type { Frame, ReadContext, ReadOptions } from "./grid.js";
import { looksLikeJson, readJson } from "./json.js";
import { DataTable } from "./table.js";

export interface TableRead {
  table: DataTable;
  notes: string[];
  warnings: string[];
}

/** The one reader of users' tables. The format is told from the content, not the name. */
export async function readTable(bytes: Buffer, file: string, options: ReadOptions = {}): Promise<TableRead> {
  const context: ReadContext = { ...options, file, notes: [], warnings: [] };
  const frame = await readFrame(bytes, context);
  if (frame.size === 0) {
    throw new InputError("the table has a header but no rows.", { place: { file }, fix: "Export it again." });
  }
  return { table: DataTable.of(file, frame), notes: context.notes, warnings: context.warnings };
}

async function readFrame(bytes: Buffer, context: ReadContext): Promise<Frame> {
  const place = { file: context.file };
  if (bytes.toString("latin1", 0, 4) === "PK\x03\x04") {
    const { readXlsx } = await import("./workbook.js");
    return readXlsx(bytes, context);
  }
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
  const namedJson = /\.(json|jsonl|ndjson)$/i.test(context.file) && /^[[{]/.test(start);
  return namedJson || looksLikeJson(head) ? readJson(utf8, context) : readDelimited(utf8, context);
}
