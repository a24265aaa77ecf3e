import type { OptionSchema } from "./options.js";
import type { Injection } from "./services.js";
import type { Tables } from "./table.js";

/** What providers, coders and metrics have in common. */
export interface Definition<Inject extends Injection = Injection> {
  /** The name after `use:`, in kebab case. */
  id: string;
  description?: string;
  /** JSON Schema of the options that stand beside `use`. A key it does not list is an error. */
  options?: OptionSchema;
  /** The services that `create` receives, by the names it wants them under. */
  inject?: Inject;
}

/** What the host has prepared for one entry of the audit file. */
export interface Setup {
  /** The entry's name in the audit file. */
  name: string;
  /** The tables that the options name, by option. */
  tables: Tables;
  /** Adds a warning to every result that rests on this entry. */
  warn: (message: string) => void;
}

/** Options as they are typed when `create` does not annotate its first parameter. */
export type AnyOptions = Readonly<Record<string, unknown>>;
