import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../base/checksum.js";
import type { System } from "./key.js";

const tokenPath = (folder: string, { key }: System) => join(folder, ".evenhand", "queue", key.slice(0, 16));

/**
 * The id under which workers leave their answers. It comes from a random resume token, kept beside
 * the store, so the next run of this project finds what the last one paid for, and no other project does.
 */
export function ensureReplyStoreId(folder: string, system: System, dataset: string): string {
  const file = tokenPath(folder, system);
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(file, randomBytes(12).toString("hex"), { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  return sha256(`${readFileSync(file, "utf8")} ${system.key} ${dataset}`).slice(0, 24);
}

/** Deletes the resume token, so that a refresh takes no answers that earlier runs left on a queue. */
export function discardResumeToken(folder: string, system: System): void {
  rmSync(tokenPath(folder, system), { force: true });
}
