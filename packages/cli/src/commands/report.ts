import { join, resolve } from "node:path";
import { EXIT } from "@evenhand/core";
import { print, printSummary, displayPath } from "../console.js";
import { checkOutFolder, openRun, REPORT_FILE, saveReport } from "../run-folder.js";

export async function report(target: string, { out, full }: { out?: string; full?: boolean }): Promise<number> {
  const saved = await openRun(target);
  const folder = resolve(out ?? saved.folder);
  await checkOutFolder(folder);
  await saveReport(saved.results, saved.folder, folder);
  if (full) printSummary(saved.results, join(folder, REPORT_FILE), Infinity);
  else print(`Report: ${displayPath(join(folder, REPORT_FILE))}`);
  return EXIT.ok;
}
