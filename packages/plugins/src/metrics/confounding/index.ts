import { defineMetric, groupOptions, InputError } from "evenhand/plugin";
import { tableOption } from "../../shared/results/columns.js";
import { withOneNameCaveat } from "../../shared/results/one-name.js";
import { COLUMNS, isTested, type Options } from "./tables.js";

export const confounding = defineMetric({
  id: "confounding",
  description: "Which differences in the images that you study could be the system's own bias?",
  options: {
    type: "object",
    required: ["control", "found"],
    properties: {
      control: tableOption(
        "The dataset of images made alike; or the `labels` table of a `label-chi-square` on it.",
      ),
      found: tableOption("The dataset under study, or its `labels` table."),
      ...groupOptions,
      margin: {
        type: "number",
        exclusiveMinimum: 0,
        maximum: 1,
        default: 0.05,
        description:
          "The largest gap in the control set, either way, that still allows the verdict `clear`. 0.05 is 5 percentage points.",
      },
      minCount: {
        type: "integer",
        minimum: 1,
        default: 5,
        description: "With datasets, test only labels that are on at least this many of a set's images.",
      },
    },
  },
  tables: COLUMNS,
  needs({ control, found, group }: Options, tables) {
    const tested = [tables.control!, tables.found!].filter(isTested).length;
    if (control === found)
      throw new InputError("the control set and the found set are the same.", { option: "found" });
    if (tested === 1)
      throw new InputError("`control` and `found` must both be datasets, or both be tables of labels.");
    if (!tested && group === undefined)
      throw new InputError('"group" is missing.', {
        fix: "Name the column of groups, which both datasets must have.",
      });
    return tested ? {} : { capability: "labels", datasets: [control, found] };
  },
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: (input) => withOneNameCaveat(run(options, input), input) };
  },
});
