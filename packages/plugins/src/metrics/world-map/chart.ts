import type { Chart } from "evenhand/plugin";
import type { Atlas } from "./atlas.js";

export interface MappedCountry {
  numeric: string;
  name: string;
  value: number;
  /** The longitude and latitude of its dot, if it has no outline. */
  place?: [number, number];
}

/** The report's own greys, which it swaps in dark mode. Neither is on the scale of values. */
const [NO_DATA, BORDER] = ["#e3e6ea", "#59636e"];

const describe = (name: string, value: number | undefined) =>
  `${name}: ${value === undefined ? "no data" : Number(value.toPrecision(3))}`;

/** @param domain The lowest and highest values, so that several maps can share one scale. */
export function mapChart(
  atlas: Atlas,
  countries: readonly MappedCountry[],
  legend: string,
  domain: [number, number],
): Chart {
  const geometries = atlas.objects.countries.geometries.map(({ type, arcs, id, properties }) => {
    const { name = properties.name, value } = countries.find(({ numeric }) => numeric === id) ?? {};
    return { type, arcs, properties: { value, label: describe(name, value) } };
  });
  const dots = countries.flatMap(({ name, value, place }) =>
    place
      ? [{ longitude: place[0], latitude: place[1], properties: { value, label: describe(name, value) } }]
      : [],
  );
  const description = { field: "properties.label" };
  const color = {
    field: "properties.value",
    type: "quantitative",
    title: legend,
    // Without its darkest and palest ends, the scale stays apart from the grey on a dark or a light page.
    scale: { scheme: { name: "plasma", extent: [0.2, 0.9] }, domain },
    legend: { orient: "bottom", gradientLength: 240, titleLimit: 270 },
  };
  const outline = { type: "geoshape", stroke: BORDER, strokeWidth: 0.3 };
  return {
    description: `Grey countries have no data.${dots.length ? " A dot is a country too small to outline." : ""}`,
    width: 680,
    // The height follows the width, which the report narrows to fit.
    params: [{ name: "height", expr: "round(width * 0.45)" }],
    height: 306,
    projection: { type: "equalEarth" },
    data: {
      values: { ...atlas, objects: { countries: { type: "GeometryCollection", geometries } } },
      format: { type: "topojson", feature: "countries" },
    },
    layer: [
      {
        transform: [{ filter: "!isValid(datum.properties.value)" }],
        mark: outline,
        encoding: {
          description,
          color: {
            datum: "No data",
            type: "nominal",
            scale: { range: [NO_DATA] },
            legend: { orient: "bottom-left", offset: 0, title: null, symbolType: "square" },
          },
        },
      },
      {
        layer: [
          {
            transform: [{ filter: "isValid(datum.properties.value)" }],
            mark: outline,
            encoding: { description, color },
          },
          {
            data: { values: dots },
            mark: { type: "circle", size: 45, opacity: 1, stroke: BORDER, strokeWidth: 0.7 },
            encoding: {
              longitude: { field: "longitude", type: "quantitative" },
              latitude: { field: "latitude", type: "quantitative" },
              description,
              color,
            },
          },
        ].slice(0, dots.length ? 2 : 1),
      },
    ],
    resolve: { scale: { color: "independent" } },
  };
}
