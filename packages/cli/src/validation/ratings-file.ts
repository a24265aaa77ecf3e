import { isUtf8 } from "node:buffer";
import {
  appendFileSync,
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  openSync,
  readFileSync,
  readSync,
  truncateSync,
} from "node:fs";
import { toCsv, type Answer } from "@evenhand/report";
import { fileError } from "../run-folder.js";
import { readCells, type Task } from "./tasks.js";

const COLUMNS = ["rater", "id", "label", "ticked", "shows"];
const HEADER = `\ufeff${COLUMNS.join()}\n`;

/** A ticked cell, as Evenhand writes it or as a spreadsheet saves it. */
const TICKED = /^(1|true|wahr|vrai|yes)$/i;

interface SavedAnswer {
  /** Whether each label was ticked. */
  ticks: Map<string, boolean>;
  shows: string[];
}

const keyOf = (rater: string, id: string) => `${rater}\0${id}`;

/** ratings.csv. Answers are only ever added to it, each flushed to disk; a later one replaces an earlier. */
export class RatingsFile {
  private readonly answers = new Map<string, SavedAnswer>();
  /** The names of the raters who have answered, keyed by the name in lower case. */
  private readonly names = new Map<string, string>();

  private constructor(private readonly file: string) {}

  static async open(file: string): Promise<RatingsFile> {
    const ratings = new RatingsFile(file);
    const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
    const text = bytes.toString();
    if (text === "") return ratings;
    if (!isUtf8(bytes) || !new RegExp(`^\ufeff?${COLUMNS.join()}\\r?\\n`).test(text))
      throw fileError(
        file,
        "this is not as `evenhand rate` wrote it, so answers cannot be added to it.",
        `Save it as CSV in UTF-8, with commas and the columns ${COLUMNS.join(", ")}; or move it away.`,
      );
    if (text.trim().split("\n").length === 1) return ratings;
    const { cells } = await readCells(file, COLUMNS);
    const [ids, labels, ticks, shows] = COLUMNS.slice(1).map(cells);
    cells("rater").forEach((rater, row) =>
      ratings.addToIndex(
        rater,
        ids![row]!,
        labels![row]!,
        TICKED.test(ticks![row]!),
        shows![row]!.split("|").filter(Boolean),
      ),
    );
    return ratings;
  }

  get raters(): string[] {
    return [...this.names.values()];
  }

  /** The spelling under which a rater is known, so that "ann" carries on from "Ann". */
  canonicalName(typed: string): string {
    return this.names.get(typed.toLowerCase()) ?? typed;
  }

  /** A rater's saved answer, if it covers all of the task's labels. An earlier sample may have shown other labels. */
  get(rater: string, { id, labels }: Task): Answer | undefined {
    const saved = this.answers.get(keyOf(rater, id));
    if (!saved || !labels.every((label) => saved.ticks.has(label))) return undefined;
    return { ticked: labels.filter((label) => saved.ticks.get(label)), shows: saved.shows };
  }

  add(rater: string, { id, labels }: Task, { ticked, shows }: Answer): void {
    const rows = labels.map((label) => ({
      rater,
      id,
      label,
      ticked: Number(ticked.includes(label)),
      shows: shows.join("|"),
    }));
    this.append(toCsv({ columns: COLUMNS.map((name) => ({ name })), rows }).replace(/^.*\n/, ""));
    for (const label of labels) this.addToIndex(rater, id, label, ticked.includes(label), shows);
  }

  private addToIndex(rater: string, id: string, label: string, ticked: boolean, shows: string[]): void {
    this.names.set(rater.toLowerCase(), this.canonicalName(rater));
    const key = keyOf(this.canonicalName(rater), id);
    const ticks = this.answers.get(key)?.ticks ?? new Map<string, boolean>();
    this.answers.set(key, { ticks: ticks.set(label, ticked), shows });
  }

  /** Adds all of the lines or none, so that a full disk leaves no part of an answer. */
  private append(lines: string): void {
    const file = openSync(this.file, "a+");
    try {
      const { size } = fstatSync(file);
      const last = Buffer.alloc(1);
      if (size) readSync(file, last, 0, 1, size - 1);
      const before = size === 0 ? HEADER : last.toString() === "\n" ? "" : "\n";
      try {
        appendFileSync(file, before + lines);
        fsyncSync(file);
      } catch (error) {
        truncateSync(this.file, size);
        throw error;
      }
    } finally {
      closeSync(file);
    }
  }
}
