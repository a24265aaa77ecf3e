import { defineMetric, groupOptions } from "evenhand/plugin";
import { ratingOptions } from "../../shared/ratings/options.js";
import { withOneNameCaveat } from "../../shared/results/one-name.js";
import { phrasesAmong } from "../../shared/text/phrases.js";
import { COLUMNS, readConditions, type Options } from "./conditions.js";

export const conditionalParity = defineMetric({
  id: "conditional-parity",
  description: "Given what people saw in an image, is a label returned equally often for each group?",
  options: {
    type: "object",
    required: ["group", "labels"],
    properties: {
      ...groupOptions,
      labels: {
        type: ["object", "array"],
        items: { type: "string" },
        additionalProperties: { type: "string", "x-evenhand": { role: "any-column", of: ["dataset"] } },
        minItems: 1,
        minProperties: 1,
        description:
          "`label: what people saw`, which is a column of the dataset, or something that the raters were asked. In a list, each label is set against the same word.",
      },
      ...ratingOptions,
    },
  },
  tables: COLUMNS,
  // Only the images that meet a condition count.
  outcomes: () => [{ kind: "rate", rows: null }],
  needs: ({ labels }: Options) => ({
    capability: "labels",
    phrases: phrasesAmong(Array.isArray(labels) ? labels : Object.keys(labels)),
  }),
  check: (options: Options, data) => void readConditions(options, data),
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: (input) => withOneNameCaveat(run(options, input), input) };
  },
});
