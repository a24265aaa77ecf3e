/** Finds the definitions that a command needs by the `role` that they declare. */
import { catalogueOf, type Catalogue } from "@evenhand/core";
import { builtIns } from "@evenhand/plugins";
import { withBuiltIns } from "./api.js";

type Role = Extract<Catalogue["entries"][number]["role"], string>;

const hasRole = (definition: { role?: Role | readonly Role[] }, role: Role) =>
  [definition.role].flat().includes(role);

/** Loads an audit's plugins. The function gives the ids that have a role, with the audit's own plugins first. */
export async function loadRoles(target: string): Promise<(role: Role) => string[]> {
  const { entries } = await catalogueOf(target, withBuiltIns({}));
  return (role) => entries.flatMap((entry) => (hasRole(entry, role) ? entry.id : [])).reverse();
}

/** The id of the built-in that has a role, for help that is printed before any audit is read. */
export function builtInId(role: Role): string {
  return [...builtIns.providers!, ...builtIns.metrics!].find((definition) => hasRole(definition, role))!.id;
}
