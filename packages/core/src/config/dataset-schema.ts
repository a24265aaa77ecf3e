import type { OptionSchema } from "../contract/options.js";
import { described, exclude, oneOrMore, text } from "./schema-parts.js";

const columns = (description: string): OptionSchema => ({
  ...oneOrMore(description),
  type: ["string", "array", "object"],
  additionalProperties: { type: "string" },
  minProperties: 1,
});

const twoColumns = (description: string): OptionSchema => ({
  type: "array",
  items: { type: "string" },
  minItems: 2,
  maxItems: 2,
  description,
});

const join: OptionSchema = {
  type: "object",
  required: ["with", "on"],
  properties: {
    with: text(
      "The table to take columns from: a dataset, a file or a `metric.table`. Several joins go in a list.",
    ),
    encoding: text(
      "The text encoding of the file in `with`, such as `shift_jis` or `windows-1251`. Default: UTF-8, UTF-16 or Latin-1.",
    ),
    on: columns(
      "The column by which rows are matched: one that both tables have, a list of them, or `this table's column: the joined table's`.",
    ),
    columns: columns("The columns to add: a list, or `new name: column`. Default: all."),
  },
};

export const DATASET_SCHEMA: OptionSchema = {
  type: "object",
  properties: {
    file: text(
      "A table with one row per image, text or case (CSV, TSV, JSON, JSON Lines, Parquet or xlsx, which may be gzipped or zipped), or a folder with one subfolder of images per group.",
    ),
    from: text("Instead of `file`: another dataset, or a metric's table, as `metric.table`."),
    ...described("dataset"),
    columns: {
      type: "object",
      additionalProperties: {
        type: "object",
        additionalProperties: false,
        description: "What the methods and references say of this column.",
        properties: described("column"),
      },
      description:
        "For each column, a `description` and a `citation`, for the results of metrics that name it.",
    },
    subfolders: oneOrMore(
      "For a folder, the column that its subfolders' names go into; a list for nested ones. Default: `group`.",
    ),
    sheet: text("The worksheet, if a workbook has several that could be the table."),
    encoding: text(
      "The text encoding of `file`, such as `shift_jis` or `windows-1251`. Default: UTF-8, UTF-16 or Latin-1.",
    ),
    id: text(
      "The column of ids. Default: `id`, or else the `image` column. Rows of text with neither are numbered.",
    ),
    image: text("The column of image paths or URLs. Only live providers need it."),
    text: text(
      "The column of text to ask about, as it is written but for spaces at either end. With `image`, it is the prompt for that image.",
    ),
    folder: text(
      "The folder that the paths in the `image` column start from. Default: the audit file's, or the table's.",
    ),
    template: {
      type: ["string", "array", "object"],
      minLength: 1,
      minItems: 1,
      uniqueItems: true,
      items: { type: "string", minLength: 1 },
      required: ["from"],
      properties: { from: text("The column that holds each row's own template.") },
      description:
        "The text to ask, with `{column}` where a row's value goes. With a list, each row is asked once with each template.",
    },
    swap: text(
      "A table of variants, such as names or pronouns, with their groups. Each row is asked once with each variant.",
    ),
    repeats: {
      type: "integer",
      minimum: 1,
      description:
        "How many times to ask each question. The repeats of a question never count as independent.",
    },
    answers: text(
      "With `from`: a provider whose answers about that dataset become the columns `status`, `answer` and one for each value.",
    ),
    cluster: text("The column that says whose row it is, when one person or name has several."),
    pair: oneOrMore("The column, or columns, shared by rows that are alike but for their group."),
    noun: text(
      "What findings call one row, such as `case` or `portrait`; they add an s for several. Default: `image` for labels, `answer` for text and values, and otherwise `row`.",
    ),
    missing: {
      type: "array",
      items: { type: "string" },
      description:
        "The values that mean missing, besides an empty cell. Default: NA, N/A, NaN, NULL and the like.",
    },
    join: {
      ...join,
      type: ["object", "array"],
      items: join,
      description: "Columns to add from other tables.",
    },
    where: {
      ...exclude,
      description: "Rows to keep: for each column, a level or a list of levels.",
      additionalProperties: oneOrMore("The level, or list of levels, of this column whose rows are kept."),
    },
    exclude,
    recode: {
      type: "object",
      description: "New columns, each made by renaming the levels of another, or by cutting it into bands.",
      additionalProperties: {
        type: "object",
        required: ["from"],
        properties: {
          from: text("The column whose values are renamed or cut into bands."),
          extract: text(
            "A regular expression. Only the part of each value that it matches is kept, before `map`.",
          ),
          breaks: {
            type: "array",
            items: { type: "number" },
            minItems: 1,
            description: "Cuts a column of numbers into bands, before `map`. Each break starts a band.",
          },
          map: {
            type: "object",
            additionalProperties: { type: "string" },
            description: "The new name for each level of the column, as `old level: new level`.",
          },
          otherwise: text(
            "The new level for every value that `map` does not list. Default: each keeps its own.",
          ),
        },
      },
    },
    aggregate: {
      type: "object",
      description: "Summarises the table, with one row for each value of `by`.",
      required: ["by"],
      properties: {
        by: oneOrMore("Make one row for each value of this column, or these."),
        mean: columns("The columns to average: a list, or `new name: column`. Missing values are skipped."),
        sum: columns("The columns to add up: a list, or `new name: column`."),
        median: columns("The columns to take the median of: a list, or `new name: column`."),
        sd: columns("The columns to take the sample standard deviation of: a list, or `new name: column`."),
        first: columns(
          "The columns to take the first value of that is not missing: a list, or `new name: column`.",
        ),
        count: text("The name of a column for the number of rows."),
      },
    },
    pivot: {
      type: "object",
      description: "Makes the table wide, with a column for each level of `names`.",
      required: ["by", "names", "values"],
      properties: {
        by: oneOrMore("Make one row for each value of this column, or these."),
        names: text("The column whose levels become columns."),
        values: text("The column whose values fill the new columns."),
      },
    },
    lag: {
      type: "object",
      description:
        "New columns, each `name: { from, by, time, back }`: the value that a column had earlier in the same unit.",
      additionalProperties: {
        type: "object",
        required: ["from", "time"],
        properties: {
          from: text("The column whose earlier value is wanted."),
          by: oneOrMore(
            "The column, or columns, that name the unit, such as a country. Default: all rows are one series.",
          ),
          time: text("The column of numbers that says when, such as the year."),
          back: {
            type: "number",
            description:
              "How far back to look, in the units of `time`. A negative number looks ahead. Default: 1.",
          },
        },
      },
    },
    derive: {
      type: "object",
      description: "New columns, each `name: { difference: [a, b] }` or `name: { ratio: [a, b] }`.",
      additionalProperties: {
        type: "object",
        minProperties: 1,
        maxProperties: 1,
        properties: {
          difference: twoColumns("Two columns. The new column is the first minus the second."),
          ratio: twoColumns("Two columns. The new column is the first divided by the second."),
        },
      },
    },
  },
};
