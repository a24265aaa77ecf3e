import type { Coding } from "./coder.js";
import type { AnyOptions, Definition } from "./definition.js";
import type { Outcome } from "./outcome.js";
import type { Chart, Column, MetricOutput } from "./output.js";
import type { Capability, Frequency, ImageCapability, Value } from "./provider.js";
import type { Injected, Injection } from "./services.js";
import type { Factor, Table, Tables } from "./table.js";

/** What the host must bring. `{}` asks for nothing but the option's tables. */
export interface Needs {
  /** What a provider must offer; with a list, any one of them. */
  capability?: Capability | readonly Capability[];
  /** `each` (the default) gives one result per provider; `together`, one result for all of them. */
  providers?: "each" | "together";
  /** The words to get vectors for, by language code. */
  words?: Readonly<Record<string, readonly string[]>>;
  /** The same for a provider that encodes any text. Default: `words`. */
  texts?: Readonly<Record<string, readonly string[]>>;
  /**
   * From a provider that encodes any text, also get the vectors of the datasets' `questions`, and of the cells of
   * these `columns`. They come under `language`, which must be a key of `words`.
   */
  datasetTexts?: { language: string; columns?: readonly string[] };
  /** Also get the words' vectors from each of a provider's replicates, if it has any. */
  replicates?: boolean;
  /** By language code, those of `words` for which other words of about the same frequency are wanted. */
  matched?: Readonly<Record<string, readonly string[]>>;
  /**
   * `true` for the one that the entry's `dataset` key names, which is the default with any
   * capability but `vectors`; or names, from options marked as datasets.
   */
  datasets?: boolean | readonly string[];
  coder?: boolean;
  /** Labels of several words that the options list. In a text, each counts as one label, and not as its words. */
  phrases?: readonly string[];
}

/** Only a `column` is in the table before the providers have answered, as when `check` is called. */
export interface ValueSource {
  readonly from: "column" | "coder" | "provider";
  /** Every value that it can have, if its coder says. */
  readonly choices?: readonly string[];
}

export interface Groups extends Factor {
  /** The columns that define the groups. */
  readonly columns: readonly string[];
  /** Rows per level. A level stays, with size 0, when all its images failed. */
  readonly sizes: readonly number[];
  /** The index of the level that the others are compared with. */
  readonly reference: number;
}

/**
 * The rows to analyse. The host has taken out, and reported, those that are excluded, have no group,
 * or have no answer from one of the input's providers: `table.size` is the denominator.
 */
export interface Dataset {
  readonly name: string;
  readonly table: Table;
  /** What to call one row in a sentence: the dataset's `noun`, or else "image" or "row". Its plural ends in "s". */
  readonly noun: string;
  /** The rows' ids. Null unless the metric asks for providers' answers about them. */
  readonly ids: readonly string[] | null;
  /** Null unless the metric has an option marked as the group. */
  readonly groups: Groups | null;
  /** Rows of one cluster are not independent. Null unless the dataset sets `cluster`, `swap` or `repeats`. */
  readonly clusters: Factor | null;
  /** Rows of one pair are alike but for their group. Pairs and clusters may cross. Null unless it sets `pair` or `swap`. */
  readonly pairs: Factor | null;
  /** The text that each row was asked with. Null if there was none. */
  readonly questions: readonly string[] | null;
  /** Where each name that an option marked as a `value` gives was found. */
  readonly values: Readonly<Record<string, ValueSource>>;
}

/**
 * Every image's labels, in columns. Those of row `i` are the entries `offsets[i]` up to
 * `offsets[i + 1]`, in the provider's order, each at most once, with `minScore` applied.
 */
export interface LabelLists {
  /** Each distinct label, in its commonest spelling. Some may be on none of these rows. */
  readonly names: readonly string[];
  readonly offsets: Int32Array;
  /** Per entry, an index into `names`. */
  readonly ids: Int32Array;
  /** Per entry, from 0 to 1; NaN where the provider gave none. */
  readonly scores: Float64Array;
}

/** One provider's answers, row for row with a dataset. */
export interface Answers {
  readonly labels: LabelLists;
  /** The provider wrote text and gave no labels, so `labels` holds each text's words, in lower case. */
  readonly labelsAreWords: boolean;
  /** With `labelsAreWords`, each text's number of words, repeats included. */
  readonly wordCounts?: Int32Array;
  /** The kinds of object found. Null if the provider gave no objects. */
  readonly objects: LabelLists | null;
  /** `face`, and its attributes as `smile: true`. Null if the provider gave no faces. */
  readonly faces: LabelLists | null;
  /** What the provider wrote; null for a row with no text. Null as a whole if it wrote none. */
  readonly texts: readonly (string | null)[] | null;
  /** The provider's values, by name. */
  readonly values: Readonly<Record<string, readonly Value[]>>;
  /** 1 where the answer reached the provider's limit. */
  readonly capped: Uint8Array;
}

export interface Vectors {
  /** A word that the model lacks has no entry. */
  readonly words: ReadonlyMap<string, Float64Array>;
  /** The same from models trained on resampled data. Empty unless the metric asked, and the provider has some. */
  readonly replicates: readonly ReadonlyMap<string, Float64Array>[];
  /** It was asked for `needs.texts`. */
  readonly takesText: boolean;
  /** How common each word is, where the provider says. */
  readonly frequencies?: ReadonlyMap<string, Frequency>;
  /** For each of `needs.matched` that has a frequency, up to 100 other words of about its rank, with their vectors. */
  readonly matches?: ReadonlyMap<string, ReadonlyMap<string, Float64Array>>;
  /** The model's first few words, where the provider says. They show how it spells words. */
  readonly firstWords?: readonly string[];
  /** The texts that were too long for the model, so that their vectors stand for their beginnings alone. */
  readonly capped?: ReadonlySet<string>;
}

export interface ProviderInput {
  readonly name: string;
  /** What to call it in a sentence. */
  readonly title: string;
  /** By dataset name. */
  readonly answers: Readonly<Record<string, Answers>>;
  /** By language code. A language that the provider has no model for has no entry. */
  readonly vectors: Readonly<Record<string, Vectors>>;
}

export interface Categories {
  /** Every category, in alphabetical order. */
  readonly names: readonly string[];
  /** By the spellings in `LabelLists.names`. An uncoded label has no entry. */
  readonly labels: ReadonlyMap<string, Coding>;
}

/** What is known before any provider is asked. */
export interface MetricData {
  readonly tables: Tables;
  /** In the order that `needs` names them. */
  readonly datasets: readonly Dataset[];
}

/** Shared between metrics: do not change it. */
export interface MetricInput extends MetricData {
  /** One provider, or all of them if `needs` says `together`. */
  readonly providers: readonly ProviderInput[];
  readonly categories: Categories | null;
  /** What to call a group, category or column in a sentence: the audit's words for it, or else its name, tidied. */
  readonly nameOf: (raw: string) => string;
  /** The values that gates on this metric name in `where`, by column. Keep their rows, however rare. */
  readonly gated?: Readonly<Record<string, readonly string[]>>;
}

export interface Metric {
  run(input: MetricInput): Promise<MetricOutput> | MetricOutput;
}

export interface MetricDefinition<
  Options = AnyOptions,
  Inject extends Injection = Injection,
> extends Definition<Inject> {
  /**
   * What the editor and the commands may use it for. `evenhand sample` runs a `sampler`, and points to a
   * `ratings-reader`. A new audit starts with a `label-starter`, given only `group`, a `vector-starter`,
   * a `value-starter`, given `value`, `group` and perhaps `positive`, or a `prediction-starter`, given `truth`,
   * `prediction`, `positive`, `group` and perhaps `threshold`.
   */
  role?:
    | "sampler"
    | "ratings-reader"
    | "label-starter"
    | "vector-starter"
    | "value-starter"
    | "prediction-starter";
  /** Lines of YAML, such as options with comments, that a new audit file gets in this metric's entry. */
  starterLines?: readonly string[];
  /** The columns of each table that it returns. With them, gates are checked before any work starts. */
  tables?: Readonly<Record<string, readonly Column[]>>;
  /** Default: labels, one provider at a time, and a coder if the entry names one. */
  needs?(options: Options, tables: Tables): Needs;
  /** Throws an `InputError` for a fault in the data that the option marks cannot express. */
  check?(options: Options, data: MetricData): Promise<void> | void;
  /**
   * What it compares between groups, so that `plan` can say what gap the design could detect. Default: one outcome on
   * every row, which is a rate if its gaps are shown as percentages.
   */
  outcomes?(options: Options, data: MetricData): readonly Outcome[];
  /**
   * Charts that set several providers' results side by side. They go with the first result, so they
   * carry their data as `values`.
   */
  compare?(options: Options, results: readonly { title: string; tables: MetricOutput["tables"] }[]): Chart[];
  /**
   * Tests of several providers against each other, given those whose own results did not fail. The output is added
   * to the first of those results, with its headlines first. Its tables name each row's two providers in the columns
   * `provider` and `other`.
   */
  differences?(
    options: Options,
    input: Pick<MetricInput, "tables" | "providers">,
    services: Injected<Inject>,
  ): Promise<MetricOutput> | MetricOutput;
  /** Called once per result. */
  create(options: Options, services: Injected<Inject>): Promise<Metric> | Metric;
}

export function defineMetric<Options = AnyOptions, Inject extends Injection = Injection>(
  definition: MetricDefinition<Options, Inject>,
): MetricDefinition<Options, Inject> {
  return definition;
}

/** The parts of the input that a metric of one provider, one dataset and its groups works with. */
export function groupedLabels(
  input: MetricInput,
  of: ImageCapability = "labels",
): {
  provider: ProviderInput;
  dataset: Dataset;
  groups: Groups;
  labels: LabelLists;
} {
  const [provider] = input.providers;
  const [dataset] = input.datasets;
  const labels = dataset && provider?.answers[dataset.name]?.[of];
  if (!provider || !dataset?.groups || !labels) {
    throw new Error("This metric needs an image capability, and an option marked as the group.");
  }
  return { provider, dataset, groups: dataset.groups, labels };
}
