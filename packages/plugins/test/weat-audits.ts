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
