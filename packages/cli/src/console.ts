import { isAbsolute, relative, sep } from "node:path";
import { formatProblem, type Problem } from "@evenhand/core";
import type { Results } from "@evenhand/core/results";
import { plainText, renderSummary } from "@evenhand/report";
import type { EngineEvent } from "./protocol.js";

export function print(text: string): void {
  process.stdout.write(`${plainText(text)}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`${plainText(text)}\n`);
}

export function printJson(value: unknown, indent?: number): void {
  process.stdout.write(`${JSON.stringify(value, null, indent)}\n`);
}

export function printEvent(event: EngineEvent): void {
  printJson(event);
}

/** A path as the user would type it from here. */
export function displayPath(path: string): string {
  const relativePath = relative(process.cwd(), path) || ".";
  return isAbsolute(relativePath) || relativePath.startsWith(`..${sep}..`) ? path : relativePath;
}

export function printProblems(problems: readonly Problem[]): void {
  for (const problem of problems) {
    const message = problem.severity === "warning" ? `warning: ${problem.message}` : problem.message;
    printError(formatProblem({ ...problem, message, file: displayPath(problem.file) }));
  }
}

/** `maxFindings` is how many to list of each result. Without it, only the summary and the verdicts are printed. */
export function printSummary(results: Results, report: string, maxFindings?: number): void {
  const { isTTY, columns } = process.stdout;
  const { findings, cautions } = renderSummary(results, {
    colour: isTTY && !process.env.NO_COLOR,
    width: isTTY ? Math.min(columns, 110) : undefined,
    findings: maxFindings,
  });
  process.stdout.write(findings);
  process.stderr.write(cautions);
  const hint = maxFindings === Infinity ? "" : "Add --full to print every finding and warning.\n";
  print(`\n${hint}Report: ${displayPath(report)}`);
}
