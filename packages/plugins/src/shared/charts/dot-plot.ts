import type { Chart } from "evenhand/plugin";

interface Dots {
  data: object;
  /** The field of the estimate, which `low` and `high` bound. */
  value: string;
  axis: string;
  /** The field that names each row. */
  row: string;
  /** A Vega expression that computes the `row` field. */
  rowOf?: string;
  /** Several dots per row, by this field. */
  series?: string;
  ranked?: boolean;
  zero?: boolean;
  filter?: string;
  /** The d3 format of the figure beside each row. */
  format?: string;
}

/** A dot and its interval for each row. */
export function dotPlot({
  data,
  value,
  axis,
  row,
  rowOf,
  series,
  ranked,
  zero = true,
  filter,
  format = ".2f",
}: Dots): Chart {
  const shared = {
    y: {
      field: row,
      type: "nominal",
      title: null,
      sort: ranked ? { field: value, order: "descending" } : null,
      axis: { labelLimit: 300, grid: true, tickBand: series && "extent" },
    },
    ...(series && {
      yOffset: { field: series, type: "nominal", sort: null },
      color: { field: series, type: "nominal", title: null, sort: null, legend: { columns: 3 } },
    }),
  };
  const x = {
    type: "quantitative",
    title: axis,
    scale: { zero },
    ...(format.endsWith("%") && { axis: { format: "~%", tickCount: 5 } }),
  };
  return {
    data,
    transform: [
      { filter: `isValid(datum.${value})${filter ? ` && ${filter}` : ""}` },
      ...(rowOf ? [{ calculate: rowOf, as: row }] : []),
    ],
    width: 320,
    height: { step: series ? 14 : 18 },
    layer: [
      ...(zero
        ? [{ mark: { type: "rule", strokeDash: [3, 3], aria: false }, encoding: { x: { datum: 0 } } }]
        : []),
      {
        mark: { type: "rule", strokeWidth: 2, aria: false, ...(!series && { color: "#0072b2" }) },
        encoding: { ...shared, x: { field: "low", ...x }, x2: { field: "high" } },
      },
      {
        mark: { type: "point", filled: true, size: 55, opacity: 1 },
        encoding: { ...shared, x: { field: value, ...x }, ...(series && { shape: { ...shared.color } }) },
      },
      {
        mark: { type: "text", align: "left", dx: 8, aria: false },
        encoding: {
          y: shared.y,
          yOffset: shared.yOffset,
          x: { value: "width" },
          text: { field: value, format },
        },
      },
    ],
  };
}
