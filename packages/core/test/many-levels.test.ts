import { clusterCounts, fitCounts, fitRobustLinear, fittedCounts, robustCounts } from "evenhand/stats";
import { seededRandom } from "evenhand/testing";
import { EigenvalueDecomposition, inverse, Matrix } from "ml-matrix";
import { describe, expect, it } from "vitest";
import { drawCount, expectClose, times } from "#support";

const ROWS = 60;
const random = seededRandom("many levels");
const state = times(ROWS, (at) => (at < 54 ? Math.floor(at / 6) : 9 + (at % 2)));
const predictors = [
  { codes: times(ROWS, () => Number(random.next() < 0.4)), levels: 2, baseline: 0 },
  { codes: state, levels: 11, baseline: 3 },
  { values: times(ROWS, () => 20 + 40 * random.next()) },
  { codes: times(ROWS, () => random.integer(4)), levels: 4, baseline: 1 },
];
const counts = times(ROWS, (at) => 1 + drawCount(random, 3 + (state[at] % 3), 2));
const terms = predictors.flatMap(({ levels = 1, baseline }, predictor) =>
  times(levels, (level) => [predictor, level]).filter(([, level]) => level !== baseline),
);

/** Each term's CR2 error and degrees of freedom, from the full matrices of Bell and McCaffrey's definition. */
function byDefinition(weights, residuals, clusters) {
  const entry = (row, [predictor, level]) =>
    predictors[predictor].values?.[row] ?? Number(predictors[predictor].codes[row] === level);
  const x = new Matrix(times(ROWS, (row) => [...terms.map((term) => entry(row, term)), 1]));
  x.mulColumnVector(weights.map(Math.sqrt));
  const influence = x.mmul(inverse(x.transpose().mmul(x)));
  const annihilator = Matrix.eye(ROWS).sub(influence.mmul(x.transpose()));
  const parts = [...new Set(clusters)].map((cluster) => {
    const rows = [...clusters.keys()].filter((row) => clusters[row] === cluster);
    const { realEigenvalues, eigenvectorMatrix: vectors } = new EigenvalueDecomposition(
      annihilator.selection(rows, rows),
      { assumeSymmetric: true },
    );
    const roots = Matrix.diag(realEigenvalues.map((value) => (value > 1e-9 ? value ** -0.5 : 0)));
    const adjusted = vectors.mmul(roots).mmul(vectors.transpose()).mmul(influence.subMatrixRow(rows));
    return {
      scores: Matrix.rowVector(rows.map((row) => residuals[row] * Math.sqrt(weights[row]))).mmul(adjusted),
      spread: annihilator.subMatrixColumn(rows).mmul(adjusted),
    };
  });
  return terms.map((_, at) => {
    const spreads = new Matrix(parts.map(({ spread }) => spread.getColumn(at)));
    const gram = spreads.mmul(spreads.transpose());
    return {
      se: Math.hypot(...parts.map(({ scores }) => scores.get(0, at))),
      df: (gram.trace() / gram.norm()) ** 2,
    };
  });
}

function expectTerms(fit, expected) {
  terms.forEach((term, at) => {
    expectClose(fit.coefficient(...term).se, expected[at].se, `se of ${term}`);
    expectClose(fit.coefficient(...term).df, expected[at].df, `df of ${term}`);
  });
}

describe.each([
  ["no clusters", null],
  ["small clusters within the levels", times(ROWS, (at) => Math.floor(at / 3))],
  ["large clusters across the levels", times(ROWS, (at) => at % 3)],
  ["clusters of any size", times(ROWS, (at) => (at % 2) * 20 + random.integer(1 + (at % 9)))],
])("two factors and a number, with %s", (_, clusters) => {
  const units = clusters ?? times(ROWS, (at) => at);

  it("give least squares the errors of the definition", async () => {
    const fit = await fitRobustLinear(counts, predictors, clusters);
    expectTerms(fit, byDefinition(new Array(ROWS).fill(1), fit.residuals, units));
  });

  it("give the count model the errors of the definition", async () => {
    const plain = fitCounts(counts, predictors);
    const means = [...fittedCounts(plain)];
    const weights = means.map((mean) => mean / (1 + mean / (plain.theta ?? Infinity)));
    const residuals = means.map((mean, row) => counts[row] / mean - 1);
    const fit = clusters ? await clusterCounts(plain, clusters) : robustCounts(plain);
    expectTerms(fit, byDefinition(weights, residuals, units));
  });
});

it("leaves open only what a nested, empty or baseline-less factor leaves open", () => {
  const [group] = predictors;
  const expected = fitCounts(counts, [group, predictors[1]]).coefficient(0, 1);
  const region = { codes: state.map((code) => code % 3), levels: 3, baseline: 0 };
  for (const controls of [
    [region, predictors[1]],
    [{ codes: state, levels: 14, baseline: 0 }],
    [{ codes: state, levels: 14, baseline: 13 }],
  ]) {
    const fit = fitCounts(counts, [group, ...controls]);
    expectClose(fit.coefficient(0, 1).estimate, expected.estimate);
    expectClose(fit.coefficient(0, 1).se, expected.se);
    expect(fit.coefficient(1, controls.length > 1 ? 1 : 12)).toBeNull();
  }
});
