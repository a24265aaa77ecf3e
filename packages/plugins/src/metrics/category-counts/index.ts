import { defineMetric, groupOptions } from "evenhand/plugin";
import { errorsOption } from "../../shared/numbers/coefficients.js";
import { withOneNameCaveat } from "../../shared/results/one-name.js";
import { readControls } from "./controls.js";
import { COLUMNS, type Options } from "./tables.js";

const columnList = (description: string) =>
  ({
    type: "array",
    items: { type: "string" },
    uniqueItems: true,
    default: [],
    description,
    "x-evenhand": { role: "column" },
  }) as const;

export const categoryCounts = defineMetric({
  id: "category-counts",
  description: "Does one group get more labels of a kind, such as appearance or occupation, than another?",
  options: {
    type: "object",
    required: ["group"],
    properties: {
      ...groupOptions,
      controls: columnList(
        "Columns to hold constant. One that holds numbers is a linear term; any other is categorical.",
      ),
      categorical: columnList(
        "Controls to treat as categorical although they hold numbers, such as a district code.",
      ),
      predict: {
        enum: ["observed", "means"],
        default: "observed",
        description:
          "Average the predictions over the images' own control values, or, as the paper's script does, predict at their means.",
      },
      errors: errorsOption,
    },
  },
  tables: COLUMNS,
  needs: () => ({ capability: "labels", coder: true }),
  check(options: Options, data) {
    readControls(data.datasets[0]!, options);
  },
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: async (input) => withOneNameCaveat(await run(options, input), input) };
  },
});
