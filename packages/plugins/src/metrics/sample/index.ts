import { defineMetric, groupOptions, Random } from "evenhand/plugin";
import { COLUMNS, type Options } from "./tables.js";

export const sample = defineMetric({
  id: "sample",
  role: "sampler",
  description: "Draws images and labels for people to rate. `evenhand sample` writes them out as tasks.",
  options: {
    type: "object",
    properties: {
      group: {
        ...groupOptions.group,
        description: "The column of groups, so that small ones are better covered.",
      },
      size: { type: "integer", minimum: 1, default: 300, description: "How many images to draw." },
      floor: {
        type: "number",
        minimum: 0,
        maximum: 1,
        default: 0.75,
        description: "The lowest score of a label that is shown as real.",
      },
      shown: {
        type: "integer",
        minimum: 2,
        maximum: 9,
        default: 5,
        description: "How many labels each image shows, real and decoy.",
      },
      always: {
        type: "array",
        items: { type: "string" },
        uniqueItems: true,
        maxItems: 4,
        default: [],
        description: "Further labels to show with every image, for `conditional-parity`.",
      },
      shows: {
        type: "array",
        items: { type: "string", pattern: "^[^|,;]+$" },
        uniqueItems: true,
        maxItems: 7,
        default: ["men", "women", "children"],
        description: "The answers to whom an image shows, besides nobody. `[]` does not ask.",
      },
      taskSize: { type: "integer", minimum: 1, default: 30, description: "How many images make one task." },
    },
  },
  tables: COLUMNS,
  inject: { random: Random },
  needs: () => ({ capability: "labels" }),
  async create(options: Options, { random }) {
    const { run } = await import("./run.js");
    return { run: (input) => run(options, input, random) };
  },
});
