import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { setImmediate, setTimeout } from "node:timers/promises";
import { damaged, explainError, StoreError } from "./errors.js";
import type { Connection, StoreFile } from "./file.js";
import type { System } from "./key.js";
import { STORE_FORMAT } from "./schema.js";

export interface KnownFile {
  path: string;
  /** Its size and times when it was checksummed. */
  stamp: string;
  sha256: string;
}

/** `skipped` is the system's verdict on the item. `failed` may pass, so the next run asks again. */
export type StoredOutcome = "answered" | "refused" | "skipped" | "failed";

/** `sent`, `answer` and `raw` are JSON. */
export interface StoredRow {
  item: string;
  collected: string;
  outcome: StoredOutcome;
  destination: string | null;
  sent: string | null;
  answer: string;
}

export type NewRow = StoredRow & { raw: string | null };

interface Write {
  system: System;
  rows: readonly NewRow[];
  retiring?: { system: System; items: readonly string[] }[];
}

const PAGE = 1000;
const COLUMNS = ["item", "collected", "outcome", "destination", "sent", "answer"] as const;

/**
 * Every answer that a live provider has given. Rows are only ever added. It uses SQLite's rollback
 * journal, not WAL, so that it is one file that can be copied, and works on a network drive.
 */
export class Store {
  private waiting: Write[] = [];
  private commit?: Promise<void>;
  private readonly retiring: NonNullable<Write["retiring"]> = [];
  private pagesChecked = false;

  private constructor(
    private readonly db: Connection,
    private readonly file: StoreFile,
  ) {}

  /** @param writing Without it, a store that does not exist is stood in for by an empty one in memory. */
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

  close(): void {
    this.db.close();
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
      // It only saves time. A store that cannot be written to can still answer a re-run.
    }
  }

  /** The outcome that stands for each item. */
  outcomes({ key }: System): Map<string, StoredOutcome> {
    const source = "answers WHERE system = ? AND retired IS NULL";
    const rows = this.file.selectAll<StoredRow>(this.db, ["item", "outcome"], source, key);
    return new Map(Array.from(rows, ({ item, outcome }) => [item, outcome]));
  }

  /**
   * Finds the row that stands for the item at a place in this list; with `asOf`, the one that stood then.
   * It reads a page at a time, since millions of answers would not fit in memory, so ask in order.
   */
  answers({ key }: System, items: readonly string[], asOf?: string): (at: number) => StoredRow | undefined {
    const stood =
      asOf === undefined ? "retired IS NULL" : "collected <= ?3 AND (retired IS NULL OR retired > ?3)";
    const source = `answers WHERE system = ?1 AND item IN (SELECT value FROM json_each(?2)) AND ${stood} ORDER BY id`;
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
    throw damaged(this.file.path, "an answer cannot be read");
  }

  /** Whether the system's answers were first collected by another version of its plugin's file. */
  pluginChanged({ key, plugin }: System): boolean {
    return this.file
      .select<System>(this.db, ["plugin"], "systems WHERE key = ?", key)
      .some((row) => row.plugin !== plugin);
  }

  /** Makes these items' rows stop standing, in the same commit as the next answer. A refresh that gets none retires nothing. */
  retireWithNextSave(system: System, items: readonly string[]): void {
    this.retiring.push({ system, items });
  }

  /** Resolves once the rows are on disk. Rows that arrive together share a commit. */
  save(system: System, rows: readonly NewRow[]): Promise<void> {
    this.waiting.push({ system, rows, retiring: this.retiring.splice(0) });
    return (this.commit ??= setImmediate().then(() => {
      const writes = this.waiting.splice(0);
      this.commit = undefined;
      try {
        this.transact(() => writes.forEach((write) => this.insert(write)));
      } catch (error) {
        if (error instanceof StoreError) this.keepUnsaved(writes);
        throw error;
      }
    }));
  }

  /** Throws if the store is damaged or a commit would fail, so that nothing is paid for that could not be kept. */
  checkWritable(): void {
    try {
      this.file.checkHeader(this.db);
      if (!this.pagesChecked) this.file.checkPages(this.db, "quick_check");
      this.pagesChecked = true;
    } catch (error) {
      throw explainError(this.file.path, error, "read");
    }
    this.transact(() => this.db.exec(`PRAGMA user_version = ${STORE_FORMAT}`));
  }

  /**
   * Waits until no other run is asking this system, so that the two do not pay for the same images.
   * @returns The function that releases the lock.
   */
  async lock({ key }: System, signal: AbortSignal, onWait: () => void): Promise<() => void> {
    for (let tries = 0; ; tries++) {
      try {
        const release = this.file.tryLock(key.slice(0, 16));
        if (release) return release;
      } catch (error) {
        throw explainError(this.file.path, error, "written");
      }
      if (tries === 1) onWait();
      await setTimeout(200, undefined, { signal });
    }
  }

  private insert({ system: { key, use, settings, plugin }, rows, retiring = [] }: Write): void {
    this.db.prepare("INSERT OR IGNORE INTO systems VALUES (?, ?, ?, ?)").run([key, use, settings, plugin]);
    const retire = this.db.prepare(
      "UPDATE answers SET retired = ? WHERE system = ? AND item = ? AND retired IS NULL",
    );
    const insert = this.db.prepare(
      `INSERT INTO answers (system, ${COLUMNS.join(", ")}, raw) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
    );
    for (const { system: old, items } of retiring) {
      this.db.prepare("UPDATE systems SET plugin = ? WHERE key = ?").run([old.plugin, old.key]);
      for (const item of items) retire.run([rows.at(-1)!.collected, old.key, item]);
    }
    for (const { item, collected, outcome, destination, sent, answer, raw } of rows) {
      retire.run([collected, key, item]);
      insert.run([key, item, collected, outcome, destination, sent, answer, raw]);
    }
  }

  /** Answers that arrived after the store was damaged wait here, as JSON Lines, until it is whole again. */
  private get unsavedPath(): string {
    return `${this.file.path}.unsaved`;
  }

  private keepUnsaved(writes: readonly Write[]): void {
    try {
      const lines = writes.map(({ system, rows }) => `\n${JSON.stringify({ system, rows })}`);
      appendFileSync(this.unsavedPath, lines.join(""));
    } catch {
      // The damage is the error to report.
    }
  }

  /** Only items that lack an answer take one, since what the store holds may be newer. */
  private importUnsaved(): void {
    if (!existsSync(this.unsavedPath)) return;
    this.checkWritable();
    this.transact(() => {
      // Another run may have imported them while this one waited for the transaction.
      const text = existsSync(this.unsavedPath) ? readFileSync(this.unsavedPath, "utf8") : "";
      for (const { system, rows } of text.split("\n").flatMap(parseWrite)) {
        const rowAt = this.answers(
          system,
          rows.map(({ item }) => item),
        );
        const lacking = rows.filter((_, at) => (rowAt(at)?.outcome ?? "failed") === "failed");
        this.insert({ system, rows: lacking });
      }
    });
    rmSync(this.unsavedPath, { force: true });
  }

  private transact(write: () => unknown): void {
    try {
      this.db.exec("BEGIN IMMEDIATE");
      write();
      this.db.exec("COMMIT");
    } catch (error) {
      // On a full disk SQLite has already rolled back.
      if (this.db.inTransaction) this.db.exec("ROLLBACK");
      throw explainError(this.file.path, error, "written");
    }
  }
}

/** Nothing for a line that is blank, or was cut short. */
function parseWrite(line: string): Write[] {
  try {
    return [JSON.parse(line) as Write];
  } catch {
    return [];
  }
}
