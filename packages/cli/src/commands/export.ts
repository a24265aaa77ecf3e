import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { EXIT, type ExportedTable } from "@evenhand/core";
import { counted, grouped } from "@evenhand/core/results";
import { csvPieces, safeFileName } from "@evenhand/report";
import { InvalidArgumentError } from "commander";
import { exportAudit } from "../api.js";
import { print, printError, printProblems, displayPath } from "../console.js";
import { createEventPrinter } from "../progress.js";
import { loadRoles } from "../roles.js";
import { fileError } from "../run-folder.js";
import { recoverFolder, writeFiles, type FileContent } from "../write-files.js";
import { checkCodebookPath, exportCodebook, prepareCodebook } from "./export-codebook.js";

export interface ExportFlags {
  out?: string;
  provider?: string;
  dataset?: string;
  asOf?: Date;
  mirror?: string;
  codebook?: string;
}

/** Parses `--as-of`. A date without a time means the end of that day, in UTC. */
export function parseAsOf(text: string): Date {
  const date = new Date(/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T23:59:59.999Z` : text);
  if (/^\d{4}-\d\d-\d\d(T|$)/.test(text) && !Number.isNaN(date.getTime())) return date;
  throw new InvalidArgumentError("Write it as 2026-03-31 or 2026-03-31T12:00:00Z.");
}

export async function exportAnswers(
  target: string,
  { out, codebook, ...flags }: ExportFlags,
): Promise<number> {
  if (codebook !== undefined) checkCodebookPath(codebook, out);
  const oneFile = out !== undefined && /\.csv$/i.test(out);
  const idsWithRole = await loadRoles(target);
  const { tables, models, uncoded, problems, file, inputs } = await exportAudit(target, {
    ...flags,
    models: !oneFile && codebook === undefined,
    uncoded: oneFile
      ? undefined
      : { suggester: idsWithRole("suggester")[0]!, always: codebook !== undefined },
    onEvent: createEventPrinter(),
  });
  printProblems(problems);
  if (codebook !== undefined) return exportCodebook(resolve(codebook), tables, uncoded!);
  if (oneFile && tables.length > 1) {
    throw fileError(
      resolve(out),
      `there are ${tables.length} tables to write.`,
      "Choose one with --provider and --dataset, or give --out a folder.",
    );
  }
  const oneModel = out !== undefined && /\.(vec|txt)$/i.test(out) && models.length > 0;
  if (oneModel && models.length + tables.length > 1)
    throw fileError(
      resolve(out),
      `there are ${models.length + tables.length} files to write.`,
      "Choose one with --provider, or give --out a folder.",
    );
  const folder = oneFile || oneModel ? dirname(resolve(out)) : resolve(out ?? join(dirname(file), "export"));
  const taken = new Set<string>();
  const files = chooseFileNames(tables, taken).map((name) => (oneFile ? resolve(out) : join(folder, name)));
  const modelFiles = models.map(({ provider }) =>
    oneModel ? resolve(out) : join(folder, safeFileName([provider], taken).replace(/csv$/, "vec")),
  );
  const clash = [...files, ...modelFiles].find((path) => inputs.includes(path));
  if (clash)
    throw fileError(clash, "the export would overwrite this input.", "Choose another place with --out.");

  await recoverFolder(folder);
  const contents = new Map<string, FileContent>();
  const summaries: string[] = [];
  let exitCode: number = tables.length || models.length ? EXIT.ok : EXIT.failed;
  if (exitCode !== EXIT.ok)
    printError(
      `There are no answers to export.${oneFile ? " For a trained model, give --out a folder or a .vec file." : ""}`,
    );
  models.forEach(({ words, lines }, at) => {
    contents.set(basename(modelFiles[at]!), lines);
    summaries.push(`${displayPath(modelFiles[at]!)}: ${counted(words, "word")}`);
  });
  for (const [
    at,
    { provider, dataset, columns, rows, unit, items, failed, uncollected, minScore },
  ] of tables.entries()) {
    // An earlier export may be the only copy of the answers, so an empty or partial table must not replace it.
    if (failed === items) {
      printError(
        `${provider} ${unit === "word" ? "lacks stored vectors for" : "has no stored answers on"} ${dataset}${flags.asOf ? " from that time" : ""}, so nothing was written. \`evenhand run\` collects them.`,
      );
      exitCode = EXIT.failed;
      continue;
    }
    if (uncollected && existsSync(files[at]!)) {
      printError(
        `${provider} has no stored answer for ${counted(uncollected, unit)} of ${dataset}, so ${displayPath(files[at]!)} was not replaced. Finish the run, or export to another place.`,
      );
      exitCode = EXIT.failed;
      continue;
    }
    if (minScore)
      printError(
        `${provider}: the table has every label. For the same results, give \`${idsWithRole("label-reader")[0]}\` the same \`minScore: ${minScore}\`.`,
      );
    contents.set(basename(files[at]!), csvPieces({ columns: columns.map((name) => ({ name })), rows }));
    summaries.push(`${displayPath(files[at]!)}: ${counted(items, unit)}, ${grouped(failed)} failed`);
    if (uncollected)
      printError(
        `${provider} has no stored answer for ${counted(uncollected, "image")} of ${dataset}. The table marks them as failed.`,
      );
  }
  const uncodedName = safeFileName(["uncoded-labels"], taken);
  const draft = uncoded?.length ? prepareCodebook(join(folder, uncodedName), uncoded) : undefined;
  if (draft) {
    contents.set(uncodedName, draft.text);
    summaries.push(draft.summary);
  }
  await writeFiles(folder, contents);
  for (const summary of summaries) print(summary);
  return exitCode;
}

function chooseFileNames(tables: readonly ExportedTable[], taken: Set<string>): string[] {
  return tables.map(({ provider, dataset }) => {
    const several = tables.filter((table) => table.provider === provider).length > 1;
    return safeFileName(several ? [provider, dataset] : [provider], taken);
  });
}
