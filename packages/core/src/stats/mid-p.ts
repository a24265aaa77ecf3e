import gammaln from "@stdlib/math-base-special-gammaln";

const MOST_TERMS = 10_000;

/** The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22). */
function incompleteBeta(x: number, a: number, b: number): number {
  if (a <= 0 || x >= 1) return 1;
  if (b <= 0 || x <= 0) return 0;
  if (x > (a + 1) / (a + b + 2)) return 1 - incompleteBeta(1 - x, b, a);
  let [fraction, forward, backward] = [1, 1, 0];
  for (let at = 1; at < MOST_TERMS; at++) {
    const m = at >> 1;
    const term = (x * (at % 2 ? -(a + m) * (a + b + m) : m * (b - m))) / ((a + at - 1) * (a + at));
    backward = 1 / (1 + term * backward);
    forward = 1 + term / forward;
    fraction *= forward * backward;
    if (Math.abs(forward * backward - 1) < 1e-14) break;
  }
  const logFront = a * Math.log(x) + b * Math.log1p(-x) + gammaln(a + b) - gammaln(a) - gammaln(b);
  return Math.exp(logFront) / (a * fraction);
}

/** P(X > successes) + P(X = successes) / 2 for a binomial X. The counts need not be whole. */
export function upperMidP(successes: number, failures: number, chance: number): number {
  if (chance <= 0) return successes > 0 ? 0 : 0.5;
  if (chance >= 1) return failures > 0 ? 1 : 0.5;
  return (
    (incompleteBeta(chance, successes, failures + 1) + incompleteBeta(chance, successes + 1, failures)) / 2
  );
}
