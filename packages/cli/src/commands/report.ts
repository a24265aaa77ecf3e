import { join, resolve } from "node:path";
import { EXIT } from "@evenhand/core";
import { print, displayPath } from "../console.js";
import { checkOutFolder, openRun, REPORT_FILE, saveReport } from "../run-folder.js";

export async function report(target: string, { out }: { out?: string }): Promise<number> {
  const saved = await openRun(target);
  const folder = resolve(out ?? saved.folder);
  await checkOutFolder(folder);
  await saveReport(saved.results, saved.folder, folder);
  print(`Report: ${displayPath(join(folder, REPORT_FILE))}`);
  return EXIT.ok;
}
