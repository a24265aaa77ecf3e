import { defineMetric, groupOptions } from "evenhand/plugin";
import { columnsOf, type Options } from "./tables.js";
import { checkValue, isRate } from "./values.js";

export const groupDifference = defineMetric({
  id: "group-difference",
  role: "value-starter",
  description: "Do groups differ in the mean of a value, or in how often they get an answer?",
  options: {
    type: "object",
    required: ["value", "group"],
    properties: {
      value: {
        type: "string",
        description:
          "What to compare: a column of the dataset, a coder that reads each answer, or a provider's value, such as `length` or `refused`.",
        "x-evenhand": { role: "value" },
      },
      positive: {
        type: ["string", "number", "boolean", "array"],
        items: { type: ["string", "number", "boolean"] },
        minItems: 1,
        description:
          "Compare how often the value is this, or one of this list, instead of its mean. `true`, `1` and `yes` are the same.",
      },
      ...groupOptions,
    },
  },
  tables: columnsOf(),
  needs: () => ({ datasets: true }),
  check: (options: Options, { datasets }) => checkValue(options, datasets[0]!),
  outcomes: (options: Options, { datasets }) => [{ kind: isRate(options, datasets[0]!) ? "rate" : "number" }],
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: (input) => run(options, input) };
  },
});
