/** Lower-case ASCII words joined by hyphens, which every file system and TeX engine accepts. */
export function slugOf(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\p{M}'’]/gu, "")
    .replace(/[^a-z\d]+/gi, "-")
    .replace(/^-|-$/g, "")
    .toLowerCase();
}

const LONGEST_PART = 48;

/** A file's name without its extension, which is not yet in `taken`. The name is added to `taken`. */
export function uniqueStem(parts: readonly string[], taken: Set<string>): string {
  const shorten = (slug: string) =>
    slug.length > LONGEST_PART ? slug.slice(0, LONGEST_PART + 1).replace(/-[^-]*$/, "") : slug;
  const stem = parts.map(slugOf).filter(Boolean).map(shorten).join("-");
  let name = stem;
  for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}`;
  taken.add(name);
  return name;
}
