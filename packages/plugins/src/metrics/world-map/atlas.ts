import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";

type Point = [number, number];

interface Shape {
  type: "Polygon" | "MultiPolygon";
  /** The country's numeric ISO code. A disputed territory has none. */
  id?: string;
  arcs: number[][] | number[][][];
  properties: { name: string };
}

/** TopoJSON: each arc is a first point and then steps, on a grid that `transform` turns into degrees. */
export interface Atlas {
  type: "Topology";
  transform: { scale: Point; translate: Point };
  arcs: Point[][];
  objects: { countries: { type: "GeometryCollection"; geometries: Shape[] } };
}

const ANTARCTICA = "010";
/** The atlas gives Kosovo no code, and the list of countries gives it this one. */
const KOSOVO = "983";
/** How many of the atlas's grid steps make one of ours, which is then under a tenth of a degree. */
const COARSENING = 25;
/** An arc with no more points than this keeps them all, so that a small island keeps its shape. */
const SHORT_ARC = 12;

async function readAtlas(scale: "110m" | "50m"): Promise<Atlas> {
  const file = createRequire(import.meta.url).resolve(`world-atlas/countries-${scale}.json`);
  return JSON.parse(await readFile(file, "utf8")) as Atlas;
}

/** The world without Antarctica, with about half of the atlas's points, since the shapes are saved with each map. */
export async function readOutlines(): Promise<Atlas> {
  const { transform, arcs, objects } = await readAtlas("110m");
  const geometries = objects.countries.geometries
    .filter(({ id }) => id !== ANTARCTICA)
    .map((shape) => (shape.properties.name === "Kosovo" ? { ...shape, id: KOSOVO } : shape));
  return {
    type: "Topology",
    transform: { ...transform, scale: transform.scale.map((step) => step * COARSENING) as Point },
    arcs: arcs.map(simplifyArc),
    objects: { countries: { type: "GeometryCollection", geometries } },
  };
}

/** Keeps both ends, where the arc meets its neighbours. */
function simplifyArc(steps: readonly Point[]): Point[] {
  let [x, y] = [0, 0];
  const kept = steps
    .map(([dx, dy]): Point => [Math.round((x += dx) / COARSENING), Math.round((y += dy) / COARSENING)])
    .filter((_, at) => steps.length <= SHORT_ARC || at % 2 === 0 || at === steps.length - 1);
  return kept.map(([east, north], at) => [east - (kept[at - 1]?.[0] ?? 0), north - (kept[at - 1]?.[1] ?? 0)]);
}

/** For countries too small to have an outline, such as Singapore: a longitude and latitude on their border, by numeric code. */
export async function locateCountries(codes: readonly string[]): Promise<Map<string, Point>> {
  const places = new Map<string, Point>();
  if (codes.length === 0) return places;
  const { transform, arcs, objects } = await readAtlas("50m");
  for (const { id, arcs: rings } of objects.countries.geometries) {
    if (id === undefined || id === ANTARCTICA || !codes.includes(id)) continue;
    const arc = rings.flat(2)[0]!;
    const start = arcs[arc < 0 ? ~arc : arc]![0]!;
    const degrees = start.map((step, axis) => step * transform.scale[axis]! + transform.translate[axis]!);
    places.set(id, degrees.map((value) => Number(value.toFixed(2))) as Point);
  }
  return places;
}
