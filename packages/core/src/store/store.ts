import { existsSync, rmSync } from "node:fs";
import { clearTimeout, setImmediate, setTimeout } from "node:timers";
import { BackgroundWriter } from "./background-writer.js";
import { damagedError, StoreError, toStoreError } from "./errors.js";
import type { Connection, StoreFile } from "./file.js";
import type { System } from "./key.js";
import { COLUMNS, insertRows, type NewRow, type StoredOutcome, type StoredRow, type Write } from "./rows.js";
import { STORE_FORMAT } from "./schema.js";
import { appendUnsaved, readUnsaved } from "./unsaved.js";

export interface KnownFile {
  path: string;
  /** The file's size and times when it was checksummed. */
  stamp: string;
  sha256: string;
}

export interface SaveOptions {
  /** Whether the rows may wait a moment, so that more share their commit. */
  canWait?: boolean;
}

const PAGE = 1000;
const COMMIT_WAIT_MS = 25;

/**
 * Every answer that a live provider has given. Rows are only ever added. It uses SQLite's rollback
 * journal, not WAL, so that it is one file that can be copied, and works on a network drive.
 */
export class Store {
  private waiting: Write[] = [];
  /** The next commit, and the function that starts it without waiting any longer. */
  private commit?: { done: Promise<void>; start: () => void };
  /** Resolves once every commit so far has ended, well or not. */
  private committed: Promise<unknown> = Promise.resolve();
  private background?: BackgroundWriter;
  private readonly retiring: NonNullable<Write["retiring"]> = [];
  private pagesChecked = false;

  private constructor(
    private readonly db: Connection,
    private readonly file: StoreFile,
  ) {}

  /** @param writing Whether to create a missing store. Otherwise an empty one in memory takes its place. */
  static open(file: StoreFile, writing: boolean): Store {
    if (writing) file.create();
    else if (!file.exists) return Store.inMemory(file);
    const store = new Store(file.connect(), file);
    if (writing) store.importUnsaved();
    return store;
  }

  /** An empty store, which never touches the file. */
  static inMemory(file: StoreFile): Store {
    return new Store(file.connectInMemory(), file);
  }

  async close(): Promise<void> {
    this.db.close();
    await this.background?.close();
  }

  knownFiles(): Map<string, KnownFile> {
    const rows = this.file.selectAll<KnownFile>(this.db, ["path", "stamp", "sha256"], "files WHERE true");
    return new Map(Array.from(rows, (row) => [row.path, row]));
  }

  rememberFiles(files: readonly KnownFile[]): void {
    if (files.length === 0) return;
    try {
      const insert = this.db.prepare("INSERT OR REPLACE INTO files VALUES (?, ?, ?)");
      this.transact(() => files.forEach(({ path, stamp, sha256 }) => insert.run([path, stamp, sha256])));
    } catch {
      // Remembering checksums only saves time. A store that cannot be written to can still answer a re-run.
    }
  }

  /** The outcome of each item's current row. */
  outcomes({ key }: System): Map<string, StoredOutcome> {
    const source = "answers WHERE system = ? AND retired IS NULL";
    const rows = this.file.selectAll<StoredRow>(this.db, ["item", "outcome"], source, key);
    return new Map(Array.from(rows, ({ item, outcome }) => [item, outcome]));
  }

  /**
   * Returns a function that finds the current row of the item at an index of `items`, or the row that was current
   * at `asOf`. It reads a page at a time, since millions of answers would not fit in memory, so call it in order.
   */
  answers({ key }: System, items: readonly string[], asOf?: string): (at: number) => StoredRow | undefined {
    const isCurrent =
      asOf === undefined ? "retired IS NULL" : "collected <= ?3 AND (retired IS NULL OR retired > ?3)";
    const source = `answers WHERE system = ?1 AND item IN (SELECT value FROM json_each(?2)) AND ${isCurrent} ORDER BY id`;
    let [first, page] = [-1, new Map<string, StoredRow>()];
    return (at) => {
      if (first !== at - (at % PAGE)) {
        first = at - (at % PAGE);
        const rows = this.file.select<StoredRow>(
          this.db,
          COLUMNS,
          source,
          key,
          JSON.stringify(items.slice(first, first + PAGE)),
          ...(asOf ? [asOf] : []),
        );
        page = new Map(rows.map((row) => [row.item, row]));
      }
      return page.get(items[at]!);
    };
  }

  /** Reads a row's `answer` or `sent`. SQLite does not notice damage within a value. */
  parse<Value extends object>(json: string | null): Value {
    try {
      const value: unknown = JSON.parse(json ?? "");
      if (typeof value === "object" && value !== null) return value as Value;
    } catch {
      // Reported below.
    }
    throw damagedError(this.file.path, "an answer cannot be read");
  }

  /** Whether the system's answers were first collected by another version of its plugin's file. */
  pluginChanged({ key, plugin }: System): boolean {
    return this.file
      .select<System>(this.db, ["plugin"], "systems WHERE key = ?", key)
      .some((row) => row.plugin !== plugin);
  }

  /**
   * Retires these items' rows in the same commit as the next answer, so a refresh that gets no answer retires
   * nothing.
   */
  retireWithNextSave(system: System, items: readonly string[]): void {
    this.retiring.push({ system, items });
  }

  /** Resolves once the rows are on disk. Rows that arrive together share a commit. */
  save(system: System, rows: readonly NewRow[], { canWait = false }: SaveOptions = {}): Promise<void> {
    this.waiting.push({ system, rows, retiring: this.retiring.splice(0) });
    if (!this.commit) {
      let start!: () => void;
      const started = new Promise<void>((resolve) => (start = resolve));
      const timer = setTimeout(start, COMMIT_WAIT_MS);
      const done = Promise.all([started, this.committed]).then(() => {
        clearTimeout(timer);
        return this.commitWaiting(canWait);
      });
      this.commit = { start, done };
      this.committed = done.catch(() => undefined);
    }
    if (!canWait) setImmediate(this.commit.start);
    return this.commit.done;
  }

  /** Throws if the store is damaged or a commit would fail, so that nothing is paid for that could not be kept. */
  checkWritable(): void {
    try {
      this.file.checkHeader(this.db);
      if (!this.pagesChecked) this.file.checkPages(this.db, "quick_check");
      this.pagesChecked = true;
    } catch (error) {
      throw toStoreError(this.file.path, error, "read");
    }
    this.transact(() => this.db.exec(`PRAGMA store.user_version = ${STORE_FORMAT}`));
  }

  /**
   * Waits until no other run is asking this system, so that the two do not pay for the same answers.
   * @returns The function that releases the lock.
   */
  lock({ key }: System, signal: AbortSignal, onWait: () => void): Promise<() => void> {
    return this.file.waitForLock(key.slice(0, 16), signal, onWait);
  }

  /** Moves unsaved answers into the store, but only for items that lack one, since what the store holds may be newer. */
  private importUnsaved(): void {
    if (!existsSync(this.file.unsaved)) return;
    this.checkWritable();
    this.transact(() => {
      // Another run may have imported them while this one waited for the transaction.
      for (const { system, rows } of readUnsaved(this.file.unsaved)) {
        const rowAt = this.answers(
          system,
          rows.map(({ item }) => item),
        );
        const lacking = rows.filter((_, at) => (rowAt(at)?.outcome ?? "failed") === "failed");
        insertRows(this.db, [{ system, rows: lacking }]);
      }
    });
    rmSync(this.file.unsaved, { force: true });
  }

  private async commitWaiting(inBackground: boolean): Promise<void> {
    const writes = this.waiting.splice(0);
    this.commit = undefined;
    try {
      if (inBackground) this.background ??= await BackgroundWriter.open(this.file.path);
      if (this.background) await this.background.write(writes);
      else this.transact(() => insertRows(this.db, writes));
    } catch (error) {
      if (error instanceof StoreError) appendUnsaved(this.file.unsaved, writes);
      throw error;
    }
  }

  private transact(write: () => unknown): void {
    try {
      this.db.exec("BEGIN IMMEDIATE");
      write();
      this.db.exec("COMMIT");
    } catch (error) {
      // On a full disk SQLite has already rolled back.
      if (this.db.inTransaction) this.db.exec("ROLLBACK");
      throw toStoreError(this.file.path, error, "written");
    }
  }
}
