/** Reads what definitions declare, so that the extension knows none of them by name. */
import type { Inspection } from "@evenhand/cli/protocol";

export type Entry = Inspection["entries"][number];

export type Role = Extract<Entry["role"], string>;

export const hasRole = (entry: Entry, role: Role) => [entry.role].flat().includes(role);

/** An environment variable that some provider reads. */
export interface Variable {
  name: string;
  secret: boolean;
  /** The title of the provider that reads it. */
  provider: string;
}

/** The definition that has a role. An audit's own plugins are listed after the built-ins, and take precedence. */
export function findByRole(entries: readonly Entry[], role: Role): Entry {
  const entry = entries.findLast((each) => hasRole(each, role));
  if (!entry) throw new Error(`The Evenhand engine has no plugin with the role ${role}. Update evenhand.`);
  return entry;
}

/** The variables that these providers read, each once. */
export function variablesOf(entries: readonly Entry[]): Variable[] {
  const variables = entries.flatMap(({ id, title = id, credentials = [] }) =>
    credentials.map(({ variable, secret = true }) => ({ name: variable, secret, provider: title })),
  );
  return variables.filter(({ name }, at) => variables.findIndex((other) => other.name === name) === at);
}

/** The names of the variables that a message from the engine asks the user to set or check. */
export function variablesIn(message: string, variables: readonly Variable[]): string[] {
  const words = message.split(/\W+/);
  return variables.map(({ name }) => name).filter((name) => words.includes(name));
}
