/** Draws the scorecard: a dot for each estimate and a line for its interval, labelled directly. */
import { markup, type Markup } from "../html/markup.js";
import {
  describeEstimate,
  formatEstimate,
  isInPoints,
  systemsIn,
  type Estimate,
  type ScoreRow,
} from "../overview/scorecard.js";
import { FONT, GRID, INK, MUTED, PALETTE, textWidth, wrapText } from "./theme.js";

const LINE_HEIGHT = 16;
const MIN_COLUMN_WIDTH = 165;
const TITLE_SHARE = 0.31;

/**
 * With room, the rows that compare systems come first, with a column for each system. In the other rows, and in all of
 * them without room, each system has a line of its own.
 */
export function drawScorecard(rows: readonly ScoreRow[], width: number): string {
  const isNamed = systemsIn(rows).length > 1;
  const compared = rows.filter(({ estimates }) => estimates.length > 1);
  const systems = systemsIn(compared);
  const titleWidth = Math.round(width * TITLE_SHARE);
  const columnWidth = (width - titleWidth) / systems.length;
  const inColumns = compared.length > 0 && columnWidth >= MIN_COLUMN_WIDTH;
  const left = inColumns || width > 700 ? titleWidth : 0;
  const parts: Markup[] = inColumns
    ? systems.map((system, at) =>
        text(left + at * columnWidth + 8, 14, clip(system, 14, columnWidth - 16), { size: 14, bold: true }),
      )
    : [];
  let top = inColumns ? 23 : 1;
  for (const row of inColumns ? new Set([...compared, ...rows]) : rows) {
    const title = drawTitle(row, top, (left || width) - 16);
    const position = createScale(row, rows);
    parts.push(markup`<path d="M0 ${top}H${width}" stroke="${GRID}"/>`, title.drawn);
    let bottom = left ? top + 6 : title.bottom;
    if (inColumns && compared.includes(row)) {
      for (const estimate of row.estimates) {
        const x = left + systems.indexOf(estimate.system) * columnWidth + 8;
        parts.push(
          drawValue(row, estimate, x, top + 19, "start"),
          drawInterval(row, estimate, (value) => x + 4 + position(value) * (columnWidth - 36), top + 35),
        );
        if (row.largest === estimate.system)
          parts.push(text(x, top + 56, "largest gap", { size: 11, bold: true }));
      }
      for (const [at, system] of systems.entries())
        if (!row.estimates.some((each) => each.system === system))
          parts.push(
            text(left + at * columnWidth + 8, top + 19, "see its tables", { size: 11, fill: MUTED }),
          );
      bottom = top + (row.largest ? 56 : 44);
    } else {
      for (const estimate of row.estimates) {
        const name = `${isNamed ? estimate.system : ""}${row.largest === estimate.system ? " (largest gap)" : ""}`;
        // Beside the title, the name and value share a line above the interval unless there is room for all three.
        const isInline = width > 700;
        const [nameWidth, valueWidth] = isInline ? [isNamed ? 170 : 0, 175] : [0, 0];
        const y = bottom + (isInline ? 13 : 26);
        const textY = isInline ? y + 4 : y - 12;
        parts.push(
          text(left && left + 8, textY, clip(name, 12, isInline ? nameWidth - 12 : width - left - 140), {
            size: 12,
          }),
          drawValue(row, estimate, width - 1, textY, "end"),
          drawInterval(
            row,
            estimate,
            (value) => left + nameWidth + 6 + position(value) * (width - left - nameWidth - valueWidth - 12),
            y,
          ),
        );
        bottom = y + 8;
      }
    }
    top = Math.max(bottom, title.bottom) + 6;
  }
  const description = rows
    .map(
      (row) =>
        `${row.title}, ${row.unit}: ${row.estimates.map((each) => `${each.system} ${describeEstimate(row, each)}`).join("; ")}.`,
    )
    .join(" ");
  return markup`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${top}" viewBox="0 0 ${width} ${top}" font-family="${FONT}" role="img" aria-label="${description}">${parts}</svg>`
    .text;
}

/** Maps a value to 0..1. Rows in the same unit share a scale, and ratios get a logarithmic one. */
function createScale(row: ScoreRow, rows: readonly ScoreRow[]): (value: number) => number {
  const values = rows
    .filter(({ unit, neutral }) => unit === row.unit && neutral === row.neutral)
    .flatMap(({ estimates }) => estimates.flatMap(({ value, low, high }) => [value, low, high]))
    .concat(row.neutral ?? 0)
    .filter((value) => value !== null);
  const transform =
    row.neutral === 1 && values.every((value) => value > 0) ? Math.log : (value: number) => value;
  const [least, most] = [transform(Math.min(...values)), transform(Math.max(...values))];
  return (value) => (most > least ? (transform(value) - least) / (most - least) : 0.5);
}

function drawTitle(row: ScoreRow, top: number, width: number) {
  const { title, unit, neutral, column } = row;
  const isPercent = column.format === "percent" && !isInPoints(row);
  const none = neutral === undefined ? "" : `; no gap is ${isPercent ? `${neutral * 100}%` : neutral}`;
  const titles = wrapText(title, 13 * 1.06, width);
  const lines = [...titles, ...wrapText(unit + none, 11, width)];
  const drawn = lines.map((line, at) =>
    text(
      0,
      top + 19 + at * LINE_HEIGHT,
      line,
      at < titles.length ? { size: 13, bold: true } : { size: 11, fill: MUTED },
    ),
  );
  return { drawn: markup`${drawn}`, bottom: top + 8 + lines.length * LINE_HEIGHT };
}

function drawValue(row: ScoreRow, estimate: Estimate, x: number, y: number, anchor: string): Markup {
  const [value, interval] = formatEstimate(row, estimate);
  return markup`<text x="${x}" y="${y}" text-anchor="${anchor}" font-size="11" fill="${MUTED}"><tspan font-size="13" font-weight="bold" fill="${estimate.clear === false ? MUTED : INK}">${value}</tspan>${interval && ` (${interval})`}</text>`;
}

function drawInterval(
  { neutral }: ScoreRow,
  { value, low, high, clear }: Estimate,
  toX: (value: number) => number,
  y: number,
): Markup {
  if (value === null) return markup``;
  const x = (number: number) => toX(number).toFixed(1);
  const colour = clear === false ? MUTED : PALETTE[0];
  return markup`${
    neutral !== undefined &&
    markup`<path d="M${x(neutral)} ${y}H${x(value)}" stroke="${GRID}" stroke-width="6"/><path d="M${x(neutral)} ${y - 9}v18" stroke="${MUTED}"/>`
  }${low !== null && high !== null && markup`<path d="M${x(low)} ${y}H${x(high)}" stroke="${colour}" stroke-width="2.5"/>`}<circle cx="${x(value)}" cy="${y}" r="4" stroke="${colour}" stroke-width="1.5" fill="${clear === false ? "#ffffff" : colour}"${clear === false && markup` class="hollow"`}/>`;
}

function text(
  x: number,
  y: number,
  words: string,
  {
    size,
    bold = false,
    fill = INK,
    anchor = "start",
  }: { size: number; bold?: boolean; fill?: string; anchor?: string },
): Markup {
  return markup`<text x="${x}" y="${y}" font-size="${size}" fill="${fill}" text-anchor="${anchor}"${bold && markup` font-weight="bold"`}>${words}</text>`;
}

/** Shortens a text to a width. */
function clip(words: string, size: number, width: number): string {
  if (!words || textWidth(words, size) <= width) return words;
  const letters = Array.from(words).slice(0, width);
  while (letters.length && textWidth(`${letters.join("")}\u2026`, size) > width) letters.pop();
  return `${letters.join("")}\u2026`;
}
