import { defineMetric, InputError } from "evenhand/plugin";
import { codebookOptions, readCodebook, type CodebookOptions } from "../../shared/codebook.js";
import { run } from "./run.js";
import { COLUMNS } from "./tables.js";

export const coderAgreement = defineMetric({
  id: "coder-agreement",
  description: "How well do the coders of a codebook agree, and on which labels do they not?",
  options: {
    ...codebookOptions,
    properties: {
      ...codebookOptions.properties,
      file: {
        type: "string",
        description: "A codebook with several coders' answers.",
        "x-evenhand": { role: "table" },
      },
    },
  },
  tables: COLUMNS,
  needs: () => ({}),
  check({ columns }: CodebookOptions, { tables }) {
    const { coders, labels } = readCodebook(tables.file!, columns);
    if (coders.length < 2)
      throw new InputError(`${tables.file!.source} has the answers of only one coder.`, {
        option: "file",
        fix: "Name the column of coders with `columns.coder`, or list each coder's column under `columns.category`.",
      });
    if (![...labels.values()].some(({ answers }) => answers.size > 1))
      throw new InputError(`no label in ${tables.file!.source} has answers from two coders.`, {
        option: "file",
        fix: "Have the coders code some of the same labels.",
      });
  },
  create: ({ columns }: CodebookOptions) => ({
    run: ({ tables }) => run(readCodebook(tables.file!, columns)),
  }),
});
