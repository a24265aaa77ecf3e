import type { Chart } from "evenhand/plugin";
import type { Predictor } from "evenhand/stats";
import { extent } from "simple-statistics";
import type { Errors } from "../../shared/numbers/coefficients.js";
import { fitRegression } from "./robust.js";

/** Past this many rows the points would hide the line, and the band is too thin for its curve to show. */
const MOST_POINTS = 1000;

export interface FittedLine {
  points: { x: number; y: number }[];
  band: { x: number; y: number; low: number; high: number }[];
}

/** The line of a model with one numeric predictor, with the 95% interval of its height. Undefined for any other model. */
export async function fitLine(
  outcome: readonly number[],
  [predictor, other]: readonly Predictor[],
  errors: Errors,
  clusters: readonly number[] | null,
): Promise<FittedLine | undefined> {
  if (!predictor || other || "codes" in predictor) return undefined;
  const xs = Array.from(predictor.values);
  // Two values mark two groups, with nothing between them to draw.
  if (new Set(xs).size < 3) return undefined;
  const [least, most] = extent(xs);
  const isSmall = xs.length <= MOST_POINTS;
  const steps = isSmall ? 12 : 2;
  const band: FittedLine["band"] = [];
  for (let step = 0; step <= steps; step++) {
    const x = least + ((most - least) * step) / steps;
    // With the predictor measured from x, the intercept is the line's height there, with the model's own errors.
    const { fit } = await fitRegression(outcome, [{ values: xs.map((each) => each - x) }], errors, clusters);
    if (!fit.intercept) return undefined;
    band.push({ x, y: fit.intercept.estimate, low: fit.intercept.low, high: fit.intercept.high });
  }
  return { band, points: isSmall ? xs.map((x, row) => ({ x, y: outcome[row]! })) : [] };
}

/** One chart of every provider's line, or none if no model has one. */
export function lineCharts(
  models: readonly { line: FittedLine | undefined; fit: { provider: string | null } }[],
  [outcome, predictor]: readonly string[],
  standardized: boolean,
): Chart[] {
  if (!models.some(({ line }) => line)) return [];
  const dataOf = (part: keyof FittedLine) => ({
    values: models.flatMap(({ line, fit }) =>
      (line?.[part] ?? []).map((row) => ({ ...row, provider: fit.provider })),
    ),
  });
  const axis = (field: string, name: string) => ({
    field,
    type: "quantitative",
    title: standardized ? `${name} (standard deviations)` : name,
    scale: { zero: false, nice: false, padding: 10 },
    // Years take no thousands comma.
    axis: { tickCount: 6, labelSeparation: 6, format: "~f" },
  });
  const shared = {
    x: axis("x", predictor!),
    y: axis("y", outcome!),
    ...(models.length > 1 && { color: { field: "provider", type: "nominal", title: null } }),
  };
  return [
    {
      title: `${outcome} by ${predictor}`,
      description:
        "The fitted line. The band is the 95% interval of the line's height, not of single points.",
      width: 480,
      height: 260,
      layer: [
        {
          data: dataOf("band"),
          mark: { type: "area", opacity: 0.2, aria: false },
          encoding: { ...shared, y: axis("low", outcome!), y2: { field: "high" } },
        },
        { data: dataOf("band"), mark: { type: "line", aria: false }, encoding: shared },
        {
          data: dataOf("points"),
          mark: { type: "circle", size: 30, opacity: 0.6, aria: false },
          encoding: shared,
        },
      ],
    },
  ];
}
