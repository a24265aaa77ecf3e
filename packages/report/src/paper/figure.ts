import { counted } from "@evenhand/core/results";
import { FONT, INK, textWidth } from "../charts/theme.js";
import { markup, Markup } from "../html/markup.js";
import { joinSentences, type PaperFigure } from "./contents.js";

export interface DrawnFigure {
  stem: string;
  svg: string;
  caption: string;
}

const MARGIN = 8;
const NARROWEST = 420;
const DPI = 300;
/** An SVG's pixel is a 96th of an inch, but sharp takes it for a 72nd. */
const SHARP_DENSITY = (DPI * 72) / 96;

/** A chart as a file that stands alone: on white, under its title and sample size. */
export async function drawFigure({
  stem,
  title,
  heading,
  sample,
  note,
  draw,
}: PaperFigure): Promise<DrawnFigure> {
  const drawn = await draw();
  const size = sample ?? describeMarks(drawn);
  const subtitle = joinSentences(heading, size);
  const caption = joinSentences(title, heading, size && !note?.includes(size) && size, note);
  const sizeOf = (side: string) =>
    Math.ceil(Number(new RegExp(`<svg[^>]*? ${side}="([\\d.]+)"`).exec(drawn)![1]));
  const width = Math.max(NARROWEST, sizeOf("width") + 2 * MARGIN);
  const lines = [
    ...wrap(title, 16, width).map((text) => ({ text, size: 14, weight: "bold" })),
    ...wrap(subtitle, 11, width).map((text) => ({ text, size: 11, weight: "normal" })),
  ];
  let top = MARGIN / 2;
  const texts = lines.map(
    ({ text, size, weight }) =>
      markup`<text x="${MARGIN}" y="${(top += size + 5)}" font-size="${size}" font-weight="${weight}">${text}</text>`,
  );
  const height = top + 2 * MARGIN + sizeOf("height");
  const svg = markup`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<title>${title}</title><desc>${caption}</desc>
<rect width="${width}" height="${height}" fill="#ffffff"/>
<g font-family="${FONT}" fill="${INK}">${texts}</g>
<g transform="translate(${MARGIN},${top + MARGIN})">${new Markup(drawn)}</g>
</svg>\n`;
  // XML allows no control character, even as an entity.
  return { stem, caption, svg: svg.text.replace(/[^\P{Cc}\t\n\r]|[\ufffe\uffff]/gu, " ") };
}

/** Counts a chart's points, or else its bars. Its table's rows would not do, since a chart may filter them. */
function describeMarks(svg: string): string | undefined {
  const count = (type: string) =>
    (svg.match(new RegExp(`class="mark-${type} role-mark.*?</g>`, "g")) ?? []).join("").split("<path")
      .length - 1;
  const [points, bars] = [count("symbol"), count("rect")];
  return points + bars
    ? `n = ${points ? counted(points, "point") : counted(bars, "value")} shown`
    : undefined;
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
  // The renderer gives each mark with an `opacity` a layer of its own, which is very slow for thousands of points.
  const flat = svg.replace(/<path [^>]*>/g, (tag) =>
    tag.includes("-opacity=") ? tag : tag.replace(/ opacity=("[^"]*")/, " fill-opacity=$1 stroke-opacity=$1"),
  );
  return sharp(Buffer.from(flat), { density: SHARP_DENSITY })
    .flatten({ background: "#ffffff" })
    .withMetadata({ density: DPI })
    .png()
    .toBuffer();
}
