/** Answers that arrive after the store was damaged are kept beside it, as JSON Lines, until it is repaired. */
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import type { Write } from "./rows.js";

export function appendUnsaved(path: string, writes: readonly Write[]): void {
  try {
    appendFileSync(path, writes.map(({ system, rows }) => `\n${JSON.stringify({ system, rows })}`).join(""));
  } catch {
    // The damage to the store is the error to report.
  }
}

/** Reads the unsaved answers, skipping any line that is blank or was cut short. */
export function readUnsaved(path: string): Write[] {
  return (existsSync(path) ? readFileSync(path, "utf8").split("\n") : []).flatMap((line) => {
    try {
      return [JSON.parse(line) as Write];
    } catch {
      return [];
    }
  });
}
