import { EXIT } from "@evenhand/core";
import { counted } from "@evenhand/core/results";
import { checkAudit } from "../api.js";
import { print, printEvent, printProblems } from "../console.js";
import { createEventPrinter } from "../progress.js";

export async function check(
  target: string,
  { json, mirror }: { json?: boolean; mirror?: string },
): Promise<number> {
  const { ok, problems } = await checkAudit(target, {
    mirror,
    onEvent: json ? undefined : createEventPrinter(),
  });
  const exitCode = ok ? EXIT.ok : EXIT.invalid;
  if (json) {
    for (const problem of problems) printEvent({ type: "problem", ...problem });
    printEvent({ type: "done", exitCode });
  } else {
    printProblems(problems);
    if (ok)
      print(problems.length ? `No errors, ${counted(problems.length, "warning")}.` : "No problems found.");
  }
  return exitCode;
}
