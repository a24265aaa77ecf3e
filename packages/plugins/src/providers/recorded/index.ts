import {
  defineProvider,
  Files,
  InputError,
  type Answer,
  type OptionSchema,
  type ProviderSetup,
} from "evenhand/plugin";
import { IMAGE_CAPABILITIES } from "../../shared/providers/features.js";
import { encodingOption, fileColumn, sheetOption } from "../../shared/table-options.js";
import { inferCap, markCapped } from "./cap.js";
import { isExport, readExport } from "./exported.js";
import { withDatasetIds } from "./ids.js";
import { readSavedResponses, type ResponseOptions } from "./responses.js";
import type { Saved } from "./saved.js";
import { RESPONSES_PATTERN } from "./shapes.js";
import { readSavedTable, type TableOptions } from "./table.js";
import { readSavedTexts, type TextOptions } from "./texts.js";

interface Options extends TableOptions, ResponseOptions {
  columns: TextOptions["columns"];
  cap?: number | false;
}

/** An option for a column that is found by its usual name unless the audit names another. */
const foundColumn = (description: string): OptionSchema => ({
  type: ["string", "null"],
  description,
  "x-evenhand": { role: "column", of: "file", optional: true },
});

const oneOrMore = { type: ["string", "array"], items: { type: "string" }, minItems: 1, uniqueItems: true };

export const recorded = defineProvider({
  id: "recorded",
  role: ["label-reader", "text-reader"],
  description:
    "Labels, text or values that a system has already given: a table, an export, or a vendor's JSON.",
  capabilities: [...IMAGE_CAPABILITIES, "text", "values"],
  saved: true,
  filteredTable: "file",
  options: {
    type: "object",
    required: ["file"],
    properties: {
      file: {
        type: "string",
        description: "A table, or a file, folder or glob of vendors' JSON responses.",
        "x-evenhand": { role: "table", ownFormat: RESPONSES_PATTERN },
      },
      sheet: sheetOption,
      encoding: encodingOption("file"),
      columns: {
        type: "object",
        default: {},
        description: "The table's column names.",
        // Beside text or values, a column named "label" is as likely to be the truth as an answer.
        if: { anyOf: [{ required: ["text"] }, { required: ["values"] }] },
        then: { properties: { label: { default: null } } },
        properties: {
          id: fileColumn("id", "The row's id, as in the dataset."),
          label: {
            ...fileColumn(
              "label",
              "The label, or the list of labels. Not read with `columns.text` or `columns.values`.",
            ),
            type: ["string", "null"],
          },
          text: {
            type: "string",
            description: "The column of text that the system wrote, such as a caption or a reply.",
            "x-evenhand": { role: "column", of: "file" },
          },
          values: {
            type: "array",
            items: { type: "string" },
            minItems: 1,
            uniqueItems: true,
            description: "The columns of values that the system gave, such as scores or decisions.",
            "x-evenhand": { role: "column", of: "file" },
          },
          score: {
            ...fileColumn(
              "score",
              "The score, or the list of scores; used if it is there. `null` ignores it.",
              true,
            ),
            type: ["string", "null"],
          },
          status: foundColumn(
            "The column that says whether each call succeeded. Default: found by its name. `null` ignores it.",
          ),
          error: foundColumn(
            "The column that holds a failed call's error. Default: found by its name. `null` ignores it.",
          ),
        },
      },
      where: {
        type: "object",
        description:
          "The table's rows to read, such as one system's: for each column, a value or a list of values.",
        additionalProperties: { ...oneOrMore, description: "The values to keep." },
      },
      answered: {
        ...oneOrMore,
        description:
          "The values of the status column that mark an answer; any other marks a failure. Default: the usual words and HTTP codes.",
      },
      separator: {
        anyOf: [{ type: "string", minLength: 1 }, { const: false }],
        description: "What stands between the labels in a cell. `false` says that each cell is one label.",
      },
      scale: {
        enum: [1, 100],
        description:
          "The top of the scores' scale. Default: 100 if most scores are above 1, and 1 if none is.",
      },
      match: {
        enum: ["name", "exact", "order"],
        description:
          "How results are matched to images: by name (the default), allowing for leading zeros, `.0`, letter case and path separators; by exact name; or, for JSON responses, by order.",
      },
      features: {
        type: "array",
        items: { enum: IMAGE_CAPABILITIES },
        minItems: 1,
        uniqueItems: true,
        description:
          "What every JSON response must hold; by default, the first of labels, objects and faces that any does. `[objects]` says that a table's labels are objects.",
      },
      absent: {
        enum: ["empty", "failed"],
        default: "empty",
        description:
          "What an image with no row means: it has no labels, or the call failed. Unless you write `empty` yourself, a gate does not pass if there are many. A missing text or value is always a failure.",
      },
      cap: {
        anyOf: [{ type: "integer", minimum: 1 }, { const: false }],
        description:
          "The most labels that the system would return, or `false` for no limit. Default: inferred.",
      },
    },
  },
  inject: { files: Files },
  async create(options: Options, { files }, setup) {
    const saved = await readSaved(options, files, setup);
    const { capabilities, needsMinScore, valueNames } = saved;
    // The host needs a table of values to point to a bad one.
    if (!valueNames?.length) setup.releaseTables?.();
    const { answers, labelBatch } = options.match === "exact" ? saved : withDatasetIds(saved, setup);
    const cap = resolveCap(saved, options, setup);
    const absent = absentAnswer(saved, options);
    return {
      capabilities,
      needsMinScore,
      valueNames,
      absenceIsAnswer:
        !("error" in absent) && options.absent === "empty" && setup.written?.includes("absent"),
      limits: { batch: 1024 },
      ids: () => answers.keys(),
      labelBatch: labelBatch && ((ids) => markCapped(labelBatch(ids), cap)),
      annotate: (rows) =>
        rows.map(({ id }) => {
          const answer = answers.get(id) ?? absent;
          return lengthOf(answer, saved) >= cap ? { ...answer, capped: true } : answer;
        }),
    };
  },
});

async function readSaved(options: Options, files: Files, setup: ProviderSetup): Promise<Saved> {
  const table = setup.tables.file;
  const { label, text, values } = options.columns;
  if (text !== undefined || values) {
    if (table && !label) return readSavedTexts(table, options, setup.warn);
    throw new InputError(
      table
        ? "one provider reads either labels, or text and values."
        : `\`columns\` names a table's columns, but ${options.file} holds vendors' responses.`,
      { option: "columns", fix: table ? "Give the labels a provider of their own." : "Remove it." },
    );
  }
  if (table && !label)
    throw new InputError("it names no column to read.", {
      option: "columns",
      fix: "Set `columns.label`, `columns.text` or `columns.values`.",
    });
  if (table) return (isExport(table) ? readExport : readSavedTable)(table, options, setup.warn);
  if (options.where) {
    throw new InputError(`\`where\` chooses a table's rows, but ${options.file} holds vendors' responses.`, {
      option: "where",
      fix: "Choose the files with a glob, such as *.google.json.",
    });
  }
  return readSavedResponses(options, files, setup);
}

/** The answer for a row that the saved results lack. A missing text or value is never an empty one. */
function absentAnswer({ capabilities }: Saved, { absent }: Options): Answer {
  if (capabilities.includes("text") || capabilities.includes("values"))
    return { error: "It has no answer in the saved results", absent: true };
  return absent === "failed"
    ? { error: "It has no labels in the saved results", absent: true }
    : { ...Object.fromEntries(capabilities.map((feature) => [feature, []])), absent: true };
}

function lengthOf(answer: Answer | null | undefined, { capabilities }: Saved): number {
  const feature = IMAGE_CAPABILITIES.find((each) => each === capabilities[0]);
  return !answer || "error" in answer || !feature ? -1 : (answer[feature]?.length ?? 0);
}

function resolveCap(saved: Saved, { cap }: Options, { warn }: ProviderSetup): number {
  if (cap !== undefined || saved.marked) return cap || Infinity;
  const inferred = inferCap(
    saved.lengths ??
      Array.from(saved.answers.keys(), (id) => Math.max(0, lengthOf(saved.answers.get(id), saved))),
  );
  if (inferred) {
    warn(
      `${saved.source}: the lists seem to be capped at ${inferred} labels, since many have exactly that ` +
        `many and none has more. Set \`cap: ${inferred}\` to confirm it, or \`cap: false\` if there was no limit.`,
    );
  }
  return inferred ?? Infinity;
}
