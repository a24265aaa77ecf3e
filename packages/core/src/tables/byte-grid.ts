import { isAscii } from "node:buffer";
import { byteColumn, cellText, isVisible, type ByteCells, type ByteRows } from "./byte-column.js";
import { once, pickCodes } from "./column.js";
import { isBlank, type Grid } from "./grid.js";
import { QUOTE, type Split } from "./split.js";

/** Delimited text, left as the bytes that it came in. */
export class ByteGrid implements Grid {
  readonly size: number;
  /** Each row's line, if some cells run over several. */
  lines?: Int32Array;
  private readonly firsts: Int32Array;
  private readonly cells: ByteCells;

  constructor(bytes: Buffer, { rows, firsts, ends }: Split) {
    const hasBrackets = once(() => [...")]}"].some((bracket) => bytes.includes(bracket)));
    [this.size, this.firsts, this.cells] = [
      rows,
      firsts,
      { bytes, ends, ascii: isAscii(bytes), hasBrackets },
    ];
  }

  width(row: number): number {
    return this.firsts[row + 1]! - this.firsts[row]!;
  }

  cell(row: number, at: number): string {
    return at < this.width(row) ? cellText(this.cells, this.firsts[row]! + at) : "";
  }

  isBlank(row: number, at: number): boolean {
    return this.plainStart(row, at) < 0 && isBlank(this.cell(row, at));
  }

  lineOf(row: number): number {
    return this.lines?.[row] ?? row + 1;
  }

  findBlankOrNamed(at: number, name: string): Uint8Array {
    const { bytes } = this.cells;
    const found = new Uint8Array(this.size);
    // The name's first visible ASCII characters. Setting this bit makes a letter lower case.
    const letters = Uint8Array.from(/^[!#-~]*/.exec(name)![0], (letter) => letter.charCodeAt(0) | 32);
    for (let row = 0; row < found.length; row++) {
      const start = this.plainStart(row, at);
      let same = 0;
      while (start >= 0 && same < letters.length && (bytes[start + same]! | 32) === letters[same]) same++;
      if (start < 0 || same === letters.length) found[row] = 1;
    }
    return found;
  }

  select(rows: Int32Array): ReturnType<Grid["select"]> {
    const { firsts, lines } = this;
    const [top = 0] = rows;
    const [first, step] = [firsts[top]!, this.width(top)];
    let even = 0;
    while (even < rows.length && rows[even] === top + even && firsts[top + even] === first + even * step)
      even++;
    // Most tables are one block of equally wide rows, which needs no list of where each starts.
    const isBlock = even === rows.length && !lines;
    return selectRows(
      this.cells,
      { size: rows.length, first, step, firsts: isBlock ? undefined : pickCodes(firsts, rows) },
      isBlock ? top + 1 : rows.map((row) => this.lineOf(row)),
    );
  }

  /** Where a cell's text starts, if that is with a visible ASCII character. Otherwise -1. */
  private plainStart(row: number, at: number): number {
    if (at >= this.width(row)) return -1;
    const { bytes, ends } = this.cells;
    const cell = this.firsts[row]! + at;
    let start = ends.start(cell);
    if (ends.quotes(cell) === 1 && bytes[start] === QUOTE) start++;
    return start < ends.end(cell) && isVisible(bytes[start]!) ? start : -1;
  }
}

/**
 * Kept outside the grid, so that the result does not hold the grid's lists in memory.
 * @param lines Each row's line, or the first row's if the others follow it.
 */
function selectRows(
  cells: ByteCells,
  rows: ByteRows,
  lines: Int32Array | number,
): ReturnType<Grid["select"]> {
  return {
    size: rows.size,
    column: (at) => byteColumn(cells, rows, at),
    lineOf: (row) => (typeof lines === "number" ? lines + row : lines[row]!),
  };
}
