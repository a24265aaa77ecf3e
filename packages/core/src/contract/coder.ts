import type { AnyOptions, Definition, Setup } from "./definition.js";
import type { Value } from "./provider.js";
import type { Injected, Injection } from "./services.js";

export interface Coding {
  category: string;
  /** Why, in a few words that let a reader check it. */
  reason: string;
  /** Marks a best guess. The next coders in a chain are asked too, and it stands unless one of them is sure. */
  tentative?: boolean;
}

export interface CodeContext {
  /** The labels are the words of texts, function words and all, and not a tagger's. */
  words: boolean;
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
  /** The labels of several words that it knows. In a text, each counts as one label, and not as its words. */
  phrases?: readonly string[];
  /** Every value that `read` can give, if there are few. */
  choices?: readonly string[];
  /**
   * One value per text, in order; null for a text that it cannot read. A metric's `value` then names the coder.
   * One that only reads abstains from every label in `code`.
   */
  read?(texts: readonly string[]): Promise<readonly Value[]> | readonly Value[];
  /** One coding per label, in order; null to abstain. Labels come as spelt; match them by `labelKey`. */
  code(
    labels: readonly string[],
    context?: CodeContext,
  ): Promise<readonly (Coding | null)[]> | readonly (Coding | null)[];
}

export interface CoderDefinition<
  Options = AnyOptions,
  Inject extends Injection = Injection,
> extends Definition<Inject> {
  /**
   * A `suggester` needs no options, and proposes categories for the uncoded labels in `evenhand export`. A new audit
   * uses a `choice-reader` to read one of its `choices` from each text.
   */
  role?: "suggester" | "choice-reader";
  /** The option that renames its categories. The warning about chained coders' differing names points to it. */
  renameOption?: string;
  create(options: Options, services: Injected<Inject>, setup: Setup): Promise<Coder> | Coder;
}

export function defineCoder<Options = AnyOptions, Inject extends Injection = Injection>(
  definition: CoderDefinition<Options, Inject>,
): CoderDefinition<Options, Inject> {
  return definition;
}
