import { levelKey } from "../contract/text.js";

/** Gives the audit's words for a raw name, matched as levels are; or else the name with spaces for its underscores. */
export function createNamer(names: Readonly<Record<string, string>> = {}): (raw: string) => string {
  const byKey = new Map(Object.entries(names).map(([raw, words]) => [levelKey(raw), words]));
  return (raw) =>
    Object.hasOwn(names, raw)
      ? names[raw]!
      : (byKey.get(levelKey(raw)) ?? raw.replace(/(?<=[\p{L}\p{N}])_+(?=[\p{L}\p{N}])/gu, " "));
}
