import type Database from "libsql";
import type AsyncDatabase from "libsql/promise";
import { toStoreError } from "./errors.js";
import { BUSY_MS } from "./file.js";
import { insertRows, WRITE_STATEMENTS, type Write } from "./rows.js";

const [BEGIN, ROLLBACK] = ["BEGIN IMMEDIATE", "ROLLBACK"];

/** A second connection to the store, which commits on another thread, so that the calls go on while the disk works. */
export class BackgroundWriter {
  private constructor(
    private readonly path: string,
    private readonly db: AsyncDatabase,
    private readonly statements: ReadonlyMap<string, Database.Statement>,
  ) {}

  static async open(path: string): Promise<BackgroundWriter> {
    const db = new (await import("libsql/promise")).default(":memory:", {});
    const prepare = (sql: string) => db.prepare(sql) as Promise<Database.Statement>;
    const statements = new Map<string, Database.Statement>();
    const writer = new BackgroundWriter(path, db, statements);
    try {
      await db.exec(`PRAGMA busy_timeout = ${BUSY_MS}`);
      // As in `StoreFile`, the file is attached so that it can be closed.
      (await prepare("ATTACH ? AS store")).run([path]);
      for (const sql of [BEGIN, ROLLBACK, ...WRITE_STATEMENTS]) statements.set(sql, await prepare(sql));
      return writer;
    } catch (error) {
      await writer.close().catch(() => undefined);
      throw toStoreError(path, error, "written");
    }
  }

  /** Resolves once the rows are on disk. Call it again only after that. */
  async write(writes: readonly Write[]): Promise<void> {
    const prepare = (sql: string) => this.statements.get(sql)!;
    try {
      // Nothing is awaited before the commit. The other connection would wait for this one's lock on the same thread.
      prepare(BEGIN).run([]);
      insertRows({ prepare }, writes);
      await this.db.exec("COMMIT");
    } catch (error) {
      if (Reflect.get(this.db, "inTransaction")) prepare(ROLLBACK).run([]);
      throw toStoreError(this.path, error, "written");
    }
  }

  async close(): Promise<void> {
    await this.db.exec("DETACH store");
    this.db.close();
  }
}
