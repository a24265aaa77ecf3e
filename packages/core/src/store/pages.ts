/**
 * Reads rows straight from a SQLite file's pages (https://sqlite.org/fileformat2.html). SQLite itself reads
 * nothing from a file with a bad header or a missing end, nor anything below a damaged page of a tree.
 */
import { isUtf8 } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";

export interface FoundRow {
  rowid: number;
  /** Undefined where a value is cut off, is not valid UTF-8, or is neither text nor null. */
  values: (string | null | undefined)[];
}

/** The size of a page in every store that evenhand creates. */
const PAGE_BYTES = 4096;
const TABLE_LEAF = 0x0d;
const LEAF_HEADER_BYTES = 8;
const POINTER_BYTES = 4;
/** The sizes of the serial types below 12: null, integers, a float and constants. */
const FIXED_BYTES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0];

type ReadPage = (number: number) => Buffer;

/** Every row on a leaf page of any table. Some may be garbled, or be stale copies on a free page. */
export function* scanRows(file: string): Generator<FoundRow> {
  const descriptor = openSync(file, "r");
  const read = (position: number, length: number) => {
    const bytes = Buffer.alloc(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
  };
  try {
    const size = findPageSize(read(0, 18));
    const readPage: ReadPage = (number) => read((number - 1) * size, size);
    // The first page holds only the header and the schema.
    for (let number = 2, page; (page = readPage(number)).length > LEAF_HEADER_BYTES; number++) {
      if (page[0] !== TABLE_LEAF) continue;
      const cells = Math.min(page.readUInt16BE(3), Math.floor((page.length - LEAF_HEADER_BYTES) / 2));
      for (let cell = 0; cell < cells; cell++) {
        try {
          yield readCell(page.subarray(page.readUInt16BE(LEAF_HEADER_BYTES + 2 * cell)), size, readPage);
        } catch (error) {
          // A garbled cell points outside its page.
          if (!(error instanceof RangeError)) throw error;
        }
      }
    }
  } finally {
    closeSync(descriptor);
  }
}

function findPageSize(header: Buffer): number {
  if (header.length < 18 || header.toString("latin1", 0, 16) !== "SQLite format 3\0") return PAGE_BYTES;
  const size = header.readUInt16BE(16) === 1 ? 65_536 : header.readUInt16BE(16);
  return size >= 512 && Number.isInteger(Math.log2(size)) ? size : PAGE_BYTES;
}

function readCell(cell: Buffer, pageSize: number, readPage: ReadPage): FoundRow {
  const [length, afterLength] = readVarint(cell, 0);
  const [rowid, start] = readVarint(cell, afterLength);
  const local = bytesOnPage(length, pageSize);
  const parts = [cell.subarray(start, start + local)];
  // The rest is on a chain of overflow pages, each of which starts with the number of the next.
  const seen = new Set<number>();
  let link = cell.subarray(start + local);
  for (
    let left = length - local;
    left > 0 && link.length >= POINTER_BYTES;
    left -= pageSize - POINTER_BYTES
  ) {
    const next = link.readUInt32BE(0);
    if (next === 0 || seen.has(next)) break;
    seen.add(next);
    link = readPage(next);
    parts.push(link.subarray(POINTER_BYTES, POINTER_BYTES + left));
  }
  return { rowid, values: readRecord(Buffer.concat(parts)) };
}

/** How much of a record the format keeps on its leaf page. */
function bytesOnPage(length: number, pageSize: number): number {
  const most = pageSize - 35;
  if (length <= most) return length;
  const least = Math.floor(((pageSize - 12) * 32) / 255) - 23;
  const fitted = least + ((length - least) % (pageSize - POINTER_BYTES));
  return fitted <= most ? fitted : least;
}

function readRecord(record: Buffer): FoundRow["values"] {
  const values: FoundRow["values"] = [];
  const [headerLength, firstType] = readVarint(record, 0);
  for (let at = firstType, start = headerLength; at < headerLength;) {
    const [type, next] = readVarint(record, at);
    const length = FIXED_BYTES[type] ?? Math.floor((type - 12) / 2);
    const bytes = record.subarray(start, start + length);
    const isText = type >= 13 && type % 2 === 1 && bytes.length === length && isUtf8(bytes);
    values.push(type === 0 ? null : isText ? bytes.toString() : undefined);
    [at, start] = [next, start + length];
  }
  return values;
}

function readVarint(bytes: Buffer, start: number): [value: number, end: number] {
  let value = 0;
  for (let at = start; at < start + 7; at++) {
    const byte = bytes.readUInt8(at);
    value = value * 128 + (byte & 0x7f);
    if (byte < 0x80) return [value, at + 1];
  }
  throw new RangeError("No length or id in a store is this large.");
}
