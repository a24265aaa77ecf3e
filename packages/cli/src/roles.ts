/** Finds the definitions that a command needs by the `role` that they declare. */
import { catalogueOf, type Catalogue } from "@evenhand/core";
import { builtIns } from "@evenhand/plugins";
import { withBuiltIns } from "./api.js";

type Role = NonNullable<Catalogue["entries"][number]["role"]>;

/** Loads an audit's plugins. The function gives the ids that have a role, with the audit's own plugins first. */
export async function loadRoles(target: string): Promise<(role: Role) => string[]> {
  const { entries } = await catalogueOf(target, withBuiltIns({}));
  return (role) => entries.flatMap((entry) => (entry.role === role ? entry.id : [])).reverse();
}

/** The id of the built-in that has a role, for help that is printed before any audit is read. */
export function builtInId(role: Role): string {
  return [...builtIns.providers!, ...builtIns.metrics!].find((definition) => definition.role === role)!.id;
}
