import { defineMetric, groupOptions } from "evenhand/plugin";
import { ratingOptions } from "../../shared/ratings/options.js";
import { ratedImages } from "../../shared/ratings/rated.js";
import { withOneNameCaveat } from "../../shared/results/one-name.js";
import { COLUMNS, type Options } from "./tables.js";

export const labelValidity = defineMetric({
  id: "label-validity",
  role: "ratings-reader",
  description: "Do people agree with a system's labels, and with each other?",
  options: {
    type: "object",
    required: ["ratings"],
    properties: {
      ...ratingOptions,
      ...groupOptions,
      minAgreement: {
        type: "number",
        minimum: 0.5,
        maximum: 1,
        default: 0.7,
        description: "A label is ambiguous if two raters agree on it less often than this.",
      },
    },
  },
  tables: COLUMNS,
  // Only the rated labels count.
  outcomes: () => [{ kind: "rate", rows: null }],
  needs: () => ({ capability: "labels" }),
  check: (options: Options, { tables, datasets }) => void ratedImages(options, tables, datasets[0]!),
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: (input) => withOneNameCaveat(run(options, input), input) };
  },
});
