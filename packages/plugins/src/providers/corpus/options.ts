import type { OptionSchema } from "evenhand/plugin";
import { encodingOption, sheetOption } from "../../shared/table-options.js";
import type { Tokenizing } from "./tokens.js";
import type { Training } from "./train.js";

export interface Options extends Training, Tokenizing {
  files?: string | string[];
  table?: string;
  text?: string | string[];
  where?: Record<string, unknown>;
  encoding?: string;
  runs: number;
  resample: NonNullable<Training["resample"]>;
}

/** What one document of the corpus is called. */
export const documentNoun = ({ table }: Options) => (table === undefined ? "file" : "row");

export const optionSchema: OptionSchema = {
  type: "object",
  properties: {
    files: {
      type: ["string", "array"],
      items: { type: "string" },
      minItems: 1,
      description: "A text file, a folder of .txt and .md files, or a glob; or a list of those.",
    },
    table: {
      type: "string",
      description: "A table with a text in each row, in place of `files`: a file, or a dataset's name.",
      "x-evenhand": { role: "table" },
    },
    text: {
      type: ["string", "array"],
      items: { type: "string" },
      minItems: 1,
      uniqueItems: true,
      description:
        "The column of `table` that holds the text, or a list of columns, such as a title and a body.",
      "x-evenhand": { role: "column", of: "table" },
    },
    where: {
      type: "object",
      description: "The rows of `table` to train on: for each column, a value or a list of values.",
      additionalProperties: {
        type: ["string", "array"],
        items: { type: "string" },
        minItems: 1,
        description: "The values to keep.",
      },
    },
    sheet: { ...sheetOption, "x-evenhand": { role: "sheet", of: "table" } },
    encoding: {
      ...encodingOption("table"),
      description:
        "The text encoding of `files` or `table`, such as `shift_jis` or `windows-1251`. Default: UTF-8, UTF-16 or Latin-1.",
    },
    tokenize: {
      enum: ["terms", "letters", "whitespace"],
      default: "terms",
      description:
        "How text is split. `terms` keeps `covid19`, `#metoo` and hyphenated words whole; `letters` keeps only runs of letters; `whitespace` is for text that is already tokenised.",
    },
    phrases: {
      type: "array",
      items: { type: "string", minLength: 1 },
      description: "Phrases to count as one word each, such as `police officer`.",
    },
    window: {
      type: "integer",
      minimum: 1,
      maximum: 200,
      default: 20,
      description: "How many words to each side count as context, the nearer ones for more.",
    },
    dimensions: {
      type: "integer",
      minimum: 2,
      maximum: 1000,
      default: 100,
      description: "The length of the vectors.",
    },
    minCount: {
      type: "integer",
      minimum: 1,
      default: 5,
      description: "The fewest times that a word must occur to get a vector.",
    },
    vocabulary: {
      type: "integer",
      minimum: 10,
      default: 30_000,
      description: "Keep at most this many of the commonest words.",
    },
    lowercase: {
      type: "boolean",
      default: true,
      description: "Ignore case, in the text and in the words looked up.",
    },
    runs: {
      type: "integer",
      anyOf: [{ const: 0 }, { minimum: 3 }],
      maximum: 1000,
      default: 10,
      description: "How many more models to train on resampled text, for intervals. 0 trains none.",
    },
    resample: {
      enum: ["passages", "files", "rows"],
      default: "passages",
      description: "What is drawn again for each run: passages of 1,000 words, or whole files or rows.",
    },
  },
};
