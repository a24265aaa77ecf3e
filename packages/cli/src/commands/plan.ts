import { EXIT } from "@evenhand/core";
import { planAudit } from "../api.js";
import { print, printEvent, printProblems } from "../console.js";
import { describeEstimate } from "../estimate.js";
import { describePower } from "../power.js";
import { createEventPrinter } from "../progress.js";
import type { RunFlags } from "./run.js";

export async function plan(
  target: string,
  { json, metric, ...flags }: Omit<RunFlags, "out" | "yes" | "editor" | "queue">,
): Promise<number> {
  const { problems, ...estimate } = await planAudit(target, {
    ...flags,
    metrics: metric,
    onEvent: json ? printEvent : createEventPrinter(),
  });
  // With inputs still to download, there may be providers that the estimate knows nothing of.
  const cost =
    estimate.jobs.length || !problems.length
      ? describeEstimate(estimate)
      : "There is nothing to estimate until the inputs are here.";
  const text = [cost, describePower(estimate.power)].filter(Boolean).join("\n\n");
  if (json) {
    for (const problem of problems) printEvent({ type: "problem", ...problem });
    printEvent({ type: "plan", ...estimate, text });
    printEvent({ type: "done", exitCode: EXIT.ok });
    return EXIT.ok;
  }
  printProblems(problems);
  print(text);
  return EXIT.ok;
}
