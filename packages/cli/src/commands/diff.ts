import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { EXIT, type DiffOptions } from "@evenhand/core";
import { diffRuns } from "../diff.js";
import { printEvent, printSummary } from "../console.js";
import { checkOutFolder, fileError, createTimestampFolder, REPORT_FILE, saveResults } from "../run-folder.js";
import { NOTE_FILE, RESULTS_FILE } from "../run-list.js";
import { recoverFolder } from "../write-files.js";

const MAX_FINDINGS = 18;

export async function diff(
  [before, after]: string[],
  {
    out,
    json,
    full,
    metric,
    ...margins
  }: Omit<DiffOptions, "metrics"> & { out?: string; json?: boolean; full?: boolean; metric?: string[] },
): Promise<number> {
  if (out) await checkOutFolder(out).then(() => recoverFolder(out));
  if (out && existsSync(join(out, NOTE_FILE)))
    throw fileError(
      resolve(out),
      "this folder holds a run, which the comparison would overwrite.",
      "Choose another with --out.",
    );
  const changes = await diffRuns(before!, after!, { ...margins, metrics: metric });
  const verdicts = changes.gates.map(({ verdict }) => verdict);
  const exitCode = verdicts.includes("fail")
    ? EXIT.gateFailed
    : verdicts.includes("inconclusive")
      ? EXIT.gateInconclusive
      : EXIT.ok;
  const folder = out ? resolve(out) : await createTimestampFolder(resolve(".evenhand", "diffs"));
  await saveResults(changes, folder);
  const report = join(folder, REPORT_FILE);
  if (json) printEvent({ type: "done", exitCode, out: folder, results: join(folder, RESULTS_FILE), report });
  else printSummary(changes, report, full ? Infinity : MAX_FINDINGS);
  return exitCode;
}
