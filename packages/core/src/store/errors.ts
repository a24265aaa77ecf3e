import { AuditError, messageOf } from "../base/problems.js";
import { describePlatform } from "../contract/packages.js";

/** Why a store cannot be used. A `newer` one has a later format. */
export type StoreFault = "damaged" | "empty" | "newer";

const FIXES: Record<StoreFault, string> = {
  damaged:
    "Restore it from a backup, or run `evenhand plan --repair-store`, which keeps every answer that can still be read and shows what the rest would cost.",
  empty: "Restore it from a backup. To collect every answer again, and pay for it again, delete the file.",
  newer: "Update evenhand.",
};

/** How SQLite reports damage. A table or column is missing if the file was emptied while open, or its schema garbled. */
const DAMAGE =
  /not a database|malformed|corrupt|unsupported file format|no such (table|column)|has no column|values were supplied|cannot hold BLOB|same text encoding/i;

/** The store cannot be used as it is. This ends the run, whichever provider met it. */
export class StoreError extends AuditError {
  constructor(
    readonly file: string,
    readonly fault: StoreFault,
    message: string,
  ) {
    const problem = { severity: "error", file, message, fix: FIXES[fault], store: fault } as const;
    super([problem]);
  }
}

export function damagedError(file: string, cause: string): StoreError {
  return new StoreError(file, "damaged", `this store of answers is damaged (${cause}).`);
}

export function emptyError(file: string): StoreError {
  const message = "this store of answers is an empty file, so any answers that it held are gone from it.";
  return new StoreError(file, "empty", message);
}

/** libsql's native part is missing: there is none for this machine, or npm was told to leave it out. */
export function noBuildError(folder: string): AuditError {
  const message = `live providers need libsql for their store of answers, and no build of it for ${describePlatform()} is installed.`;
  const fix =
    process.platform === "win32" && process.arch === "arm64"
      ? "There is none, so use the x64 build of Node, or WSL."
      : "Install evenhand again on this machine, with its optional dependencies.";
  return new AuditError([{ severity: "error", file: folder, message, fix }]);
}

/** What to tell the user of an error that came while the store was being read or written. */
export function toStoreError(file: string, error: unknown, action: "read" | "written"): Error {
  if (error instanceof StoreError) return error;
  const cause = messageOf(error);
  if (DAMAGE.test(cause)) return damagedError(file, cause);
  const advice = action === "written" ? " Check that the disk has room and the folder is writable." : "";
  return new Error(`${file} could not be ${action} (${cause}).${advice}`, { cause: error });
}
