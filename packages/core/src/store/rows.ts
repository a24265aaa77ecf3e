import type Database from "libsql";
import type { System } from "./key.js";

/**
 * How asking about an item ended. `skipped` means that the system rejected it. `failed` may pass, so the next run
 * asks again.
 */
export type StoredOutcome = "answered" | "refused" | "skipped" | "failed";

/** A row of the table `answers`. `sent` and `answer` are JSON, as is the `raw` of a new row. */
export interface StoredRow {
  item: string;
  collected: string;
  outcome: StoredOutcome;
  destination: string | null;
  sent: string | null;
  answer: string;
}

export type NewRow = StoredRow & { raw: string | null };

/** Rows to add for one system, and the items whose earlier rows are retired in the same commit. */
export interface Write {
  system: System;
  rows: readonly NewRow[];
  retiring?: { system: System; items: readonly string[] }[];
}

export const COLUMNS = ["item", "collected", "outcome", "destination", "sent", "answer"] as const;

const ADD_SYSTEM = "INSERT OR IGNORE INTO systems VALUES (?, ?, ?, ?)";
const SET_PLUGIN = "UPDATE systems SET plugin = ? WHERE key = ?";
const RETIRE = "UPDATE answers SET retired = ? WHERE system = ? AND item = ? AND retired IS NULL";
const INSERT = `INSERT INTO answers (system, ${COLUMNS.join(", ")}, raw) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`;

/** All that `insertRows` prepares. */
export const WRITE_STATEMENTS = [ADD_SYSTEM, SET_PLUGIN, RETIRE, INSERT];

/** Adds rows, each of which retires its item's current row. It must run within a transaction. */
export function insertRows(db: { prepare(sql: string): Database.Statement }, writes: readonly Write[]): void {
  const [addSystem, retire, insert] = [db.prepare(ADD_SYSTEM), db.prepare(RETIRE), db.prepare(INSERT)];
  for (const { key, use, settings, plugin } of new Set(writes.map(({ system }) => system)))
    addSystem.run([key, use, settings, plugin]);
  for (const {
    system: { key },
    rows,
    retiring = [],
  } of writes) {
    for (const { system: old, items } of retiring) {
      db.prepare(SET_PLUGIN).run([old.plugin, old.key]);
      for (const item of items) retire.run([rows.at(-1)!.collected, old.key, item]);
    }
    for (const { item, collected, outcome, destination, sent, answer, raw } of rows) {
      retire.run([collected, key, item]);
      insert.run([key, item, collected, outcome, destination, sent, answer, raw]);
    }
  }
}
