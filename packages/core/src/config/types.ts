import type { Path } from "../base/values.js";
import type { CoderDefinition } from "../contract/coder.js";
import type { MetricDefinition } from "../contract/metric.js";
import type { ProviderDefinition } from "../contract/provider.js";

export interface Definitions {
  provider: ProviderDefinition<unknown>;
  coder: CoderDefinition<unknown>;
  metric: MetricDefinition<unknown>;
}

export type Kind = keyof Definitions;

export const KINDS = ["provider", "coder", "metric"] as const satisfies Kind[];

type OneOrMore = string | string[];

/** Levels to leave out, by column. */
export type Exclusions = Record<string, OneOrMore>;

export interface Download {
  path: string;
  url: string;
  sha256: string;
}

/** A column, several, or a map of new name to column. */
export type ColumnChoice = OneOrMore | Record<string, string>;

export interface JoinConfig {
  with: string;
  encoding?: string;
  on: ColumnChoice;
  columns?: ColumnChoice;
}

export type Aggregation = { by: OneOrMore; count?: string } & Partial<
  Record<"mean" | "sum" | "median" | "sd" | "first", ColumnChoice>
>;

export interface PivotConfig {
  by: OneOrMore;
  names: string;
  values: string;
}

export type Derivation = Partial<Record<"difference" | "ratio", [string, string]>>;

/** What the methods and references say of a provider, dataset or column. */
export interface Described {
  description?: string;
  citation?: OneOrMore;
}

export interface LagConfig {
  from: string;
  by?: OneOrMore;
  time: string;
  back?: number;
}

/** It has `file` or `from`. */
export interface DatasetConfig extends Described {
  columns?: Record<string, Described>;
  file?: string;
  from?: string;
  join?: JoinConfig | JoinConfig[];
  where?: Exclusions;
  aggregate?: Aggregation;
  pivot?: PivotConfig;
  lag?: Record<string, LagConfig>;
  derive?: Record<string, Derivation>;
  subfolders?: OneOrMore;
  sheet?: string;
  encoding?: string;
  id?: string;
  image?: string;
  text?: string;
  template?: string | string[] | { from: string };
  swap?: string;
  repeats?: number;
  pair?: OneOrMore;
  answers?: string;
  folder?: string;
  cluster?: string;
  noun?: string;
  missing?: string[];
  exclude?: Exclusions;
  recode?: Record<
    string,
    { from: string; extract?: string; breaks?: number[]; map?: Record<string, string>; otherwise?: string }
  >;
}

export interface GateConfig {
  metric: string;
  table: string;
  provider?: OneOrMore;
  where?: Record<string, OneOrMore>;
  column?: string;
  within: [number, number];
  absent?: "pass";
  maxFailed?: number;
}

/** The keys of an entry that belong to the host, not to its plugin. */
export interface HostSettings {
  provider: {
    title?: string;
    dataset?: OneOrMore;
    minScore?: number;
    perSecond?: number;
    concurrency?: number;
    timeout?: number;
    price?: number | { input: number; output: number };
    host?: Described & { maxFailed?: number; retries?: number; batch?: number };
  };
  coder: { title?: string };
  metric: {
    title?: string;
    dataset?: string;
    provider?: OneOrMore;
    coder?: OneOrMore;
    exclude?: Exclusions;
    minScore?: number;
    host?: { appendix?: boolean };
  };
}

/** One of the providers that a `host.each` makes. */
export interface Variant {
  /** The name under which the audit file has the provider. */
  original: string;
  /** Its value for each key, as typed. */
  values: Record<string, string>;
}

/** A provider, coder or metric of the audit file. */
export interface Entry<K extends Kind> {
  name: string;
  path: Path;
  definition: Definitions[K];
  settings: HostSettings[K];
  options: Record<string, unknown>;
  /** False when a key was wrong and has been dropped. The rest is still checked, but the plugin is not called. */
  isValid: boolean;
  variant?: Variant;
}

/** An entry too broken to check further is undefined. Its name stays, so that others may refer to it. */
export type Section<Item> = Map<string, Item | undefined>;

/** One policy for every group and provider, so that no difference between them comes from how images were sent. */
export interface ImagePolicy {
  maxSide: number;
  minSide: number;
}

export interface Audit {
  title: string;
  seed: number;
  budget?: number;
  names?: Record<string, string>;
  images: ImagePolicy;
  downloads: string | Download[];
  datasets: Section<DatasetConfig>;
  providers: Section<Entry<"provider">>;
  coders: Section<Entry<"coder">>;
  metrics: Section<Entry<"metric">>;
  gates: Section<GateConfig>;
  /** What may be written down: defaults filled in, secrets left out. */
  record: Record<string, unknown>;
}
