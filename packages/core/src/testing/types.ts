import type { Plugin } from "../contract/plugin.js";
import type { Services } from "../host/container.js";

export type CheckName =
  "answers" | "order" | "determinism" | "mutation" | "errors" | "cancellation" | "tables" | "charts";

export interface Conformance {
  passed: CheckName[];
  /** The checks that could show nothing, each with the reason. */
  skipped: Partial<Record<CheckName, string>>;
}

/** How the kit sets up the definition under test. */
export interface Trial {
  /** What would stand beside `use` in an audit file. It is checked, and gets its defaults. */
  options?: Readonly<Record<string, unknown>>;
  /** Files to put beside the audit file, by path. */
  files?: Readonly<Record<string, string | Uint8Array>>;
  /** All the environment that `Secrets` sees. Default: none. */
  env?: Readonly<Record<string, string>>;
  /** Replacements for services. Unless it is replaced, `http` is the real one. */
  services?: Partial<Services>;
}

/** HTTP 429, 503 and 401, and a call that is never answered. */
export type Outage = "throttled" | "unavailable" | "denied" | "hang";

export interface ProviderTrial extends Trial {
  /** JPEGs or PNGs by id, which should get different answers. Default: three simulated ones, `image-1` to `image-3`. */
  images?: Readonly<Record<string, Uint8Array>>;
  /** For `respond`: texts to ask, which should get different answers. Default: a few, if it offers text or values and needs no images. */
  texts?: readonly string[];
  /** For vectors. Default: a few English words. */
  words?: readonly string[];
  language?: string;
  /** False for a system that may answer differently each time. Order then goes unchecked too. */
  deterministic?: boolean;
  /** Makes your stand-in server fail in this way; with null, recover. Not needed if calls go through `Http`. */
  outage?: (outage: Outage | null) => void;
  /** Milliseconds within which a cancelled call must end. Default: 2,000. */
  cancelWithin?: number;
}

export interface CoderTrial extends Trial {
  /** Texts that it can read. With them, `read` is tried in place of `code`. */
  texts?: readonly string[];
  /** It must code at least one. Default: some labels that portraits often get. */
  labels?: readonly string[];
}

export interface MetricTrial extends Trial {
  /** Sections of an audit file, each in place of the simulated one: `datasets`, `providers` or `coders`. */
  audit?: Readonly<Record<string, unknown>>;
  /** The plugins that those sections use. */
  plugins?: readonly Plugin[];
}
