import { basename, dirname, join, resolve } from "node:path";
import { EXIT } from "@evenhand/core";
import { counted, type Results } from "@evenhand/core/results";
import { print, printError, printSummary, displayPath } from "../console.js";
import { writePaperFiles } from "../paper-folder.js";
import {
  checkOutFolder,
  fileError,
  markSavedRun,
  openRun,
  renderSingleFile,
  REPORT_FILE,
  saveReport,
  writeFileAtomically,
} from "../run-folder.js";

interface Flags {
  out?: string;
  full?: boolean;
  paper?: string;
  singleFile?: string;
}

export async function report(target: string, { out, full, paper, singleFile }: Flags): Promise<number> {
  const { results, folder: source } = await openRun(target);
  const isPlain = out !== undefined || (paper === undefined && singleFile === undefined);
  const folder = resolve(out ?? source);
  if (isPlain) await checkOutFolder(folder);
  if (paper !== undefined) await checkOutFolder(paper, "--paper");
  if (singleFile !== undefined) await checkSingleFile(resolve(singleFile), [source, folder]);

  if (isPlain) {
    await saveReport(results, source, folder);
    if (full) printSummary(results, join(folder, REPORT_FILE), Infinity);
    else print(`Report: ${displayPath(join(folder, REPORT_FILE))}`);
  }
  if (paper !== undefined) await savePaper((await markSavedRun(results, source)).marked, resolve(paper));
  if (singleFile !== undefined) await saveSingleFile(results, source, resolve(singleFile));
  return EXIT.ok;
}

async function savePaper(results: Results, folder: string): Promise<void> {
  const { renderPaper } = await import("@evenhand/report/paper");
  const { files, figures, tables, warnings } = await renderPaper(results);
  await writePaperFiles(folder, files);
  for (const warning of warnings) printError(warning);
  print(
    `${counted(figures, "figure")}, ${counted(tables, "table")}, methods and references: ${displayPath(folder)}`,
  );
}

async function checkSingleFile(file: string, runFolders: readonly string[]): Promise<void> {
  const fix = "Give --single-file a name such as audit.html.";
  if (!/\.html?$/i.test(file))
    throw fileError(file, "the name must end in .html, for a browser to open it.", fix);
  if (basename(file).toLowerCase() === REPORT_FILE && runFolders.includes(dirname(file)))
    throw fileError(file, "this is the run's own report, which must hold nothing about single images.", fix);
  await checkOutFolder(dirname(file), "--single-file");
}

async function saveSingleFile(results: Results, source: string, file: string): Promise<void> {
  const html = await renderSingleFile(results, source);
  await writeFileAtomically(file, html);
  print(`Report: ${displayPath(file)} (${Math.max(0.1, Buffer.byteLength(html) / 1e6).toFixed(1)} MB)`);
  if (results.coverage.length)
    print(
      "It holds each row's id, groups and answers, and any previews. Send it only to people who may see them.",
    );
}
