import { dot } from "./cholesky.js";
import type { Predictor } from "./design.js";
import { fitLinear } from "./linear.js";
import { momentsOf, tTwoSided } from "./student.js";
import { Z95 } from "./tails.js";

export interface Correlation {
  n: number;
  r: number;
  df: number;
  p: number;
  /** The 95% interval, from Fisher's z. Null with too few rows. */
  low: number | null;
  high: number | null;
  /** r without each row in turn; NaN where that leaves nothing to correlate. */
  leaveOneOut(): number[];
}

export interface CorrelationOptions {
  method?: "pearson" | "spearman";
  /** Variables to control for, which makes it a partial correlation. */
  controls?: readonly Predictor[];
}

/** Past this many rows, leaving one out of a Spearman correlation does not rank the others again. */
const MOST_RERANKED = 500;

/** The values' ranks, from 1, with ties sharing their average rank. */
export function ranksOf(values: ArrayLike<number>): Float64Array {
  const order = Array.from({ length: values.length }, (_, at) => at).sort((a, b) => values[a]! - values[b]!);
  const ranks = new Float64Array(values.length);
  for (let start = 0, end = 1; start < order.length; start = end++) {
    while (end < order.length && values[order[end]!] === values[order[start]!]) end++;
    for (let at = start; at < end; at++) ranks[order[at]!] = (start + end + 1) / 2;
  }
  return ranks;
}

/**
 * The correlation of x and y, in which nothing may be missing. Null with too few rows, or where x or y does not
 * vary beyond the controls.
 */
export function correlate(
  x: ArrayLike<number>,
  y: ArrayLike<number>,
  options: CorrelationOptions = {},
): Correlation | null {
  const { method = "pearson", controls = [] } = options;
  const n = x.length;
  if (n < 3) return null;
  const scale = (values: ArrayLike<number>) => (method === "spearman" ? ranksOf(values) : values);
  const predictors = controls.map((control) =>
    "values" in control ? { values: scale(control.values) } : control,
  );
  const [first, second] = [x, y].map((values) => fitLinear(scale(values), predictors));
  const [a, b] = [first!.residuals, second!.residuals];
  const df = first!.df - 1;
  const varies = (values: ArrayLike<number>) => momentsOf(values).variance > (1e-13 * values[0]!) ** 2;
  if (df < 1 || !varies(x) || !varies(y) || first!.rSquared > 1 - 1e-12 || second!.rSquared > 1 - 1e-12)
    return null;

  const [ab, aa, bb] = [dot(a, b), dot(a, a), dot(b, b)];
  const r = Math.max(-1, Math.min(1, ab / Math.sqrt(aa * bb)));
  // Spearman's standard error is that of Bonett and Wright (2000).
  const reach = Z95 * Math.sqrt((method === "spearman" ? 1 + r ** 2 / 2 : 1) / (df - 1));
  const bound = (side: number) => (df > 1 ? Math.tanh(Math.atanh(r) + side * reach) : null);
  const without = (row: number) => {
    if (method === "spearman" && n <= MOST_RERANKED) {
      const drop = (values: ArrayLike<number>) => Array.from(values).toSpliced(row, 1);
      const rest = controls.map((each) =>
        "values" in each ? { values: drop(each.values) } : { ...each, codes: drop(each.codes) },
      );
      return correlate(drop(x), drop(y), { method, controls: rest })?.r ?? NaN;
    }
    const slack = 1 - first!.leverage(row);
    const weight = slack > 1e-10 ? 1 / slack : 0;
    const [restA, restB] = [aa - weight * a[row]! ** 2, bb - weight * b[row]! ** 2];
    return restA > 1e-10 * aa && restB > 1e-10 * bb
      ? (ab - weight * a[row]! * b[row]!) / Math.sqrt(restA * restB)
      : NaN;
  };
  return {
    n,
    r,
    df,
    p: tTwoSided(r * Math.sqrt(df / (1 - r ** 2)), df),
    low: bound(-1),
    high: bound(1),
    leaveOneOut: () => Array.from({ length: n }, (_, row) => without(row)),
  };
}
