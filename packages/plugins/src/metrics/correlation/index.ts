import { defineMetric, type OptionSchema } from "evenhand/plugin";
import { columnOption, tableOption } from "../../shared/results/columns.js";
import { refuseClusters } from "../../shared/results/comparisons.js";
import { buildSamples, type Options } from "./samples.js";
import { COLUMNS } from "./tables.js";

const side = (name: "x" | "y"): OptionSchema => ({
  type: ["string", "object"],
  description: "A column of the metric's dataset, or a column of any table.",
  "x-evenhand": { role: "column" },
  required: ["column"],
  properties: {
    table: tableOption(
      `The table with ${name}: a dataset, a file or a \`metric.table\`. Default: the metric's dataset, which \`${name}: COLUMN\` also means.`,
    ),
    column: columnOption(`${name}.table`, undefined, "The column of numbers for this axis."),
    key: columnOption(
      `${name}.table`,
      undefined,
      "This table's key column, if its name differs from the metric's `key`.",
    ),
    title: { type: "string", description: "What to call this variable in findings and on the axis." },
  },
});

const ofEither = { "x-evenhand": { role: "any-column", of: ["x.table", "y.table"] } } as const;

export const correlation = defineMetric({
  id: "correlation",
  description: "Do two columns rise and fall together? They may be in different tables.",
  options: {
    type: "object",
    required: ["x", "y"],
    properties: {
      x: side("x"),
      y: side("y"),
      key: { type: "string", ...ofEither, description: "The column that matches the rows of two tables." },
      method: {
        enum: ["pearson", "spearman"],
        default: "pearson",
        description: "Whether to correlate the values (Pearson) or their ranks (Spearman).",
      },
      controls: {
        ...ofEither,
        type: "array",
        items: { type: "string" },
        uniqueItems: true,
        default: [],
        description: "Columns of either table to hold constant, for a partial correlation.",
      },
      label: {
        type: "string",
        ...ofEither,
        description: "The column that names the points. Default: the key.",
      },
      size: {
        type: "string",
        ...ofEither,
        description: "The column that sizes the points. It does not weight them.",
      },
      noun: {
        type: "string",
        default: "rows",
        description: "What the rows are, in the plural, such as `languages`.",
      },
    },
  },
  tables: COLUMNS,
  needs: ({ x, y }: Options) => ({
    datasets: [x, y].some((each) => typeof each === "string" || each.table === undefined),
  }),
  check(options: Options, data) {
    refuseClusters("correlation", data);
    buildSamples(options, data);
  },
  async create(options: Options) {
    const { run } = await import("./run.js");
    return { run: (input) => run(options, input) };
  },
});
