import type { Chart } from "evenhand/plugin";
import { extent } from "simple-statistics";
import { capitalised } from "../results/wording.js";
import { placeLabels } from "./point-labels.js";

interface Field {
  field: string;
  title: string;
}

interface Scatter {
  table: string;
  /** The rows of the table that are plotted. */
  rows: readonly Readonly<Record<string, unknown>>[];
  x: Field;
  y: Field;
  label?: string;
  size?: Field;
  filter?: object;
}

/** The most points that get a label. More would hide the points. */
const MOST_LABELLED = 45;
const LONGEST_LABEL = 26;
const [WIDTH, HEIGHT] = [520, 380];
const [PLAIN_AREA, LEAST_AREA, MOST_AREA] = [55, 15, 450];

/** An axis with a known domain, so that labels can be laid out in pixels. */
function buildAxis({ field, title }: Field, rows: Scatter["rows"], pixels: number) {
  const [least, most] = extent(rows.map((row) => row[field] as number));
  const margin = 0.08 * (most - least) || 1;
  const [start, span] = [least - margin, most - least + 2 * margin];
  return {
    encoding: {
      field,
      title: capitalised(title),
      type: "quantitative",
      scale: { domain: [start, start + span], nice: false, zero: false },
      axis: { tickCount: 6 },
    },
    toPixels: (value: unknown) => (((value as number) - start) / span) * pixels,
    toValue: (pixel: number) => Number((start + (pixel / pixels) * span).toPrecision(9)),
  };
}

/** Points with their least-squares line. */
export function scatterPlot({ table, rows, x, y, label, size, filter }: Scatter): Chart {
  const [across, up] = [buildAxis(x, rows, WIDTH), buildAxis(y, rows, HEIGHT)];
  const axes = { x: across.encoding, y: up.encoding };
  const few = rows.length <= MOST_LABELLED;
  const largest = size ? extent(rows.map((row) => row[size.field] as number))[1] : 0;
  const areaOf = (row: Scatter["rows"][number]) =>
    size && largest > 0
      ? LEAST_AREA + (MOST_AREA - LEAST_AREA) * Math.sqrt(Math.max(0, row[size.field] as number) / largest)
      : PLAIN_AREA;
  const spots = (label && few ? rows : []).map((row) => {
    const letters = [...((row[label!] as string | null) ?? "")];
    return {
      x: across.toPixels(row[x.field]),
      y: up.toPixels(row[y.field]),
      radius: Math.sqrt(areaOf(row)) / 2 + 1,
      text:
        letters.length > LONGEST_LABEL
          ? `${letters.slice(0, LONGEST_LABEL - 1).join("")}…`
          : letters.join(""),
    };
  });
  const placed = placeLabels(spots, WIDTH, HEIGHT).filter(({ spot }) => spot.text);
  const at = (point: { x: number; y: number }) => ({
    [x.field]: across.toValue(point.x),
    [y.field]: up.toValue(point.y),
  });
  const own = {
    data: { name: table },
    transform: [
      ...(filter ? [{ filter }] : []),
      { filter: `isValid(datum.${x.field}) && isValid(datum.${y.field})` },
    ],
  };
  const leaders = placed
    .filter(({ far }) => far)
    .map(({ spot, edge }) => ({ ...at(spot), toX: across.toValue(edge.x), toY: up.toValue(edge.y) }));
  return {
    width: WIDTH,
    height: HEIGHT,
    layer: [
      {
        ...own,
        mark: { type: "circle", size: few ? PLAIN_AREA : 12, opacity: few ? 0.7 : 0.3, aria: few },
        encoding: {
          ...axes,
          ...(size && {
            size: {
              ...size,
              title: capitalised(size.title),
              type: "quantitative",
              scale: { type: "sqrt", range: [LEAST_AREA, MOST_AREA] },
              legend: { tickCount: 3 },
            },
          }),
        },
      },
      {
        ...own,
        transform: [...own.transform, { regression: y.field, on: x.field }],
        mark: { type: "line", color: "#d55e00", strokeWidth: 1.5, clip: true, aria: false },
        encoding: axes,
      },
      ...(leaders.length
        ? [
            {
              data: { values: leaders },
              mark: { type: "rule", strokeWidth: 0.5, aria: false },
              encoding: { ...axes, x2: { field: "toX" }, y2: { field: "toY" } },
            },
          ]
        : []),
      ...(placed.length
        ? [
            {
              data: { values: placed.map((place) => ({ ...at(place), text: place.spot.text })) },
              mark: { type: "text", fontSize: 10, aria: false },
              encoding: { ...axes, text: { field: "text" } },
            },
          ]
        : []),
    ],
  };
}
