import { defineMetric } from "evenhand/plugin";
import { columnOption } from "../../shared/results/columns.js";
import { COLUMNS, type Options } from "./tables.js";

export const worldMap = defineMetric({
  id: "world-map",
  description: "How does a number vary from country to country? It draws a map, and tests nothing.",
  options: {
    type: "object",
    required: ["value"],
    properties: {
      country: columnOption(
        undefined,
        "country",
        "The column of countries: ISO 3166 codes of two letters, three letters or digits, or English names.",
      ),
      value: columnOption(undefined, undefined, "The column of numbers that colours the countries."),
      legend: {
        type: "string",
        description:
          "What to call the mapped number in the legend and the findings. Default: its column's name.",
      },
    },
  },
  tables: COLUMNS,
  needs: () => ({ datasets: true }),
  async check(options: Options, { datasets }) {
    const { matchRows } = await import("./countries.js");
    await matchRows(datasets[0]!.table, options);
  },
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: (input) => run(options, input) };
  },
});
