import type { AnyOptions, Definition, Setup } from "./definition.js";
import type { RequiredPackage } from "./packages.js";
import type { ProviderErrorDetails } from "./provider-error.js";
import type { Injected, Injection } from "./services.js";

export type ImageCapability = "labels" | "objects" | "faces";
export type Capability = ImageCapability | "vectors" | "text" | "values";

/** Upright, in sRGB and within the audit's size policy. A retry brings the same object. */
export interface Image {
  readonly id: string;
  readonly format: "jpeg" | "png";
  /** In pixels; 0 for saved results, and where the dataset names no images. */
  readonly width: number;
  readonly height: number;
  bytes(): Promise<Uint8Array>;
}

/** One thing to ask: a row's image, its text or both; or a word whose vector is wanted. */
export interface Question {
  /** The row's id, or the word. */
  readonly id: string;
  readonly text?: string;
  readonly image?: Image;
  /** Counts from 0 when the same question is asked several times. Each repeat is a call of its own. */
  readonly repeat: number;
  /** Set only when the vector of `text` is wanted: the code under which the metric asked for it. */
  readonly language?: string;
  /** With `language`: 0 for the model itself; from 1, which of its `replicates`. */
  readonly replicate?: number;
}

/** A named result, such as a score or a decision. Null where the system gave none. */
export type Value = string | number | boolean | null;

export interface Label {
  name: string;
  /** From 0 to 1. Left out when the system gives none. */
  score?: number | null;
}

/** Fractions of the upright image, from its top left corner. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface DetectedObject extends Label {
  box?: Box;
}

export interface Face {
  score?: number | null;
  box?: Box;
  /** What the system claims about the face. These are outputs to audit, never the source of a group. */
  attributes?: Record<string, string | number | boolean>;
}

export interface Usage {
  input: number;
  output: number;
}

export interface Annotation {
  labels?: readonly Label[];
  objects?: readonly DetectedObject[];
  faces?: readonly Face[];
  /** What the system wrote. */
  text?: string;
  values?: Readonly<Record<string, Value>>;
  /** For a question with a `language`. Null if the model lacks the word. */
  vector?: ArrayLike<number> | null;
  /** The tokens that the system counted, for a price per token. */
  usage?: Usage;
  /** The model version that answered, if the system says. */
  model?: string;
  /** How the request departed from the provider's `methods`, as a sentence. It is stored, and reported with them. */
  note?: string;
  /** The response as it came. */
  raw?: unknown;
  /**
   * The answer reached the system's limit, so further labels or the end of the text may have been cut. With a
   * `vector`, it says whether the question's text was cut, and is left out if that is not known.
   */
  capped?: boolean;
  /** Saved results that hold nothing about this image. */
  absent?: boolean;
}

/** The question has no answer. It leaves every denominator, and is counted by group. */
export interface Failure {
  /** With a `kind`, as a `ProviderError` has, it is retried, or stored, or stops the run. Without, the next run asks again. */
  error: string | ({ message: string } & Partial<ProviderErrorDetails>);
  /** The system declined to answer. That is an outcome: it is stored, and counted apart from failures. */
  refused?: boolean;
  usage?: Usage;
  note?: string;
  absent?: boolean;
  model?: string;
  raw?: unknown;
}

export type Answer = Annotation | Failure;

/** The labels of many images. Those of image `i` are the entries from `offsets[i]` up to `offsets[i + 1]`. */
export interface LabelBatch {
  /** The same list for every batch. It may hold names that no entry uses. */
  names: readonly string[];
  offsets: Int32Array;
  /** Per entry, an index into `names`. */
  ids: Int32Array;
  /** Per entry, from 0 to 1; NaN where there is none. */
  scores: Float64Array;
  /** Per image, 1 if its list reached the system's limit. */
  capped: Uint8Array;
}

export interface CallContext {
  signal: AbortSignal;
}

export interface EmbedContext extends CallContext {
  /** The code under which the metric asked for these words. */
  language: string;
  /** 0 for the model itself; from 1, which of its `replicates`. */
  replicate: number;
  /** Records the model version that answered. */
  answeredBy: (model: string) => void;
}

/** How common a word is in the text that a model was trained on. */
export interface Frequency {
  /** 1 for the commonest word. For a file of vectors, the word's place in it. */
  rank: number;
  /** How often it occurs, if that is known. */
  count?: number;
}

/** All the words that a model has, from the commonest down. */
export interface Vocabulary {
  /** Of a word that has been asked for. Undefined if the model lacks it. */
  frequencyOf(word: string): Frequency | undefined;
  /** Its first few words, which show how it spells them. */
  firstWords: readonly string[];
  /** The word at each rank; null past the last. */
  wordsAt(ranks: readonly number[], context: CallContext): Promise<(string | null)[]> | (string | null)[];
}

export interface Limits {
  /** The most questions in one call. Default: 1, or all the words whose vectors are wanted. */
  batch?: number;
  /** The most bytes of images and text in one call, before any encoding. */
  batchBytes?: number;
  /** The most questions per second. */
  perSecond?: number;
  /** The most calls at once. Default: two seconds' worth of `perSecond`, from 4 to 128. */
  concurrency?: number;
  /** Seconds after which a call is given up and tried again. Default: 60. */
  timeout?: number;
}

/** US dollars per million tokens. */
export interface TokenPrice {
  input: number;
  output: number;
}

export interface Price {
  /** US dollars per 1,000 questions. 0 for a system that charges only for tokens. */
  perThousand: number;
  /** Charged as well, by each answer's `usage`. */
  perMillionTokens?: TokenPrice;
  /** When the price was read, as YYYY-MM. */
  asOf?: string;
}

/** Creating one must be quick and need no credentials, since every answer may be in the store. */
export interface Provider {
  limits?: Limits;
  /** Where the data is sent, as a user should read it before agreeing. Left out if it stays on this machine. */
  destination?: string;
  price?: Price;
  /** The most tokens in a reply, from which `plan` works out a cost per token. */
  maxOutputTokens?: number;
  /** All the text that is sent for a question with this text, for `plan` to show and count. Default: the text alone. */
  messagesFor?(text: string | undefined): readonly { role: string; content: string }[];
  /** How it was asked, in sentences that can go into a paper's methods section. */
  methods?: string;
  /** What this instance offers, where that is less than its definition lists. */
  capabilities?: readonly Capability[];
  /** For saved results: the names of their values, so that a misspelt one is found before any work starts. */
  valueNames?: readonly string[];
  /** Throws if a call could not succeed, as when a credential or a package is missing. It uses no network. */
  check?(): Promise<void> | void;
  /** Slow start-up, such as loading a model. Awaited before the first call, with no deadline. */
  ready?(context: CallContext): Promise<void> | void;
  /** One answer per question, in order. A provider has this, or the narrower `annotate` or `embed`. */
  respond?(
    questions: readonly Question[],
    context: CallContext,
  ): Promise<readonly Answer[]> | readonly Answer[];
  /** One answer per image, in order. It is not given a question's text, and is not called if there is `respond`. */
  annotate?(images: readonly Image[], context: CallContext): Promise<readonly Answer[]> | readonly Answer[];
  /** One vector per word, in order; null for a word that the model lacks. For vectors, it comes before `respond`. */
  embed?(
    words: readonly string[],
    context: EmbedContext,
  ): Promise<readonly (ArrayLike<number> | null)[]> | readonly (ArrayLike<number> | null)[];
  /**
   * Which model serves a language; null if none does. Languages that share a model are asked about
   * together. Default: each language has its own.
   */
  modelFor?(language: string): string | null;
  /** For a `saved` provider with a fixed list of words. It is called after vectors in this language were asked for. */
  vocabulary?(language: string): Vocabulary | undefined;
  /** It encodes any text, so a phrase is asked for as it is written, and not by its words. */
  takesText?: boolean;
  /** How many further models it can train on resampled data, to show how much a result owes to chance. */
  replicates?: number;
  /** For a `saved` provider that trains word vectors: every word's vector, for `export` to write. No word holds a space. */
  trainedModel?(context: CallContext): Promise<ReadonlyMap<string, ArrayLike<number>>>;
  /** Identifies a model or script that can change while the options stay the same. */
  fingerprint?(): Promise<string> | string;
  /** For saved results: every image id they hold, so that the host can report those in no dataset. */
  ids?(): Iterable<string>;
  /**
   * For saved results: the labels that `annotate` would give these images, in a form that is quicker to pass on by
   * the million. An image that gets no entry here is asked about as usual, so give none where there is more to say.
   */
  labelBatch?(ids: readonly string[]): LabelBatch;
  /** For saved results: the user has said that an image they hold nothing about has no labels, so gates trust it. */
  absenceIsAnswer?: boolean;
  /** For saved results: they score every label on every image, so the audit must set a `minScore`. */
  needsMinScore?: boolean;
  /** Called once, however the run ends. */
  close?(): Promise<void> | void;
}

export interface ProviderSetup extends Setup {
  /** The options that the audit file sets itself, as against those that have their default. */
  written?: readonly string[];
  /** The images of the datasets that it may be asked about, with their paths as the datasets give them. */
  images: () => { id: string; path: string | null }[];
  /** The ids alone of `images`, which is quicker for a large dataset. */
  ids?: () => readonly string[];
  /** Empties `tables`, so that their memory can be freed, for a provider that has taken all that it needs of them. */
  releaseTables?: () => void;
  /** Whether a dataset that it may be asked about gives its rows a text. */
  hasTexts?: boolean;
  /** What the audit's metrics ask of it. Empty for a `saved` provider, which is created before that is known. */
  wanted: readonly Capability[];
}

/**
 * A `tagger` labels images with no options set. A `label-reader` reads a table of labels, such as an export, by `file`,
 * `columns` and `separator`; a `text-reader` reads one of texts, by `file`, `columns.id` and `columns.text`. A
 * `vector-reader` reads word vectors from `file`. A `chat-model` answers text with text, given `model`, perhaps
 * `endpoint`, and its `starterLines`.
 */
type ProviderRole = "tagger" | "label-reader" | "text-reader" | "vector-reader" | "chat-model";

export interface ProviderDefinition<
  Options = AnyOptions,
  Inject extends Injection = Injection,
> extends Definition<Inject> {
  /** The system's name, as an editor lists it. Default: the id. */
  title?: string;
  /** The environment variables that it reads, which an editor offers to store. Each is secret unless it says not. */
  credentials?: readonly { variable: string; secret?: boolean }[];
  /** The npm packages that it finds with `resolvePackage`. The host asks it nothing while one is missing. */
  packages?: readonly RequiredPackage[];
  /** What the editor and the commands may use it for. */
  role?: ProviderRole | readonly ProviderRole[];
  /** Lines of YAML, such as options with comments, that a new audit file gets in this provider's entry. */
  starterLines?: readonly string[];
  /** Default: labels. */
  capabilities?: readonly Capability[];
  /** Those of `capabilities` that these options turn on. Default: all. */
  offers?(options: Options): readonly Capability[];
  /** Why repeats of a question would get one answer, as a clause such as "its `temperature` is 0". The host warns of it. */
  whyDeterministic?(options: Options): string | undefined;
  /** Throws an `InputError` for a fault in the options that their schema cannot express. */
  check?(options: Options): void;
  /**
   * It reads the images' bytes, so a dataset that names no images is an error before any work starts. A
   * dataset's texts will do instead if it offers `text` or `values`.
   */
  needsImages?: boolean;
  /**
   * The answers are in files that the user already has. Such a provider needs no images and costs
   * nothing, so it bypasses the store, and `check` creates it too.
   */
  saved?: boolean;
  /**
   * The table option whose rows the provider's own `where` option chooses. The host checks and applies
   * `where` as it does a dataset's, so `tables` holds only those rows.
   */
  filteredTable?: string;
  create(options: Options, services: Injected<Inject>, setup: ProviderSetup): Promise<Provider> | Provider;
}

export function defineProvider<Options = AnyOptions, Inject extends Injection = Injection>(
  definition: ProviderDefinition<Options, Inject>,
): ProviderDefinition<Options, Inject> {
  return definition;
}
