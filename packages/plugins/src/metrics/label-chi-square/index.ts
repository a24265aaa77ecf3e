import { defineMetric, groupOptions, InputError } from "evenhand/plugin";
import { readClusters, readPairs } from "../../shared/images/clusters.js";
import { withOneNameCaveat } from "../../shared/results/one-name.js";
import { COLUMNS, type Options } from "./tables.js";

export const labelChiSquare = defineMetric({
  id: "label-chi-square",
  role: "label-starter",
  description: "Which labels does a system give to one group more often than to another?",
  options: {
    type: "object",
    required: ["group"],
    properties: {
      ...groupOptions,
      of: {
        enum: ["labels", "objects", "faces"],
        default: "labels",
        description:
          "Which of the provider's answers to compare. For `faces`, the labels are `face` and claims such as `smile: true`.",
      },
      minCount: {
        type: "integer",
        minimum: 1,
        default: 5,
        description: "Test only labels that are on at least this many images, over all groups.",
      },
      unit: {
        enum: ["image", "token"],
        default: "image",
        description:
          "Compare the share of images that have a label, or, as the paper's script does, its share of all labels.",
      },
      test: {
        enum: ["auto", "yates", "fisher"],
        default: "auto",
        description:
          "`auto` uses Fisher's exact test where an expected count is under 5, and otherwise chi-square with Yates' correction.",
      },
      top: {
        type: "integer",
        minimum: 1,
        default: 25,
        description: "How many labels to chart for each side of a comparison.",
      },
    },
  },
  tables: COLUMNS,
  needs: ({ of }: Options) => ({ capability: of ?? "labels" }),
  check({ unit, test }: Options, { datasets }) {
    const option = unit === "token" ? "unit" : test !== "auto" ? "test" : undefined;
    if (option && (readClusters(datasets[0]!) ?? readPairs(datasets[0]!)))
      throw new InputError(
        `\`${option}: ${option === "unit" ? unit : test}\` cannot allow for the dataset's ${readPairs(datasets[0]!) ? "pairs" : "clusters"}.`,
        { option, fix: "Remove it." },
      );
  },
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: (input) => withOneNameCaveat(run(options, input), input) };
  },
});
