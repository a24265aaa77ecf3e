import type { Cell, Chart, Contrast, Headline, ResultTable } from "../contract/output.js";

export const RESULTS_FORMAT = 1;

/** `results.json`. It holds no time and no absolute path, so equal inputs give equal bytes. */
export interface Results {
  format: typeof RESULTS_FORMAT;
  title: string;
  /** What the audit file calls its groups, categories and columns, by their raw names. Tables hold the raw ones. */
  names?: Record<string, string>;
  provenance: Provenance;
  coverage: Coverage[];
  results: Result[];
  gates: GateResult[];
  /** The images' ids and paths that occur in the results' text. The reports mask them. */
  imageNames?: string[];
}

export interface Provenance {
  version: string;
  seed: number;
  /** The audit file with defaults filled in, and `${env:NAME}` left as written. */
  config: Record<string, unknown>;
  inputs: InputRecord[];
  providers: ProviderRecord[];
  plugins: { name: string; version?: string }[];
}

export interface InputRecord {
  /** Relative to the audit file. */
  path: string;
  bytes: number;
  sha256: string;
  /** What was done to read it, such as skipping a title. */
  notes: string[];
}

export interface ProviderRecord {
  name: string;
  title: string;
  use: string;
  /** The answers came from the user's files, not from a call. */
  saved: boolean;
  fingerprint?: string;
  models: string[];
  /** How it was asked. */
  methods?: string;
  /** The days, in UTC, of the first and last stored answers used. */
  collected?: { first: string; last: string };
  destinations?: string[];
  /** The image policy, and how many images it changed in each way. */
  images?: { maxSide: number; minSide: number; turned: number; shrunk: number; converted: number };
}

/** `images` is the sum of `answered`, `failed` and `refused`. */
export interface Tally {
  images: number;
  answered: number;
  failed: number;
  /** The system declined to answer. Left out where it never did. */
  refused?: number;
  /** Not in the saved results. They count as answered with no labels, or as failed, as the provider says. */
  absent: number;
  /** Answered, with no label. */
  empty: number;
  capped: number;
}

export interface Coverage extends Tally {
  provider: string;
  dataset: string;
  /** What sentences call a row. Left out by older runs, whose rows are images. */
  noun?: string;
  /** Why the provider counts as failed: it stopped, or too many images failed. */
  error?: string;
  /** Ids in the saved results that are in no dataset. */
  unknownIds: number;
  /** Labels given again to the same image, and counted once. */
  repeatedLabels: number;
  /** For each grouping that a metric uses; `group` is null for images that have none. */
  groups: (Tally & { by: string; group: string | null })[];
}

export interface Result {
  id: string;
  metric: string;
  use: string;
  title: string;
  providers: string[];
  datasets: string[];
  status: "ok" | "failed";
  /** Why it failed. */
  error?: string;
  /** Per dataset, what became of its rows. */
  samples: Sample[];
  findings: string[];
  warnings: string[];
  tables: Record<string, ResultTable>;
  charts: Chart[];
  headlines?: Headline[];
  contrasts?: Contrast[];
  /** The audit file has put it in the report's appendix. */
  appendix?: boolean;
  methods?: string;
  /** What the result rests on: the audit file's `descriptions` that open `methods`, and the ids of the `results` whose tables it reads. */
  sources?: { descriptions: string[]; results: string[] };
  references?: string[];
}

/** `rows` is the sum of the other counts. */
export interface Sample {
  dataset: string;
  rows: number;
  excluded: number;
  noId: number;
  duplicates: number;
  noGroup: number;
  /** Failed or refused. */
  failed: number;
  analysed: number;
}

export type Verdict = "pass" | "inconclusive" | "fail";

export interface GateResult {
  name: string;
  verdict: Verdict;
  /** The verdict in sentences, with the first few of its doubts. */
  reason: string;
  /** Each reason why the evidence cannot support a pass, with how to settle it. Left out if there is none. */
  doubts?: string[];
  metric: string;
  table: string;
  within: [number, number];
  /** For an inconclusive gate, roughly how many more images would decide it. */
  moreImages?: number;
  /** Each row judged, by its result and its index in the table. */
  rows: { result: string; row: number; verdict: Verdict }[];
}

export const IMAGES_FORMAT = 1;

/** `images.json.gz`: what each provider said of each image, in columns. */
export interface ImageData<Integers = number[]> {
  format: typeof IMAGES_FORMAT;
  datasets: {
    name: string;
    ids: readonly string[];
    /** Paths relative to the audit file, or URLs. */
    paths: readonly (string | null)[] | null;
    clusters: readonly (string | null)[] | null;
    /** Each row's index among the pairs, or -1. Left out if the dataset has none. */
    pairs?: Integers;
    /** The text that each row was asked with. Left out if there was none. */
    questions?: readonly string[];
    /** What sentences call a row. Left out by older runs, whose rows are images. */
    noun?: string;
    /** Per grouping, each image's index into `levels`, or -1. */
    groups: { by: string; levels: readonly string[]; codes: Integers }[];
    answers: {
      provider: string;
      /** Per image, a sum of flags: 1 no answer, 2 absent, 4 capped, 8 refused. */
      status: Integers;
      /** Why images have no answer: each cause, with its rows. */
      failures?: { cause: string; rows: number[] }[];
      labels: SavedLists<Integers>;
      objects: SavedLists<Integers> | null;
      faces: SavedLists<Integers> | null;
      /** What the provider wrote. If it gave no labels, `labels` holds these texts' words. */
      texts?: readonly (string | null)[];
    }[];
    /** How each metric saw the dataset, so that a label's images can agree with its table. */
    views?: {
      metric: string;
      /** One of `groups`, or null. */
      by: string | null;
      /** The rows that it excluded, or that have no group. */
      omitted: number[];
      /** By provider. */
      minScore: Record<string, number>;
      /** Each value that the metric names, row for row with `ids`. `provider` is null for a column of the dataset. */
      values?: { name: string; provider: string | null; cells: readonly Cell[] }[];
    }[];
  }[];
}

/** Image `i` has the next `lengths[i]` entries of `ids` and `scores`. */
export interface SavedLists<Integers = number[]> {
  names: readonly string[];
  lengths: Integers;
  ids: Integers;
  /** In millionths; -1 where there is none. */
  scores: Integers;
}

export const RUN_FORMAT = 1;

/** `evenhand-run.json`: which audit file a folder's results came from, and how the run ended. */
export interface RunNote {
  format: typeof RUN_FORMAT;
  /** From the run's folder, with forward slashes. */
  audit: string;
  /** Of the audit file, by which it is known again under another name. Left out by older runs. */
  auditSha256?: string;
  exitCode: number;
  metrics: string[];
  gates: Pick<GateResult, "name" | "verdict" | "reason">[];
}
