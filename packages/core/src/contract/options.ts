/**
 * Tells the host what an option's value refers to. The host checks it against the user's data
 * before any work starts, so that a plugin only ever sees values that exist.
 */
export type OptionMark =
  /** A table file, a dataset's name, or for a metric, another's `metric.table`. Loaded into `tables`, under the option's name. */
  | {
      role: "table";
      /** The file may have no header row; its columns then stand in the order of the column options. */
      headerless?: boolean;
      /**
       * The plugin has a format of its own. A folder, a glob, or a file whose start matches this regular
       * expression is left for it to read, and has no entry in `tables`.
       */
      ownFormat?: string;
    }
  /**
   * A column of the table that the option `of` names, or else of the metric's datasets.
   * An `optional` column that the user did not ask for, and that the table lacks, is left out.
   */
  | { role: "column"; of?: string; optional?: boolean }
  /**
   * A column of the metric's dataset, a coder that reads a value from each text, or a provider's value, looked
   * up in that order. Whichever it is, `run` finds it as a column of that name, empty where there is none.
   */
  | { role: "value" }
  /** The worksheet to read when the table that the option `of` names is a workbook. */
  | { role: "sheet"; of: string }
  /** The name of a text encoding. If the option `of` names a table file, the host reads it in that encoding. */
  | { role: "encoding"; of: string }
  /** The column, or list of columns, that puts rows into groups. Becomes `dataset.groups`. */
  | { role: "group" }
  /** The group that the others are compared with. Becomes `dataset.groups.reference`. */
  | { role: "reference" }
  /** The name of a dataset. */
  | { role: "dataset" }
  /** An object whose keys are the names of providers. */
  | { role: "by-provider" }
  /** A file that must exist. Arrives as an absolute path, and its checksum is recorded. */
  | { role: "file" }
  /** A folder, glob or path pattern. Arrives as an absolute path, unchecked. */
  | { role: "path" }
  /** Plain text, among the items of an option whose own mark they would otherwise take. */
  | { role: "text" }
  /** A column of any of the tables that these options name. An editor completes it; the plugin checks it. */
  | { role: "any-column"; of: readonly string[] }
  /** A credential. Never written anywhere. */
  | { role: "secret" };

/** JSON Schema (draft 7), with the `x-evenhand` mark. */
export interface OptionSchema {
  type?: string | readonly string[];
  description?: string;
  default?: unknown;
  enum?: readonly unknown[];
  properties?: Readonly<Record<string, OptionSchema>>;
  additionalProperties?: boolean | OptionSchema;
  required?: readonly string[];
  items?: OptionSchema;
  "x-evenhand"?: OptionMark;
  [keyword: string]: unknown;
}

/** The `group` and `reference` options of a metric that compares groups. Spread them into `properties`. */
export const groupOptions = {
  group: {
    type: ["string", "array"],
    items: { type: "string" },
    minItems: 1,
    uniqueItems: true,
    description: "The column that says which group a row belongs to, or a list of columns to intersect.",
    "x-evenhand": { role: "group" },
  },
  reference: {
    type: ["string", "array"],
    items: { type: "string" },
    description: "The group that every other is compared with; one level per column. Default: the largest.",
    "x-evenhand": { role: "reference" },
  },
} as const satisfies Record<string, OptionSchema>;
