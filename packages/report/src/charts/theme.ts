import type { Config } from "vega-lite";

/** Charts are drawn for a light page. page.css swaps these exact colours in dark mode. */
export const INK = "#1f2328";
export const MUTED = "#59636e";
export const GRID = "#e3e6ea";

/** Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness. */
export const PALETTE = [
  "#0072b2",
  "#e69f00",
  "#009e73",
  "#cc79a7",
  "#56b4e9",
  "#d55e00",
  "#b8ab00",
  "#808080",
];

export const FONT = "Arial, Helvetica, sans-serif";

/** The room for a chart in a 326 px panel. */
export const NARROW_WIDTH = 290;

export const THEME: Config = {
  background: "transparent",
  font: FONT,
  padding: 4,
  view: { stroke: null },
  range: { category: PALETTE, heatmap: { scheme: "viridis" }, ramp: { scheme: "viridis" } },
  mark: { color: PALETTE[0] },
  text: { color: MUTED, fontSize: 11 },
  rule: { color: MUTED },
  title: { color: INK, subtitleColor: MUTED, fontSize: 13, anchor: "start" },
  axis: {
    labelColor: INK,
    labelFontSize: 11,
    labelLimit: 190,
    titleColor: MUTED,
    titleFontSize: 11,
    titleFontWeight: "normal",
    domainColor: GRID,
    gridColor: GRID,
    tickColor: GRID,
  },
  header: { labelColor: INK, labelFontSize: 11, titleColor: INK },
  legend: { orient: "top", labelColor: INK, labelFontSize: 11, labelLimit: 240, titleColor: MUTED },
};

/** A text's width in Arial, near enough to lay a chart out without a canvas. */
export function textWidth(text: string, size: number): number {
  let ems = 0;
  for (const char of text) {
    ems += /[ijl.,:;'|!Ift ()-]/.test(char)
      ? 0.3
      : /[mwMW%@]/.test(char)
        ? 0.88
        : /[A-Z&]/.test(char)
          ? 0.7
          : char > "\u2e7f"
            ? 1.05
            : 0.57;
  }
  return ems * size;
}

/** Breaks a text into lines of at most `width` pixels. */
export function wrapText(text: string, size: number, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && textWidth(longer, size) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

export const svgWidth = (svg: string): number => Number(/^<svg[^>]*? width="([\d.]+)"/.exec(svg)?.[1] ?? 0);
