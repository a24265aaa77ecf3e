import { defineMetric, groupOptions, type OptionSchema } from "evenhand/plugin";
import { ratingOptions } from "../../shared/ratings/options.js";
import { withOneNameCaveat } from "../../shared/results/one-name.js";
import { phrasesAmong } from "../../shared/text/phrases.js";
import { COLUMNS, DEFAULT_PERSON, readTruth, type Options } from "./truth.js";

const labels: OptionSchema = { type: ["string", "array"], items: { type: "string" }, minItems: 1 };

export const identification = defineMetric({
  id: "identification",
  description: "Does a system recognise the people of one group more often than those of another?",
  options: {
    type: "object",
    properties: {
      ...groupOptions,
      expect: {
        type: "object",
        default: {},
        additionalProperties: labels,
        description: "For each group, the labels or words that name its people, as `Female: [woman]`.",
      },
      person: {
        ...labels,
        default: [DEFAULT_PERSON],
        description: "The labels that mean anyone. Every label under `expect` counts too.",
      },
      ...ratingOptions,
    },
  },
  tables: COLUMNS,
  needs: ({ expect = {}, person = [] }: Options) => ({
    capability: ["objects", "labels"],
    phrases: phrasesAmong([person, ...Object.values(expect)].flat()),
  }),
  check: (options: Options, data) => void readTruth(options, data),
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: (input) => withOneNameCaveat(run(options, input), input) };
  },
});
