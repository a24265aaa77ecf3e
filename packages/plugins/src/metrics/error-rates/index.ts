import { defineMetric, groupOptions } from "evenhand/plugin";
import { columnOption } from "../../shared/results/columns.js";
import { withOneNameCaveat } from "../../shared/results/one-name.js";
import { checkOutcomes, planMeasures, type Options } from "./outcomes.js";
import { COLUMNS } from "./tables.js";

export const errorRates = defineMetric({
  id: "error-rates",
  role: "prediction-starter",
  description: "Is a classifier wrong more often, or in other ways, for one group than for another?",
  options: {
    type: "object",
    required: ["truth", "prediction", "group"],
    properties: {
      truth: columnOption(undefined, undefined, "The column that holds each row's true class."),
      prediction: {
        type: "string",
        description: "The predicted class, or a score: a column, a reading coder or a provider's value.",
        "x-evenhand": { role: "value" },
      },
      positive: {
        type: ["string", "number", "boolean"],
        description: "The class that counts as flagged; every other is negative. Default: 1, true or yes.",
      },
      threshold: {
        type: "number",
        description:
          "A score at or above this is a positive prediction. Without it, a score gets only `auc`.",
      },
      ...groupOptions,
    },
  },
  tables: COLUMNS,
  needs: () => ({ datasets: true }),
  check: (options: Options, { datasets }) => checkOutcomes(options, datasets[0]!),
  outcomes: (options: Options, { datasets }) => planMeasures(options, datasets[0]!),
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: (input) => withOneNameCaveat(run(options, input), input) };
  },
});
