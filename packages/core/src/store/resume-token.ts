import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../base/checksum.js";
import type { System } from "./key.js";

const fileOf = (folder: string, { key }: System) => join(folder, ".evenhand", "queue", key.slice(0, 16));

/**
 * The name under which workers leave their answers. It comes from a random receipt that is kept beside
 * the store, so the next run of this project finds what the last one paid for, and no other project does.
 */
export function mailboxOf(folder: string, system: System, dataset: string): string {
  const file = fileOf(folder, system);
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(file, randomBytes(12).toString("hex"), { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  return sha256(`${readFileSync(file, "utf8")} ${system.key} ${dataset}`).slice(0, 24);
}

/** Puts whatever earlier runs left in a queue out of reach, for a refresh. */
export function discardResumeToken(folder: string, system: System): void {
  rmSync(fileOf(folder, system), { force: true });
}
