import { isObject } from "../base/values.js";
import type { Results } from "../results/types.js";

/** Every setting by its path. A file stands as its checksum, so that moving it is no change, and editing it is one. */
export function flattenSettings(value: unknown, run: Results, path = ""): [string, string][] {
  if (isObject(value))
    return Object.entries(value).flatMap(([key, inner]) =>
      key === "title" ? [] : flattenSettings(inner, run, path ? `${path}.${key}` : key),
    );
  if (Array.isArray(value) && value.some(isObject)) return flattenSettings({ ...value }, run, path);
  const shown = [value].flat().map((each) => {
    const written = String(each).replace(/^\.\/|\/$/g, "");
    // An absolute path is recorded from the audit file's folder, and one with {language} as many files.
    const files =
      typeof each === "string" && written
        ? run.provenance.inputs.filter(
            (input) =>
              input.path === written ||
              (/^(\/|[a-z]:)/i.test(written) && written.endsWith(input.path.replace(/^(\.\.\/)+/, "/"))) ||
              matchesPattern(input.path, written),
          )
        : [];
    return files.length ? `file ${files.map(({ sha256 }) => sha256.slice(0, 12)).join(" ")}` : String(each);
  });
  return [[path, shown.join(", ")]];
}

function matchesPattern(path: string, pattern: string): boolean {
  const parts = pattern.split("{language}");
  return parts.length > 1 && path.startsWith(parts[0]!) && path.endsWith(parts.at(-1)!);
}
