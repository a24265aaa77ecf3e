import { join } from "node:path";
import type { DrawChart } from "@evenhand/report/draw";
import { runAndSave } from "../api.js";
import { printEvent, printProblems, printSummary } from "../console.js";
import {
  askToSpend,
  askToStartStore,
  listenToEditor,
  offerToInstall,
  runInterruptibly,
} from "../interaction.js";
import { createEventPrinter } from "../progress.js";
import { queueAddress } from "../queue-address.js";
import { REPORT_FILE } from "../run-folder.js";
import { RESULTS_FILE } from "../run-list.js";

export interface RunFlags {
  out?: string;
  offline?: boolean;
  mirror?: string;
  refresh?: boolean;
  retryFailed?: boolean;
  repairStore?: boolean;
  yes?: boolean;
  json?: boolean;
  full?: boolean;
  metric?: string[];
  editor?: boolean;
  /** The queue's URL, or true to take it from EVENHAND_QUEUE. */
  queue?: string | true;
}

export async function run(
  target: string,
  { json, full, yes, metric, editor, queue, ...flags }: RunFlags,
  draw?: DrawChart,
): Promise<number> {
  const editorInput = editor ? listenToEditor() : undefined;
  const result = await runInterruptibly(
    (signal, abandon) =>
      runAndSave(
        target,
        {
          ...flags,
          metrics: metric,
          queue: queue === undefined ? undefined : queueAddress(queue),
          signal,
          abandon,
          confirmNewStore: (file) => askToStartStore(file, { ask: !yes && !editor, signal }),
          onMissingPackages: (missing) => offerToInstall(missing, { ask: !yes && !editor, signal }),
          confirm: (estimate) =>
            editorInput && !yes
              ? editorInput.confirm(estimate)
              : askToSpend(estimate, { ask: !yes, quiet: json === true, signal }),
          onEvent: json ? printEvent : createEventPrinter(),
        },
        draw,
      ),
    editorInput,
  );
  const { exitCode, problems } = result;
  const [report, results] = [REPORT_FILE, RESULTS_FILE].map((name) => join(result.out!, name)) as [
    string,
    string,
  ];
  if (json) {
    for (const problem of problems) printEvent({ type: "problem", ...problem });
    printEvent({ type: "done", exitCode, out: result.out, results, report });
    return exitCode;
  }
  printSummary(result, report, full ? Infinity : undefined);
  printProblems(problems);
  return exitCode;
}
