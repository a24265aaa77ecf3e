/** What a sheet shows that its cells' values do not: merged cells, and numbers padded with zeros. */
import { filledCells, isBlank } from "./grid.js";

export interface SheetLayout {
  merges: { top: number; left: number; bottom: number; right: number }[];
  padded: { row: number; at: number; padding: Padding }[];
}

/** A number format such as `00000` or `"P"000`. */
interface Padding {
  prefix: string;
  digits: number;
}

/** "A" is 0, and "AA" is 26. */
export const columnIndex = (letters: string) =>
  [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** The attributes of each element of this name, in any namespace. */
export function* elementsOf(xml: string, name: string): Generator<Record<string, string | undefined>> {
  for (const [, inside] of xml.matchAll(new RegExp(`<(?:\\w+:)?${name}(?=[\\s/>])([^<]*)`, "g"))) {
    const attributes: Record<string, string> = {};
    for (const [, key, , value] of inside!.matchAll(/[\s:](\w+)=(["'])([^<]*?)\2/g))
      attributes[key!] = value!.replace(/&(?:#(\w+)|(\w+));/g, (whole, code?: string, entity = "") =>
        code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[entity as string] ?? whole),
      );
    yield attributes;
  }
}

/** For each cell style of `styles.xml`, its padding, if it has one. */
export function readPaddings(styles: string): (Padding | undefined)[] {
  const codes = new Map(Array.from(elementsOf(styles, "numFmt"), (each) => [each.numFmtId, each.formatCode]));
  return Array.from(elementsOf(styles.split(/<\/?(?:\w+:)?cellXfs\b/)[1] ?? "", "xf"), ({ numFmtId }) => {
    const [, prefix = "", zeros] = /^((?:"[^"]*"|\\.)*)(00+)(?:;|$)/.exec(codes.get(numFmtId) ?? "") ?? [];
    return zeros ? { prefix: prefix.replace(/"|\\(.)/g, "$1"), digits: zeros.length } : undefined;
  });
}

export function readLayout(sheet: string, paddings: readonly (Padding | undefined)[]): SheetLayout {
  const layout: SheetLayout = { merges: [], padded: [] };
  for (const { ref = "" } of elementsOf(sheet, "mergeCell")) {
    const [from, to] = ref.split(":").map(positionOf);
    if (from && to) layout.merges.push({ top: from.row, left: from.at, bottom: to.row, right: to.at });
  }
  for (const { r = "", s = "0", t = "n" } of paddings.some(Boolean) ? elementsOf(sheet, "c") : []) {
    const padding = t === "n" && paddings[Number(s)];
    const position = padding && positionOf(r);
    if (position) layout.padded.push({ ...position, padding });
  }
  return layout;
}

function positionOf(address: string): { row: number; at: number } | undefined {
  const [, letters, digits] = /^([A-Z]+)(\d+)$/.exec(address) ?? [];
  return letters ? { row: Number(digits) - 1, at: columnIndex(letters) } : undefined;
}

/** Rewrites the cells as the sheet shows them. */
export function applyLayout(rows: string[][], { merges, padded }: SheetLayout): void {
  for (const { row, at, padding } of padded) {
    const whole = /^(\d+)(?:\.0+)?$/.exec(rows[row]?.[at] ?? "")?.[1];
    if (whole) rows[row]![at] = padding.prefix + whole.padStart(padding.digits, "0");
  }
  // A row with nothing of its own only makes the one above it taller.
  const hasContent = rows.map((row) => filledCells(row) > 0);
  const first = rows.findIndex((row) => filledCells(row) > 1);
  const hasHeadings = merges.some(
    ({ top, bottom, left, right }) => top === first && bottom === top && right > left,
  );
  for (const { top, left, bottom } of merges) {
    const value = rows[top]?.[left] ?? "";
    if (isBlank(value)) continue;
    for (let row = top + 1; row <= Math.min(bottom, rows.length - 1); row++) {
      if (!hasContent[row]) continue;
      // Merges cannot overlap in a sound workbook, and stopping here bounds the work in an unsound one.
      if (!isBlank(rows[row]![left] ?? "")) break;
      rows[row]![left] = value;
      // Under headings that span several columns, the lower row names the columns.
      if (top === first && hasHeadings) rows[top]![left] = "";
    }
  }
}
