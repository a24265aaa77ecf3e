/** Vega's own label layout needs a canvas, which a report drawn in Node does not have. */

export interface Spot {
  /** The position, in pixels. */
  x: number;
  y: number;
  radius: number;
  text: string;
}

interface Box {
  x: number;
  y: number;
  halfWidth: number;
  halfHeight: number;
}

const LETTER_WIDTH = 5.3;
const LINE_HEIGHT = 11;
const GAPS = [1, 8, 16, 26, 38, 52];
/** The directions in which to try a label: above, below, the sides, and then the diagonals. */
const TURNS = [4, 12, 0, 8, 2, 6, 10, 14, 3, 5, 11, 13, 1, 7, 9, 15].map(
  (sixteenth) => (sixteenth * Math.PI) / 8,
);

const overlap = (a: Box, b: Box) =>
  Math.max(0, a.halfWidth + b.halfWidth - Math.abs(a.x - b.x)) *
  Math.max(0, a.halfHeight + b.halfHeight - Math.abs(a.y - b.y));

/** For each point, the centre of its label: the nearest place that hides least. A `far` one needs a line from its `edge`. */
export function placeLabels(spots: readonly Spot[], width: number, height: number) {
  const taken: Box[] = spots.map(({ x, y, radius }) => ({ x, y, halfWidth: radius, halfHeight: radius }));
  const crowding = (spot: Spot) => spots.filter(({ x, y }) => Math.hypot(x - spot.x, y - spot.y) < 45).length;
  return spots
    .toSorted((a, b) => crowding(b) - crowding(a))
    .map((spot) => {
      const [halfWidth, halfHeight] = [(spot.text.length * LETTER_WIDTH) / 2 + 1, LINE_HEIGHT / 2];
      const places = GAPS.flatMap((gap) =>
        TURNS.map((turn) => {
          const [across, up] = [Math.cos(turn), Math.sin(turn)];
          const edge = { x: spot.x + across * (spot.radius + gap), y: spot.y + up * (spot.radius + gap) };
          const side = (part: number) => Math.max(-1, Math.min(1, 2 * part));
          const box = {
            x: edge.x + side(across) * halfWidth,
            y: edge.y + side(up) * halfHeight,
            halfWidth,
            halfHeight,
          };
          const outside =
            Math.abs(box.x - width / 2) + halfWidth > width / 2 ||
            Math.abs(box.y - height / 2) + halfHeight > height / 2;
          return {
            box,
            edge,
            far: gap > GAPS[0]!,
            cost: gap + (outside ? 1e6 : 0) + 10 * taken.reduce((sum, other) => sum + overlap(box, other), 0),
          };
        }),
      );
      const { box, edge, far } = places.reduce((best, place) => (place.cost < best.cost ? place : best));
      taken.push(box);
      return { spot, x: box.x, y: box.y, edge, far };
    });
}
