import * as core from "@evenhand/core";
import type { Results } from "@evenhand/core/results";
import { builtIns } from "@evenhand/plugins";
import { markImageDetails } from "@evenhand/report";
import type { DrawChart } from "@evenhand/report/draw";
import { checkOutFolder, saveRun } from "./run-folder.js";

export interface RunOptions extends core.AuditOptions {
  /** The folder to write to. Default: `.evenhand/runs/<time>` beside the audit file. `false` writes nothing. */
  out?: string | false;
}

/** What `results.json` holds, and how the run ended. */
export interface AuditRun extends Results {
  /** As the command line would exit. */
  exitCode: number;
  /** The folder written to. */
  out: string | undefined;
  /** Faults in the audit file that show only in the results, such as a gate that matches no row. */
  problems: core.Problem[];
}

export function withBuiltIns<Options extends core.AuditOptions>(options: Options): Options {
  return { ...options, plugins: [builtIns, ...(options.plugins ?? [])] };
}

/**
 * Runs an audit and saves its results, tables and report.
 * @param target The audit file, or its folder.
 * @throws AuditError with every problem found, if the audit file or an input is wrong.
 */
export function runAudit(target = ".", options: RunOptions = {}): Promise<AuditRun> {
  return runAndSave(target, options);
}

/** `runAudit`, for a caller that has another thread to `draw` the charts on. */
export async function runAndSave(target: string, options: RunOptions, draw?: DrawChart): Promise<AuditRun> {
  if (options.out) await checkOutFolder(options.out);
  const run = await core.executeAudit(target, withBuiltIns(options));
  const results = markImageDetails(run.results, run.images);
  const out = options.out === false ? undefined : await saveRun({ ...run, results }, options.out, draw);
  return { ...results, exitCode: run.exitCode, out, problems: run.problems };
}

/**
 * Answers the jobs that runs put on a queue, with this audit file's providers, until `signal` aborts.
 * @throws If the queue cannot be reached, or none of the providers can go on, as with bad credentials.
 */
export async function runWorker(target: string, options: core.WorkerOptions): Promise<void> {
  return (await core.loadWorker())(target, withBuiltIns(options));
}

/** Lists what is wrong with an audit file and its inputs. It uses no network, and asks no live provider. */
export function checkAudit(target = ".", options: core.AuditOptions = {}): Promise<core.CheckResult> {
  return core.checkAudit(target, withBuiltIns(options));
}

/** What a run would send, where, and at what cost. It uses no network, and asks no live provider. */
export function planAudit(target = ".", options: core.AuditOptions = {}): ReturnType<typeof core.planAudit> {
  return core.planAudit(target, withBuiltIns(options));
}

/** Each provider's stored or saved answers, as tables that `recorded` reads. It writes nothing. */
export function exportAudit(target = ".", options: core.ExportOptions = {}): Promise<core.Export> {
  return core.exportAudit(target, withBuiltIns(options));
}
