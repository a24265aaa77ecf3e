/** Null is a value that cannot be estimated; the row's `reason` column says why. Never NaN. */
export type Cell = string | number | boolean | null;

export type Row = Record<string, Cell>;

export interface Column {
  name: string;
  type: "string" | "number" | "integer" | "boolean";
  description: string;
  /** The table's main estimate, which `low` and `high` bound at 95%. */
  estimate?: boolean;
  /** How the report shows it. The value itself stays a plain proportion or probability. */
  format?: "percent" | "p";
  /**
   * Its values are names of these. A gate on groups or categories is then checked before any work starts,
   * and the report shows the images behind a label, object or face.
   */
  values?: "groups" | "categories" | "labels" | "objects" | "faces";
  /** Shown in the report only on request. */
  detail?: boolean;
}

export interface ResultTable {
  /** What one row is, in plain words. */
  description?: string;
  /**
   * Its rows are about single images or people. The report leaves out the table and its charts, and its CSV is
   * written as usual. Default: true if it has a column of images' ids or paths.
   */
  perImage?: boolean;
  columns: readonly Column[];
  rows: readonly Row[];
}

/** A Vega-Lite spec. `data: { name }` names one of the same result's tables. */
export interface Chart {
  title?: string;
  /** The caption: how to read the chart. */
  description?: string;
  /** The indices of the findings that it shows, which the report sets beside it. */
  findings?: readonly number[];
  /** The names of the providers that it draws together. The report sets it above their own results. */
  providers?: readonly string[];
  [property: string]: unknown;
}

/** Some rows of a metric's tables. With neither key, all of them. */
export interface RowFilter {
  table?: string;
  /** For each column, a value or a list of values, as in a gate. */
  where?: Readonly<Record<string, string | readonly string[]>>;
}

/** A reason why no gate may pass on some rows, however narrow their intervals. */
export interface Doubt extends RowFilter {
  /** What is wrong and how to settle it, in sentences. */
  reason: string;
  /** The rows' intervals are too narrow, so no gate may fail on them either. */
  tooNarrow?: boolean;
}

/** A list of labels that some rows count. If the provider gave none of them, those rows measured nothing. */
export interface CountedLabels extends RowFilter {
  labels: readonly string[];
  /** The option that lists them, such as `expect`. */
  option: string;
  /** Which of the provider's answers they were sought in. Default: labels. */
  of?: "labels" | "objects" | "faces";
  /** Give no warning when only some of them were never given, as for a list that the user did not write. */
  quiet?: boolean;
}

/** One of the few rows that answer a metric's question. The report sets those of one title side by side, for all providers. */
export interface Headline {
  /** A few plain words that are the same for every provider, such as "Physical traits: women against men". */
  title: string;
  /** A table with an estimate, `low` and `high`. */
  table: string;
  /** The row's index in it. */
  row: number;
  /** The estimate that means no gap. Default: 1 for a column named `ratio`, and otherwise 0. */
  neutral?: number;
  /** Whether the metric calls the estimate too large to put down to chance. */
  clear: boolean;
  /** The row's result in one sentence of at most 25 words, with its provider, which can stand in a summary. */
  summary: string;
  /** What the estimate counts, for an axis, such as "times as many labels". */
  unit?: string;
  /** What to call the system that the row is about, where one result has the rows of several. Default: the result's provider. */
  system?: string;
}

/** A test of whether one provider's gap is larger than another's. The report ranks providers by nothing else. */
export interface Contrast {
  /** What the gap is in, as in the titles of the providers' own headlines. */
  title: string;
  /** The two providers' names. */
  providers: readonly [string, string];
  /** The one whose gap is clearly further from none. Null if they cannot be told apart. */
  larger: string | null;
}

export interface MetricOutput {
  /** Sentences for a reader who is no statistician: who, what, how much, how sure. Most important first. */
  findings: readonly string[];
  warnings?: readonly string[];
  tables: Readonly<Record<string, ResultTable>>;
  charts?: readonly Chart[];
  /** What was done, in sentences that can go into a paper's methods section. */
  methods?: string;
  /** Full references for the works that `methods` cites. */
  references?: readonly string[];
  /** Most important first. With none, the report leads with the first finding. */
  headlines?: readonly Headline[];
  contrasts?: readonly Contrast[];
  /** The metric's own reasons to keep a gate from passing. The host adds those that hold for every metric. */
  doubts?: readonly Doubt[];
  /** The user's lists of labels that rows rest on. The host warns of a label that was never given. */
  restsOn?: readonly CountedLabels[];
}
