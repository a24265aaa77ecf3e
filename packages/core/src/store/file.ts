import { isUtf8 } from "node:buffer";
import { existsSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type Database from "libsql";
import { messageOf } from "../base/problems.js";
import { damagedError, emptyError, noBuildError, StoreError, toStoreError } from "./errors.js";
import { APPLICATION_ID, SCHEMA, STORE_FORMAT } from "./schema.js";

export type Connection = Database.Database;
type Columns<Row> = readonly (keyof Row & string)[];

const ROWS_AT_ONCE = 1000;
export const BUSY_MS = 60_000;
/** A format beyond this is a garbled header, and no release's. */
const LAST_PLAUSIBLE_FORMAT = 99;
const REPLACE_LOCK = "replace";

/**
 * The store's file, and the locks beside it. A file takes the store's name only when it is whole, so an
 * empty one is never a store that is being created.
 */
export class StoreFile {
  readonly path: string;
  readonly locks: string;
  /** The file of answers that could not be saved because the store was damaged. */
  readonly unsaved: string;

  private constructor(
    folder: string,
    private readonly Sqlite: typeof Database,
  ) {
    this.path = join(folder, ".evenhand", "store.sqlite");
    this.locks = join(dirname(this.path), "locks");
    this.unsaved = `${this.path}.unsaved`;
  }

  /** @param folder The audit file's folder. */
  static async in(folder: string): Promise<StoreFile> {
    try {
      return new StoreFile(folder, (await import("libsql")).default);
    } catch (error) {
      throw /Cannot find module '@libsql\/|Neon: unsupported/.test(messageOf(error))
        ? noBuildError(folder)
        : error;
    }
  }

  get exists(): boolean {
    return existsSync(this.path);
  }

  /** Throws a `StoreError` unless the file is a store that this release reads. */
  connect(): Connection {
    let db: Connection | undefined;
    try {
      db = this.attach(this.path);
      this.checkHeader(db);
      return db;
    } catch (error) {
      db?.close();
      throw toStoreError(this.path, error, "read");
    }
  }

  /**
   * Opens a file as the schema `store` of a database in memory. libsql keeps a connection's own file open until every
   * prepared statement has been garbage-collected, and Windows cannot move or delete it meanwhile. Detaching closes it.
   */
  private attach(path: string): Connection {
    const db = new this.Sqlite(":memory:");
    db.exec(`PRAGMA busy_timeout = ${BUSY_MS}`);
    db.prepare("ATTACH ? AS store").run([path]);
    const close = db.close.bind(db);
    db.close = () => {
      if (db.inTransaction) db.exec("ROLLBACK");
      db.exec("DETACH store");
      return close();
    };
    return db;
  }

  /** A store with no answers, which is never written to disk. */
  connectInMemory(): Connection {
    const db = new this.Sqlite(":memory:");
    db.exec(SCHEMA);
    return db;
  }

  /** Creates the store, unless it exists. With `overEmpty`, an empty file does not count. */
  create({ overEmpty = false } = {}): void {
    const isWanted = () => !this.exists || (overEmpty && statSync(this.path).size === 0);
    if (isWanted()) this.replace(isWanted);
  }

  /** Puts a new store in the file's place, whole or not at all. `isWanted` is asked once no other run can do the same. */
  replace(isWanted: () => boolean, fill?: (db: Connection) => void): void {
    const draft = `${this.path}.new`;
    let release: (() => void) | undefined;
    try {
      release = this.tryLock(REPLACE_LOCK, BUSY_MS);
      if (!release) throw new Error("another run is replacing it");
      if (!isWanted()) return;
      rmSync(draft, { force: true });
      writeDraft(new this.Sqlite(draft), (db) => db.exec(SCHEMA));
      if (fill) writeDraft(this.attach(draft), fill);
      // SQLite would roll the old file's journal back into the new one.
      rmSync(`${this.path}-journal`, { force: true });
      renameSync(draft, this.path);
    } catch (error) {
      throw toStoreError(this.path, error, "written");
    } finally {
      if (release) rmSync(draft, { force: true });
      release?.();
    }
  }

  /**
   * Takes a lock. It is SQLite's own, on an empty file, so the operating system frees it if the process dies.
   * @returns The function that releases it, or undefined if another run holds it.
   */
  tryLock(name: string, waitMs = 0): (() => void) | undefined {
    mkdirSync(this.locks, { recursive: true });
    const lock = new this.Sqlite(join(this.locks, name));
    try {
      lock.exec(`PRAGMA busy_timeout = ${waitMs}; PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE`);
    } catch (error) {
      lock.close();
      if (/locked|busy/i.test(messageOf(error))) return undefined;
      throw error;
    }
    return () => {
      lock.exec("ROLLBACK");
      lock.close();
    };
  }

  /** Waits for a lock, and calls `onWait` once if another run holds it. Returns the function that releases it. */
  async waitForLock(name: string, signal: AbortSignal, onWait: () => void): Promise<() => void> {
    for (let tries = 0; ; tries++) {
      try {
        const release = this.tryLock(name);
        if (release) return release;
      } catch (error) {
        throw toStoreError(this.path, error, "written");
      }
      if (tries === 1) onWait();
      await setTimeout(200, undefined, { signal });
    }
  }

  /**
   * Selects these columns from `source`, which is the rest of the statement. The rows come from SQLite as the
   * bytes of one JSON array, because libsql ends the whole process on text that is not UTF-8, as damage may leave.
   */
  select<Row>(db: Connection, columns: Columns<Row>, source: string, ...values: unknown[]): Row[] {
    const fields = columns.map((name) => `'${name}', ${name}`).join(", ");
    const sql = `SELECT CAST(json_group_array(json_object(${fields})) AS BLOB) AS json FROM (SELECT ${columns.join(", ")} FROM ${source})`;
    try {
      const [{ json }] = db.prepare(sql).all(values) as [{ json: ArrayBuffer }];
      if (!isUtf8(json)) throw damagedError(this.path, "some of its text is garbled");
      return JSON.parse(Buffer.from(json).toString()) as Row[];
    } catch (error) {
      throw toStoreError(this.path, error, "read");
    }
  }

  /** As `select`, for any number of rows: a batch at a time, in order of the first column. `source` ends in a condition. */
  *selectAll<Row>(
    db: Connection,
    columns: Columns<Row>,
    source: string,
    ...values: unknown[]
  ): Generator<Row> {
    const key = columns[0]!;
    const batch = `${source} AND ${key} > ? ORDER BY ${key} LIMIT ${ROWS_AT_ONCE}`;
    const seen = new Set<unknown>();
    for (let after: unknown = key === "id" ? 0 : ""; !seen.has(after);) {
      seen.add(after);
      const rows = this.select<Row>(db, columns, batch, ...values, after);
      yield* rows;
      if (rows.length < ROWS_AT_ONCE) return;
      after = rows.at(-1)![key];
    }
    throw damagedError(this.path, "its rows are out of order");
  }

  /** Finds an empty, cut, foreign or later file, without reading its pages. */
  checkHeader(db: Connection): void {
    // Within a transaction, no other run is halfway through a write.
    db.exec("BEGIN");
    try {
      db.exec("SELECT count(*) FROM store.sqlite_schema");
      const { size } = statSync(this.path);
      if (size === 0) throw emptyError(this.path);
      // SQLite reads the missing end of a last page as zeros.
      if (size % Number(pragma(db, "page_size")) !== 0)
        throw damagedError(this.path, "it has been cut short");
      const format = Number(pragma(db, "user_version"));
      if (pragma(db, "application_id") !== APPLICATION_ID || format < 1 || format > LAST_PLAUSIBLE_FORMAT)
        throw damagedError(this.path, "its header is not that of a store");
      if (format > STORE_FORMAT) {
        const message = `this store has format ${format}, and this evenhand reads up to ${STORE_FORMAT}. It has not been changed.`;
        throw new StoreError(this.path, "newer", message);
      }
    } finally {
      if (db.inTransaction) db.exec("ROLLBACK");
    }
  }

  /** Reads every page. `integrity_check` also compares the index with its table, which takes longer. */
  checkPages(db: Connection, check: "quick_check" | "integrity_check"): void {
    const faults = db.prepare(`SELECT 1 FROM pragma_${check} WHERE ${check} <> 'ok' LIMIT 1`).all();
    if (faults.length) throw damagedError(this.path, "a page cannot be read");
  }
}

/** Writes to a new store in one transaction, and closes it. */
function writeDraft(db: Connection, write: (db: Connection) => unknown): void {
  try {
    db.exec("PRAGMA journal_mode = MEMORY; PRAGMA foreign_keys = OFF; BEGIN");
    write(db);
    db.exec("COMMIT");
  } finally {
    db.close();
  }
}

function pragma(db: Connection, name: string): unknown {
  return Object.values(db.prepare(`PRAGMA store.${name}`).all()[0] ?? {})[0];
}
