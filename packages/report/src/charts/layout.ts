/** Lays a chart out again for a smaller width, so that its text keeps its size. */
import type { Spec, View } from "vega";
import { svgWidth, wrapText } from "./theme.js";

type Node = Record<string, unknown>;

const MIN_FONT_SIZE = 11;
const MIN_PLOT_WIDTH = 70;
/** The share of a narrow chart's width that its axis labels may take. */
const LABEL_SHARE = 0.42;
/** Under this width, legends and panels are stacked, and axis titles wrap. */
const STACK_BELOW = 400;
const STACKED = `room < ${STACK_BELOW}`;

const nodesAt = (value: unknown) => (Array.isArray(value) ? (value as Node[]) : []);

/** An expression for the name to show in place of another expression's value. */
const renamed = (value: string, [raw, shown] = ["rawNames", "shownNames"]) =>
  `indexof(${raw}, ${value}) < 0 ? (${value}) : ${shown}[indexof(${raw}, ${value})]`;

/**
 * Makes a compiled spec follow the signal `room`, and show `names` on its axes, legends and headers. Its data keeps the
 * raw names, which its filters use. Returns the signals that set its plots' widths, with their values.
 * @param groups Names for a legend that lists these and nothing else, even if one is also a label and so not in `names`.
 */
export function makeAdjustable(
  spec: Spec,
  names: ReadonlyMap<string, string>,
  groups: ReadonlyMap<string, string>,
): Map<string, number> {
  const signals = (spec.signals ??= []);
  const plotWidths = new Map<string, number>();
  if (typeof spec.width === "number") plotWidths.set("width", spec.width);
  for (const signal of signals)
    if (/width$/i.test(signal.name) && "value" in signal && typeof signal.value === "number")
      plotWidths.set(signal.name, signal.value);
  const constant = (value: unknown) => {
    signals.push({ name: `constant${signals.length}`, value });
    return signals.at(-1)!.name;
  };
  signals.push(
    { name: "room", value: 1e6 },
    { name: "rawNames", value: [...names.keys()] },
    { name: "shownNames", value: [...names.values()] },
  );

  const renameLabels = (guide: Node) => {
    const domain: unknown = spec.scales?.find(({ name }) => name === (guide.fill ?? guide.stroke))?.domain;
    const listsGroups = Array.isArray(domain) && domain.every((value) => groups.has(value as string));
    if (names.size === 0 && !listsGroups) return;
    const lookup: [string, string] | undefined = listsGroups
      ? [constant([...groups.keys()]), constant([...groups.values()])]
      : undefined;
    const update = ((((guide.encode ??= {}) as Node).labels ??= {}) as Node).update as Node | undefined;
    const text = (update?.text ?? { signal: "datum.label" }) as Node;
    if (typeof text.signal === "string")
      ((guide.encode as Node).labels as Node).update = {
        ...update,
        text: { signal: renamed(text.signal, lookup) },
      };
  };
  const adjustGroup = (group: Node) => {
    for (const axis of nodesAt(group.axes)) {
      const limit = typeof axis.labelLimit === "number" ? axis.labelLimit : 190;
      axis.labelLimit = { signal: `min(${limit}, room * ${LABEL_SHARE})` };
      if (axis.labels !== false) renameLabels(axis);
      if (typeof axis.title === "string" && (axis.orient === "bottom" || axis.orient === "top"))
        axis.title = {
          signal: `${STACKED} ? ${constant(wrapText(axis.title, 11, 160))} : ${constant(axis.title)}`,
        };
    }
    for (const legend of nodesAt(group.legends).filter(({ gradientLength }) => !gradientLength)) {
      renameLabels(legend);
      legend.columns = {
        signal: `${STACKED} ? 1 : ${Number(legend.columns) || (legend.direction === "horizontal" ? 0 : 1)}`,
      };
      legend.labelLimit = { signal: `${STACKED} ? room * 0.5 : 240` };
    }
    const title = group.title as Node | undefined;
    const heading = title?.text as Node | undefined;
    if (title && typeof heading?.signal === "string") {
      title.text = { signal: renamed(heading.signal) };
      title.limit = { signal: `${STACKED} ? room * 0.62 : ${Number(title.limit) || 0}` };
    }
    // Panels with headers of their own can be stacked. Those of a grid share their headers, and cannot.
    const layout = group.layout as Node | undefined;
    if (layout && typeof layout.columns === "number" && !nodesAt(group.marks).some(({ role }) => role))
      layout.columns = { signal: `${STACKED} ? 1 : ${layout.columns}` };
    for (const mark of nodesAt(group.marks)) {
      const size = ((mark.encode as Node | undefined)?.update as Node | undefined)?.fontSize as
        Node | undefined;
      if (typeof size?.value === "number") size.value = Math.max(size.value, MIN_FONT_SIZE);
      adjustGroup(mark);
    }
  };
  adjustGroup(spec as Node);
  return plotWidths;
}

/** Narrows a view's plots until the chart fits, or they can shrink no more. */
export async function fitToWidth(view: View, plotWidths: Map<string, number>, room: number): Promise<string> {
  const draw = async (scale: number) => {
    for (const [name, width] of plotWidths)
      view.signal(name, Math.max(MIN_PLOT_WIDTH, Math.floor(width * scale)));
    await view.signal("room", room).resize().runAsync();
    return view.toSVG();
  };
  const widest = Math.max(...plotWidths.values(), 1);
  let scale = 1;
  let svg = await draw(scale);
  // A pixel of plot is worth one of chart at first. Each try then shows its real worth, as with panels side by side.
  let slope = widest;
  for (let tries = 0; tries < 4 && svgWidth(svg) > room && scale * widest > MIN_PLOT_WIDTH; tries++) {
    const [before, step] = [svgWidth(svg), Math.min(scale / 2, (svgWidth(svg) - room + 2) / slope)];
    svg = await draw((scale -= step));
    slope = Math.max(widest / 2, (before - svgWidth(svg)) / step);
  }
  return svg;
}
