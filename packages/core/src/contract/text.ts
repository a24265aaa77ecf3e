/** Two labels are the same label when their keys are equal: case, spaces, `_` and `-` do not count. */
export function labelKey(label: string): string {
  return levelKey(label.replace(/[_\u2010-\u2015-]/g, " ")) || label.trim();
}

/** Two levels or column names are the same when their keys are: case, spacing, a final full stop, and the kind of dash or apostrophe do not count. */
export function levelKey(level: string): string {
  if (/^[\w-]+(?:\b \b[\w-]+)*$/.test(level)) return level.toLowerCase();
  return level
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\p{Cc}\[[\d;]*m|[^\P{Cc}\s]|[\u00ad\u200b\u2060\ufeff]/gu, "") // Colour codes, and what cannot be seen.
    .replace(/\s+/g, " ")
    .replace(/ ?[\u2010-\u2015\u2212-] ?/g, "-")
    .replace(/[\u2018\u2019]/g, "'")
    .trim()
    .replace(/(?<=\p{L})\.$/u, "")
    .replace(/^(-?\d+)\.0+$/, "$1");
}

/** Orders by code unit. Unlike `localeCompare`, it is the same on every machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** `counted(1200, "image")` is "1,200 images". */
export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${grouped(count)} ${count === 1 ? singular : plural}`;
}

/** A whole number with thousands commas. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** A proportion for a sentence. It never rounds to 0% or 100% a value that is neither. */
export function percent(proportion: number): string {
  const value = proportion * 100;
  if (value > 0 && value < 0.05) return "under 0.1%";
  if (value >= 99.95 && value < 100) return "over 99.9%";
  const nearEnd = (value > 0 && value < 9.95) || (value > 99 && value < 100);
  return `${value.toFixed(nearEnd ? 1 : 0)}%`;
}

/** "a, b and c"; past `most` items, "a, b and 3 more". */
export function listed(items: readonly string[], most = Infinity): string {
  const shown =
    items.length > most ? [...items.slice(0, most), `${grouped(items.length - most)} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

/** A user's text in quotes, on one line and cut to a readable length. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 77)}...` : text);
}
