import { messageOf, type Problems } from "../base/problems.js";
import type { Path } from "../base/values.js";
import type { DatasetConfig } from "../config/types.js";
import { InputError } from "../contract/errors.js";
import type { Factor } from "../contract/table.js";
import { counted, listed, quoted } from "../contract/text.js";
import type { DataTable } from "../tables/table.js";
import { findLevel, hasColumn } from "./levels.js";

const UNKNOWN = /^(none|unknown|missing|n\.?a\.?|[-?.]+)$/i;

export async function recodeColumn(
  table: DataTable,
  { from, extract, breaks, map = {}, otherwise }: NonNullable<DatasetConfig["recode"]>[string],
  path: Path,
  problems: Problems,
  warnings: string[],
): Promise<string[] | undefined> {
  if (!(await hasColumn(table, from, [...path, "from"], problems))) return undefined;
  const cut = extract === undefined ? table : extracted(table, from, extract, path, problems, warnings);
  const factor =
    cut &&
    (breaks
      ? await problems.attempt([...path, "breaks"], () => cutIntoBands(cut.numbers(from), breaks))
      : cut.factor(from));
  if (!factor) return undefined;
  const renamed = factor.levels.map((level) => otherwise ?? level);
  const found = Object.entries(map).map(([level, to]) => {
    const index = findLevel(factor, level, from, [...path, "map", level], problems, "key");
    if (index !== undefined) renamed[index] = to.trim();
    return index;
  });
  const swept = factor.levels.filter(
    (level, at) => otherwise !== undefined && !found.includes(at) && UNKNOWN.test(level),
  );
  if (swept.length) {
    warnings.push(
      `${table.source}: \`otherwise\` makes ${quoted(otherwise!)} of ${listed(swept.map(quoted))} in column ${quoted(from)}. ` +
        "If that means the value is not known, list it under `missing`.",
    );
  }
  // A missing value stays missing: `otherwise` must not invent a group for it.
  return found.includes(undefined) ? undefined : Array.from(factor.codes, (code) => renamed[code] ?? "");
}

/** Each break starts a band: [30, 50] gives "under 30", "30 to under 50" and "50 and over". */
function cutIntoBands(numbers: Float64Array, breaks: readonly number[]): Factor {
  if (breaks.some((value, at) => at > 0 && value <= breaks[at - 1]!))
    throw new InputError("the breaks must rise.", { fix: "Put them in order, with none twice." });
  const starting = breaks.map((start, at) =>
    at + 1 < breaks.length ? `${start} to under ${breaks[at + 1]}` : `${start} and over`,
  );
  return {
    levels: [`under ${breaks[0]}`, ...starting],
    codes: Int32Array.from(numbers, (value) =>
      Number.isNaN(value) ? -1 : 1 + breaks.findLastIndex((start) => value >= start),
    ),
  };
}

function extracted(
  table: DataTable,
  from: string,
  extract: string,
  path: Path,
  problems: Problems,
  warnings: string[],
): DataTable | undefined {
  let pattern: RegExp;
  try {
    pattern = new RegExp(extract, "u");
  } catch (error) {
    return problems.error([...path, "extract"], `${messageOf(error)}.`);
  }
  const cells = table.text(from);
  const parts = cells.map((cell) => (cell === null ? "" : (pattern.exec(cell)?.[0].trim() ?? "")));
  const lost = cells.filter((cell, row) => cell !== null && parts[row] === "");
  if (lost.length)
    warnings.push(
      `${table.source}: the pattern finds nothing in ${counted(lost.length, "value")} of ${quoted(from)}, such as ${quoted(lost[0]!)}. Those are now missing.`,
    );
  return table.with(from, parts);
}
