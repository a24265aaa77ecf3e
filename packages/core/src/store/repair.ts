import { constants, copyFileSync, existsSync, readdirSync } from "node:fs";
import { StoreError, toStoreError } from "./errors.js";
import type { Connection, StoreFile } from "./file.js";
import { scanRows, type FoundRow } from "./pages.js";
import { SCHEMA } from "./schema.js";

export interface Repair {
  /** Rows of `answers` in the new store. */
  kept: number;
  /** The path of a copy of the damaged file. */
  copy: string;
}

type Value = FoundRow["values"][number];

const SYSTEM_LOCK = /^[0-9a-f]{16}$/;
const ANSWER_COLUMNS = "id system item collected retired outcome destination sent answer raw".split(" ");
const OUTCOMES: readonly Value[] = ["answered", "refused", "skipped", "failed"];

/** Replaces a damaged store with one that has every row that can still be read. Undefined if it is not damaged. */
export function repairStore(file: StoreFile): Repair | undefined {
  if (!file.exists) return undefined;
  const locks = existsSync(file.locks)
    ? readdirSync(file.locks).filter((name) => SYSTEM_LOCK.test(name))
    : [];
  const releases = locks.map((name) => file.tryLock(name));
  let repair: Repair | undefined;
  try {
    if (!isDamaged(file)) return undefined;
    if (releases.includes(undefined))
      throw new Error(`${file.path} is in use by another run. Repair it when that run has ended.`);
    file.replace(
      () => isDamaged(file),
      (db) => (repair = { kept: copyRows(file.path, db), copy: keepCopy(file.path) }),
    );
    return repair;
  } finally {
    for (const release of releases) release?.();
  }
}

/** Whether the store needs repair. Throws if it is empty or of a later format, since a repair must replace neither. */
function isDamaged(file: StoreFile): boolean {
  let db: Connection | undefined;
  try {
    db = file.connect();
    file.checkPages(db, "integrity_check");
    return hasGarbledSchema(file, db) || hasGarbledRow(file, db);
  } catch (error) {
    const explained = toStoreError(file.path, error, "read");
    if (explained instanceof StoreError && explained.fault === "damaged") return true;
    throw explained;
  } finally {
    db?.close();
  }
}

/** Whether a table or index of the store is missing or garbled. Any that a user has added are ignored. */
function hasGarbledSchema(file: StoreFile, db: Connection): boolean {
  const unspaced = (sql: string | null) => sql?.replace(/\s/g, "");
  const found = file
    .select<{ sql: string }>(db, ["sql"], "store.sqlite_schema")
    .map(({ sql }) => unspaced(sql));
  return SCHEMA.match(/^CREATE [^;]+/gm)!.some((statement) => !found.includes(unspaced(statement)));
}

/**
 * Whether any row is garbled. SQLite checks the structure of its pages, not their text. Text that is not UTF-8
 * throws.
 */
function hasGarbledRow(file: StoreFile, db: Connection): boolean {
  type Row = Record<string, Value>;
  file.select<Row>(db, ["key", "use", "settings", "plugin"], "systems");
  Array.from(file.selectAll<Row>(db, ["path", "stamp", "sha256"], "files WHERE true"));
  for (const row of file.selectAll<Row>(db, ANSWER_COLUMNS, "answers WHERE true"))
    if (!parseAnswer({ rowid: Number(row.id), values: Object.values(row) })) return true;
  return false;
}

/**
 * Copies every intact row, and returns the number of answers. The table `files` is left out, as the next run
 * refills it.
 */
function copyRows(from: string, db: Connection): number {
  const addSystem = db.prepare("INSERT OR IGNORE INTO systems VALUES (?, ?, ?, ?)");
  // A free page may hold a copy of a row from before it was retired.
  const addAnswer = db.prepare(`INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET retired = coalesce(retired, excluded.retired)`);
  for (const row of scanRows(from)) {
    const answer = parseAnswer(row);
    if (answer) addAnswer.run(answer);
    else if (isSystem(row)) addSystem.run(row.values);
  }
  return (db.prepare("SELECT count(*) AS kept FROM answers").all() as [{ kept: number }])[0].kept;
}

function keepCopy(path: string): string {
  for (let number = 1; ; number++) {
    const copy = `${path}.damaged-${number}`;
    if (existsSync(copy)) continue;
    copyFileSync(path, copy, constants.COPYFILE_FICLONE);
    return copy;
  }
}

/** A row's values for `answers`, if it is one and is intact. A garbled `raw` does not cost the answer. */
function parseAnswer({ rowid, values }: FoundRow): (Value | number)[] | undefined {
  const [, system, item, collected, retired, outcome, destination, sent, answer, raw] = values;
  const isIntact =
    values.length === 10 &&
    isChecksum(system) &&
    (sent === null ? isJson(item) : isChecksum(item) && isJson(sent)) &&
    isTime(collected) &&
    (retired === null || isTime(retired)) &&
    OUTCOMES.includes(outcome) &&
    destination !== undefined &&
    isJson(answer);
  return isIntact ? [rowid, ...values.slice(1, -1), isJson(raw) ? raw : null] : undefined;
}

function isSystem({ values }: FoundRow): boolean {
  const [key, use, settings, plugin] = values;
  return values.length === 4 && isChecksum(key) && Boolean(use && settings) && plugin !== undefined;
}

const isChecksum = (value: Value) => /^[0-9a-f]{64}$/.test(value ?? "");
const isTime = (value: Value) => /^\d{4}-\d\d-\d\dT[\d:.]{12}Z$/.test(value ?? "");

function isJson(value: Value): boolean {
  try {
    JSON.parse(value ?? "");
    return true;
  } catch {
    return false;
  }
}
