import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { EXIT, type ExportedTable, type UncodedLabel } from "@evenhand/core";
import { counted, grouped } from "@evenhand/core/results";
import { toCsv } from "@evenhand/report";
import { print, printError, displayPath } from "../console.js";
import { fileError, writeFileAtomically } from "../run-folder.js";

const COLUMNS = ["label", "category", "count", "reason"].map((name) => ({ name }));

export function checkCodebookPath(path: string, out: string | undefined): void {
  if (out !== undefined)
    throw fileError(
      resolve(path),
      "--codebook writes only this file, so --out has no use.",
      "Leave one of them out.",
    );
  if (!/\.csv$/i.test(path))
    throw fileError(resolve(path), "a codebook is written as CSV.", "End its name in .csv.");
  if (existsSync(path))
    throw fileError(
      resolve(path),
      "it exists, and may hold your corrections.",
      "Give --codebook a new name.",
    );
}

/** `export --codebook`: the uncoded labels, and nothing else. */
export async function exportCodebook(
  path: string,
  tables: readonly ExportedTable[],
  uncoded: readonly UncodedLabel[],
): Promise<number> {
  if (!tables.some(({ rows }) => rows.some(({ feature, label }) => feature === "labels" && label !== null))) {
    printError("There are no labels to code. `evenhand run` collects them.");
    return EXIT.failed;
  }
  for (const { provider, dataset, uncollected } of tables.filter(
    (table) => table.unit === "image" && table.uncollected,
  ))
    printError(
      `${provider} has no stored answer for ${counted(uncollected, "image")} of ${dataset}, so labels may be missing.`,
    );
  if (uncoded.length === 0) {
    print("Every label is coded, so nothing was written.");
    return EXIT.ok;
  }
  const draft = prepareCodebook(path, uncoded);
  if (draft) {
    await writeFileAtomically(path, draft.text);
    print(draft.summary);
  }
  return EXIT.ok;
}

/** The draft codebook's text and its summary line. Undefined if it would replace a file that the user may have edited. */
export function prepareCodebook(
  path: string,
  rows: readonly UncodedLabel[],
): { text: string; summary: string } | undefined {
  const text = toCsv({ columns: COLUMNS, rows });
  if (existsSync(path) && readFileSync(path, "utf8") !== text) {
    printError(
      `${displayPath(path)} may hold your corrections, so it was not replaced. \`evenhand export --codebook NEW.csv\` writes the ${counted(rows.length, "uncoded label")}.`,
    );
    return undefined;
  }
  const suggested = rows.filter(({ category }) => category !== null).length;
  return {
    text,
    summary: `${displayPath(path)}: ${counted(rows.length, "label")} to code, ${grouped(suggested)} with a suggestion to check`,
  };
}
