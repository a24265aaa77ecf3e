import { dirname, resolve, sep } from "node:path";
import { parseOutline } from "../assist/yaml.js";

/** Tells whether a file is an audit's own: the audit file, a file that it names, or one in a folder or glob that it names. */
export function ownFilesOf(audit: string, text: string): (file: string) => boolean {
  const folder = dirname(audit);
  const isInside = (file: string, parent: string) =>
    `${file}${sep}`.startsWith(parent.endsWith(sep) ? parent : parent + sep);
  const values = parseOutline(text).tokens.flatMap((token) => (token.at === "value" ? token.text : []));
  const globs = values.filter((value) => value.includes("*"));
  // A folder that holds the audit itself, such as `.`, also holds much that is not the audit's.
  const named = values.map((value) => resolve(folder, value)).filter((path) => !isInside(folder, path));
  const matchesGlob = (file: string, glob: string) => {
    const parts = resolve(folder, glob).split("*");
    return file.startsWith(parts[0]!) && file.endsWith(parts.at(-1)!);
  };
  return (file) =>
    file === audit ||
    named.some((path) => isInside(file, path)) ||
    globs.some((glob) => /[./]/.test(glob) && matchesGlob(file, glob));
}
