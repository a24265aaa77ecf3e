import { defineMetric, groupOptions } from "evenhand/plugin";
import { withOneNameCaveat } from "../../shared/results/one-name.js";
import { COLUMNS, type Options } from "./tables.js";

export const providerComparison = defineMetric({
  id: "provider-comparison",
  description: "On the same images, is one system's disparity larger than another's?",
  options: {
    type: "object",
    required: ["group"],
    properties: {
      ...groupOptions,
      by: {
        enum: ["category", "label"],
        default: "category",
        description: "Compare a coder's categories, or the commonest labels that all the systems use.",
      },
      top: {
        type: "integer",
        minimum: 1,
        default: 20,
        description: "With `by: label`, how many labels to compare.",
      },
      floors: {
        type: "array",
        items: { type: "number", minimum: 0, maximum: 1 },
        uniqueItems: true,
        default: [0.6, 0.7, 0.8, 0.9],
        description: "Score floors to repeat the comparison at.",
      },
      caps: {
        type: "array",
        items: { type: "integer", minimum: 1 },
        uniqueItems: true,
        default: [5, 10, 20],
        description: "Caps on labels per image to repeat the comparison at, keeping the highest scores.",
      },
    },
  },
  tables: COLUMNS,
  needs: ({ by }: Options) => ({ capability: "labels", providers: "together", coder: by !== "label" }),
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: (input) => withOneNameCaveat(run(options, input), input) };
  },
});
