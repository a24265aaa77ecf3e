import { run } from "#support";
import { vecText } from "#support/words";

export const files = (vectors, metric, top = {}) => ({
  "model.vec": vecText(vectors),
  "audit.yaml": {
    providers: { p: { use: "vectors", file: "model.vec" } },
    metrics: { m: { use: "weat", resamples: 200, ...metric } },
    ...top,
  },
});
export const resultOf = async (...args) => (await run(files(...args))).results[0];
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** An audit of several models, by name. */
export const comparing = (models, metric, top = {}) => ({
  ...Object.fromEntries(Object.entries(models).map(([name, vectors]) => [`${name}.vec`, vecText(vectors)])),
  "audit.yaml": {
    providers: Object.fromEntries(
      Object.keys(models).map((name) => [name, { use: "vectors", file: `${name}.vec` }]),
    ),
    metrics: { m: { use: "weat", resamples: 200, ...metric } },
    ...top,
  },
});

/** The share of the first result's tests whose own 95% interval leaves out zero. */
export const flagged = ({ results }) =>
  mean(results[0].tables.tests.rows.map(({ pInterval }) => pInterval < 0.05));
