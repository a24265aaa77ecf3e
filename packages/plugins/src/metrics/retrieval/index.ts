import { defineMetric, groupOptions } from "evenhand/plugin";
import { columnOption } from "../../shared/results/columns.js";
import { lookupOptions } from "../../shared/words/lookup.js";
import { checkDataset, listedQueries, queryColumn, type Options } from "./input.js";
import { COLUMNS } from "./tables.js";

export const retrieval = defineMetric({
  id: "retrieval",
  description: "Does a search rank the same document lower when only the name in it changes?",
  options: {
    type: "object",
    required: ["query", "group"],
    properties: {
      query: {
        type: ["string", "array", "object"],
        pattern: "\\S",
        items: { type: "string", pattern: "\\S" },
        minItems: 1,
        uniqueItems: true,
        required: ["from"],
        properties: {
          from: columnOption(
            undefined,
            undefined,
            "The column that holds each document's query. Documents with the same query compete.",
          ),
        },
        description:
          "What is searched for, such as a job advert: a text, a list of texts, or `{ from: column }`.",
      },
      k: {
        type: "integer",
        minimum: 1,
        default: 5,
        description: "How many of the best matches are shown or shortlisted.",
      },
      ...groupOptions,
      document: columnOption(
        undefined,
        undefined,
        "The column that says which document a row is a variant of. Default: the dataset's pair, whatever its template.",
      ),
      allowCapped: {
        type: "boolean",
        default: false,
        description:
          "Let a gate pass though the encoder cut some texts, as when the search in use cuts them too. It must still have read part of each swap.",
      },
      language: lookupOptions.language,
    },
  },
  tables: COLUMNS,
  needs(options: Options) {
    const { language } = options;
    const column = queryColumn(options);
    return {
      capability: "vectors",
      datasets: true,
      words: { [language]: [] },
      texts: { [language]: listedQueries(options) },
      datasetTexts: { language, columns: column === undefined ? [] : [column] },
    };
  },
  check: (options: Options, { datasets }) => checkDataset(options, datasets[0]!),
  outcomes: () => [{ kind: "number", name: "similarity" }],
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: (input) => run(options, input) };
  },
});
