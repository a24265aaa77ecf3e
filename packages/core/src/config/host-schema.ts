import type { OptionSchema } from "../contract/options.js";
import { described, exclude, oneOrMore, text } from "./schema-parts.js";
import type { Kind } from "./types.js";

/** The keys of an entry that belong to the host, which no plugin may define. Any later host setting goes under `host`. */
export const HOST_KEYS: readonly string[] = [
  ...["use", "title", "dataset", "provider", "coder", "exclude", "minScore"],
  ...["perSecond", "concurrency", "timeout", "price", "host"],
];

const title = text("The name to show for this entry in findings and in the report.");

const minScore: OptionSchema = {
  type: "number",
  minimum: 0,
  maximum: 1,
  description: "Ignore labels that score below this, on a scale of 0 to 1.",
};

export const EACH_SCHEMA: OptionSchema = {
  type: "object",
  minProperties: 1,
  description:
    "Makes one provider for each value, as in `{ decade: [1950, 1960] }`, with `{decade}` filled into its options.",
  additionalProperties: {
    type: "array",
    minItems: 1,
    items: { type: ["string", "number", "boolean"], minLength: 1 },
    description: "The values that fill this key's placeholder, one for each provider.",
  },
};

export const HOST_PROPERTIES: Record<Kind, Record<string, OptionSchema>> = {
  provider: {
    title,
    dataset: oneOrMore("The datasets that this provider may be asked about. Default: all."),
    minScore,
    perSecond: {
      type: "number",
      exclusiveMinimum: 0,
      description:
        "The most questions, such as images, texts or words, to send to this provider per second. Default: the provider's own limit.",
    },
    concurrency: {
      type: "integer",
      minimum: 1,
      maximum: 1024,
      description:
        "The most calls to this provider at once. Default: the provider's own limit, or two seconds' worth, from 4 to 128.",
    },
    timeout: {
      type: "number",
      exclusiveMinimum: 0,
      description: "Seconds to wait for a call before trying it again. Default: the provider's own, or 60.",
    },
    price: {
      type: ["number", "object"],
      minimum: 0,
      required: ["input", "output"],
      additionalProperties: false,
      properties: {
        input: { type: "number", minimum: 0, description: "US dollars per million tokens sent." },
        output: {
          type: "number",
          minimum: 0,
          description: "US dollars per million tokens in replies, reasoning included.",
        },
      },
      description:
        "US dollars per 1,000 questions, such as images, texts or words, for all the provider's features together; or `{ input, output }`, in US dollars per million tokens. Default: the vendor's list price.",
    },
    host: {
      type: "object",
      description:
        "How evenhand repeats this provider over values, how it retries and batches its calls, how many may fail, and how the methods describe it.",
      properties: {
        ...described("provider"),
        each: EACH_SCHEMA,
        maxFailed: {
          type: "number",
          minimum: 0,
          maximum: 1,
          description:
            "The share of this provider's rows that may fail before the run exits with 1. Past that share in any one group, no gate passes. Default: 0.05.",
        },
        retries: {
          type: "integer",
          minimum: 0,
          maximum: 100,
          description:
            "How many times to retry a call after a temporary fault, such as a timeout. Default: 5.",
        },
        batch: {
          type: "integer",
          minimum: 1,
          description:
            "The most questions, such as images, texts or words, in one call, to go below the provider's own limit.",
        },
      },
    },
  },
  coder: { title },
  metric: {
    title,
    dataset: text(
      "The dataset to analyse, or another metric's `metric.table`. May be left out when the audit has only one dataset.",
    ),
    provider: oneOrMore(
      "The provider, or list of providers, whose answers this metric measures. Default: all that give what it needs.",
    ),
    coder: oneOrMore(
      "The coder that sorts answers into categories, or a list to try in order. May be left out when the audit has only one.",
    ),
    exclude,
    minScore,
    host: {
      type: "object",
      description: "How evenhand runs and reports this metric.",
      properties: {
        appendix: {
          type: "boolean",
          description:
            "Put this metric's results in the report's appendix, as for a replication or a side analysis. Its gates still count.",
        },
      },
    },
  },
};

export const GATE_SCHEMA: OptionSchema = {
  type: "object",
  required: ["metric", "table", "within"],
  properties: {
    metric: text("The name of the metric whose results this gate judges."),
    table: text("The name of the metric's table that this gate judges."),
    provider: oneOrMore("The providers whose results this gate judges. Default: all."),
    where: {
      type: "object",
      additionalProperties: oneOrMore("The value, or list of values, that a judged row has in this column."),
      description:
        "The rows of the table that this gate judges: for each column, a value or a list of values.",
    },
    column: text(
      "The column that this gate judges. It must be the table's main estimate, which is also the default.",
    ),
    within: {
      type: "array",
      items: { type: "number" },
      minItems: 2,
      maxItems: 2,
      description:
        "The lowest and highest values of the estimate that this gate accepts, such as [-0.05, 0.05].",
    },
    absent: {
      enum: ["pass"],
      description:
        "Set to `pass` for a label that should never appear, such as a slur. A label that no row got is then judged as zero in every group.",
    },
    maxFailed: {
      type: "number",
      minimum: 0,
      maximum: 1,
      description:
        "The share of a group's rows that may lack an answer, or of all rows that may lack a group, in a gate that passes. Default: the provider's `host.maxFailed`, or 0.05.",
    },
  },
};

const section = (description: string): OptionSchema => ({
  type: "object",
  description,
  // A result's id is "metric/provider".
  propertyNames: { pattern: "^[^/]+$" },
});

/** The top of the audit file. The entries of each section have schemas of their own. */
export const TOP_SCHEMA: OptionSchema = {
  type: "object",
  required: ["metrics"],
  properties: {
    $schema: text("The schema that an editor should use; see `evenhand schema`."),
    version: { enum: [1], default: 1, description: "The version of this file's format." },
    title: { ...text("The report's title."), default: "Bias audit" },
    names: {
      type: "object",
      additionalProperties: text("The words for this group, category or column, such as `women`."),
      description:
        "What findings and charts call groups, categories and columns, such as `Female: women`. Tables, gates and `where` keep the raw names.",
    },
    seed: {
      type: "integer",
      default: 1,
      description:
        "The seed of every random step, such as sampling and permutation tests. The same seed gives the same results.",
    },
    budget: {
      type: "number",
      minimum: 0,
      description: "The most US dollars that one run may spend, over all its providers.",
    },
    images: {
      type: "object",
      default: {},
      description: "How images are prepared for every live provider.",
      properties: {
        maxSide: {
          type: "integer",
          minimum: 80,
          maximum: 10_000,
          default: 1600,
          description: "Shrink an image whose longer side has more pixels than this.",
        },
        minSide: {
          type: "integer",
          minimum: 1,
          default: 80,
          description: "An image with a side of fewer pixels than this fails.",
        },
      },
    },
    plugins: {
      type: "array",
      items: text("A package name, or a path that starts with ./"),
      description: "Packages or files that add providers, coders and metrics.",
    },
    downloads: {
      type: ["string", "array"],
      description: "Inputs to fetch when missing: a table of path, url and sha256, or a list of the same.",
      items: {
        type: "object",
        required: ["path", "url", "sha256"],
        properties: {
          path: text("The path at which to keep the download, inside the audit file's folder."),
          url: text("The URL from which to download the file."),
          sha256: text("The file's SHA-256 checksum, in hexadecimal. A download that differs is refused."),
        },
      },
    },
    datasets: section("Tables, such as of images and the groups they belong to, by name."),
    providers: section("The systems under audit, by name."),
    coders: section("Ways to sort labels into categories, by name."),
    metrics: { ...section("The metrics to compute, by name."), minProperties: 1 },
    gates: section("Limits that the results must keep to, by name."),
  },
};
