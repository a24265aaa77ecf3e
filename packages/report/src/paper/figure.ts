import { textWidth, THEME } from "../charts/theme.js";
import { markup, Markup } from "../html/markup.js";
import type { PaperFigure } from "./contents.js";

const MARGIN = 8;
const NARROWEST = 420;
const DPI = 300;
/** An SVG's pixel is a 96th of an inch, but sharp takes it for a 72nd. */
const SHARP_DENSITY = (DPI * 72) / 96;

/** A chart as a file that stands alone: on white, under its title and sample size. */
export async function drawFigure({ chart, tables, title, subtitle, caption }: PaperFigure): Promise<string> {
  const { renderSvg } = await import("../charts/svg.js");
  const drawn = await renderSvg(chart, { tables });
  const sizeOf = (side: string) =>
    Math.ceil(Number(new RegExp(`<svg[^>]*? ${side}="([\\d.]+)"`).exec(drawn)![1]));
  const width = Math.max(NARROWEST, sizeOf("width"));
  const lines = [
    ...wrap(title, 16, width).map((text) => ({ text, size: 14, weight: "bold" })),
    ...wrap(subtitle, 11, width).map((text) => ({ text, size: 11, weight: "normal" })),
  ];
  let top = MARGIN / 2;
  const heading = lines.map(
    ({ text, size, weight }) =>
      markup`<text x="${MARGIN}" y="${(top += size + 5)}" font-size="${size}" font-weight="${weight}">${text}</text>`,
  );
  const height = top + MARGIN + sizeOf("height");
  const svg = markup`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<title>${title}</title><desc>${caption}</desc>
<rect width="${width}" height="${height}" fill="#ffffff"/>
<g font-family="${THEME.font as string}" fill="#1f2328">${heading}</g>
<g transform="translate(0,${top + MARGIN})">${new Markup(drawn)}</g>
</svg>\n`;
  // XML allows no control character, even as an entity.
  return svg.text.replace(/[^\P{Cc}\t\n\r]|[\ufffe\uffff]/gu, " ");
}

/** Breaks text into lines that fit a width. A word that is too long for a line is broken too. */
function wrap(text: string, size: number, width: number): string[] {
  const fits = (line: string) => textWidth(line, size) <= width - 2 * MARGIN;
  const lines = [""];
  for (const word of text.match(/n = \S+\s*|\S+\s*/g) ?? [])
    for (const piece of fits(word) ? [word] : word) {
      if (fits(lines.at(-1) + piece.trimEnd())) lines[lines.length - 1] += piece;
      else lines.push(piece);
    }
  return lines.map((line) => line.trim()).filter(Boolean);
}

/** A figure at 300 dots per inch, with that density recorded in the file. */
export async function toPng(svg: string): Promise<Uint8Array> {
  const { default: sharp } = await import("sharp");
  return sharp(Buffer.from(svg), { density: SHARP_DENSITY })
    .flatten({ background: "#ffffff" })
    .withMetadata({ density: DPI })
    .png()
    .toBuffer();
}
