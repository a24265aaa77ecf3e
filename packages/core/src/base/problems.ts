import { resolve } from "node:path";
import type { InputError, Place } from "../contract/errors.js";
import { compareText, quoted } from "../contract/text.js";
import type { Path } from "./values.js";

/** The audit file as plain values that can be traced back to their lines. */
export interface AuditSource {
  /** Absolute. */
  file: string;
  folder: string;
  value: unknown;
  /** Where a path is written; failing that, the nearest key above it. */
  locate(path: Path, at: "key" | "value"): Place;
  /** A scalar as it was typed, before YAML made a number of `007` or `1.10`. */
  typed(path: Path): string | undefined;
}

/** Something wrong with the audit file or an input. `file` is an absolute path. */
export interface Problem extends Place {
  severity: "error" | "warning";
  message: string;
  fix?: string;
}

export function formatProblem({ file, line, column, message, fix }: Problem): string {
  const place = [file, line, line && column].filter(Boolean).join(":");
  return `${place}  ${message}${fix ? ` ${fix}` : ""}`;
}

/** The audit cannot run as it stands (exit code 2). It carries every problem found. */
export class AuditError extends Error {
  override readonly name = "AuditError";

  constructor(readonly problems: readonly Problem[]) {
    super(problems.map(formatProblem).join("\n"));
  }
}

/** By name, not class: a plugin may come with its own copy of evenhand, or with none. */
export function inputErrorsIn(error: unknown): InputError[] {
  const errors: unknown[] = error instanceof AggregateError ? error.errors : [error];
  return errors.every((each) => (each as Error | undefined)?.name === "InputError")
    ? (errors as InputError[])
    : [];
}

export function messageOf(error: unknown): string {
  const { message, fix } = (error ?? {}) as { message?: unknown; fix?: unknown };
  const text = typeof message === "string" && message !== "" ? message : String(error);
  return typeof fix === "string" ? `${text} ${fix}` : text;
}

const ENTRY_KINDS = new Set(["datasets", "providers", "coders", "metrics", "gates"]);

/** Gathers problems, so that the user sees them all at once. */
export class Problems {
  private readonly found: Problem[] = [];

  constructor(
    private readonly source: AuditSource,
    private readonly mask: (text: string) => string,
  ) {}

  /** How often an error has been reported, repeats included. */
  errorCount = 0;

  get hasErrors(): boolean {
    return this.errorCount > 0;
  }

  /** The audit file's problems in order of line, then those of other files. */
  list(): Problem[] {
    const elsewhere = ({ file }: Problem) => (file === this.source.file ? "" : file);
    return this.found.toSorted(
      (a, b) => compareText(elsewhere(a), elsewhere(b)) || (a.line ?? 0) - (b.line ?? 0),
    );
  }

  error(path: Path, message: string, fix?: string, at: "key" | "value" = "value"): undefined {
    this.add("error", this.source.locate(path, at), subjectOf(path) + message, fix);
  }

  warning(path: Path, message: string, fix?: string): void {
    this.add("warning", this.source.locate(path, "key"), message, fix);
  }

  /** Runs a step for the entry at `path`. If the step rejects an input, notes that and gives undefined. */
  async attempt<Value>(path: Path, step: () => Value | Promise<Value>): Promise<Value | undefined> {
    try {
      return await step();
    } catch (error) {
      const errors = inputErrorsIn(error);
      if (!errors.length) throw error;
      for (const { message, place, option, fix } of errors) {
        if (place)
          this.add("error", { ...place, file: resolve(this.source.folder, place.file) }, message, fix);
        else this.error([...path, ...(option?.split(".") ?? [])], message, fix);
      }
      return undefined;
    }
  }

  private add(severity: Problem["severity"], place: Place, message: string, fix?: string): void {
    const problem: Problem = {
      severity,
      ...place,
      file: place.file === this.source.file ? place.file : this.mask(place.file),
      message: this.mask(message),
      ...(fix === undefined ? {} : { fix: this.mask(fix) }),
    };
    const same = (other: Problem) =>
      other.message === problem.message &&
      (severity === "warning" || (other.file === problem.file && other.line === problem.line));
    if (severity === "error") this.errorCount++;
    if (!this.found.some(same)) this.found.push(problem);
  }
}

function subjectOf([section, name]: Path): string {
  return ENTRY_KINDS.has(String(section)) && name !== undefined
    ? `${String(section).slice(0, -1)} ${quoted(String(name))}: `
    : "";
}
