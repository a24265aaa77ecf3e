import type { AnyOptions, Definition, Setup } from "./definition.js";
import type { Injected, Injection } from "./services.js";

export interface Coding {
  category: string;
  /** Why, in a few words that let a reader check it. */
  reason: string;
  /** Marks a best guess. The next coders in a chain are asked too, and it stands unless one of them is sure. */
  tentative?: boolean;
}

export interface Coder {
  /** Every category it can give. Listing them keeps a row in the results for one that no label is in. */
  categories?: readonly string[];
  /**
   * How it codes, in whole sentences for a paper's methods section. The host adds them to every result that used
   * the coder. Without them, the text gives the names of the coder and its plugin.
   */
  methods?: string;
  /** Full references for the works that `methods` cites. */
  references?: readonly string[];
  /** One coding per label, in order; null to abstain. Labels come as spelt; match them by `labelKey`. */
  code(labels: readonly string[]): Promise<readonly (Coding | null)[]> | readonly (Coding | null)[];
}

export interface CoderDefinition<
  Options = AnyOptions,
  Inject extends Injection = Injection,
> extends Definition<Inject> {
  /** A `suggester` needs no options, and proposes categories for the uncoded labels in `evenhand export`. */
  role?: "suggester";
  /** The option that renames its categories. The warning about chained coders' differing names points to it. */
  renameOption?: string;
  create(options: Options, services: Injected<Inject>, setup: Setup): Promise<Coder> | Coder;
}

export function defineCoder<Options = AnyOptions, Inject extends Injection = Injection>(
  definition: CoderDefinition<Options, Inject>,
): CoderDefinition<Options, Inject> {
  return definition;
}
