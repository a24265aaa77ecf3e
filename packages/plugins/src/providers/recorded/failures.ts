import { InputError, levelKey, quoted, type Failure } from "evenhand/plugin";
import { otherColumns, splitName } from "./columns.js";
import type { Entries } from "./entries.js";
import { parseErrorCause, parseOutcome, saysNo } from "./status.js";

export interface FailureOptions {
  columns: {
    id: string;
    label: string;
    score?: string | null;
    status?: string | null;
    error?: string | null;
  };
  answered?: string | string[];
}

const CALL = "(api|call|request|response|http|job|task|run|fetch)?";
const STATUS = new RegExp(`^(${CALL}status(code|text)?|(http|response|return|exit)code)$`);
/** Column names that often mean something other than a call's status. Unknown values in them are ignored. */
const MAYBE_STATUS = /^(state|result|outcome|.+status)$/;
const SUCCESS = new RegExp(`^(is|was)?${CALL}(ok|success|successful|succeeded)$`);
const ERROR = new RegExp(
  `^(is|has|had|last)?${CALL}(err|errors?|exception|traceback|fail|failed|failure)(message|msg|text|code|type|reason|details?)?$`,
);

/** For each distinct cell of a column, the failure that it marks; `labelled` says whether its row has a label. */
type Marks = ((labelled: boolean) => Failure | undefined)[];

/** The images that have a row marked as failed, by index, and the columns that could mark one. */
export function readFailures(
  entries: Entries,
  { columns, answered }: FailureOptions,
  ignored: readonly string[] = [],
): { failures: Map<number, Failure>; used: string[] } {
  const { table, ids, labels } = entries;
  const others = otherColumns(table, [...Object.values(columns), ...ignored]);
  const named = (pattern: RegExp) => others.filter((column) => pattern.test(splitName(column).join("")));
  const choose = (written: string | null | undefined, pattern: RegExp) =>
    written === undefined ? named(pattern) : written === null ? [] : [written];
  const statuses = choose(columns.status, STATUS);
  if (answered !== undefined && statuses.length !== 1) {
    throw new InputError(`it is not clear which column of ${table.source} holds the status.`, {
      option: "answered",
      fix: "Name it with `columns.status`.",
    });
  }

  const failures = new Map<number, Failure>();
  const used: string[] = [];
  const read = (column: string, marksOf: (cells: string[], codes: Int32Array) => Marks | undefined) => {
    const { levels, codes } = table.interned(column);
    const marks = marksOf(
      levels.map((cell) => (table.isMissing(cell) ? "" : cell)),
      codes,
    );
    if (!marks) return;
    used.push(column);
    for (let row = 0; row < codes.length; row++) {
      const failure = marks[codes[row]!]!(labels[row]! >= 0);
      // An error's text comes first and says more than a status, which may still show it to be a refusal.
      if (failure) failures.set(ids.codes[row]!, { ...failure, ...failures.get(ids.codes[row]!) });
    }
  };
  for (const column of choose(columns.error, ERROR)) read(column, errorMarks);
  for (const column of statuses) {
    read(column, (cells, codes) =>
      answered !== undefined
        ? statedMarks(column, cells, [answered].flat())
        : statusMarks(entries, column, cells, codes, columns.status !== undefined),
    );
  }
  if (columns.status === undefined) {
    for (const column of named(SUCCESS)) read(column, (cells) => successMarks(column, cells));
    for (const column of named(MAYBE_STATUS).filter((each) => !statuses.includes(each)))
      read(column, (cells) => unlabelledMarks(column, cells));
  }
  return { failures, used };
}

const failureOf = (column: string, cell: string): Failure => ({
  error: `Its saved ${column} is ${cell || "empty"}`,
  ...(parseOutcome(cell) === "refused" && { refused: true }),
});

function errorMarks(cells: readonly string[]): Marks | undefined {
  // A column of fractions is a margin of error.
  if (cells.every((cell) => Number.isFinite(Number(cell))) && cells.some((cell) => Number(cell) % 1 !== 0))
    return undefined;
  return cells.map(parseErrorCause).map((error) => () => (error === undefined ? undefined : { error }));
}

function successMarks(column: string, cells: readonly string[]): Marks {
  return cells.map((cell) => {
    const failed = saysNo(cell) || parseOutcome(cell) === "failed";
    return (labelled) => (failed || (cell === "" && !labelled) ? failureOf(column, cell) : undefined);
  });
}

/** Marks failures from a column that may not be a status. Only a plain failure on a row with no label counts. */
function unlabelledMarks(column: string, cells: readonly string[]): Marks | undefined {
  const failed = cells.map(
    (cell) => !saysNo(cell) && ["failed", "refused"].includes(parseOutcome(cell) ?? ""),
  );
  if (!failed.includes(true)) return undefined;
  return cells.map(
    (cell, at) => (labelled) => (failed[at] && !labelled ? failureOf(column, cell) : undefined),
  );
}

function statedMarks(column: string, cells: readonly string[], answered: readonly string[]): Marks {
  const keys = new Set(answered.map(levelKey));
  if (!cells.some((cell) => keys.has(levelKey(cell)))) {
    throw new InputError(`no row has ${answered.map(quoted).join(" or ")} in column ${quoted(column)}.`, {
      option: "answered",
      fix: `It has values like ${quoted(cells[0]!)}.`,
    });
  }
  return cells.map((cell) => {
    const failure = keys.has(levelKey(cell)) ? undefined : failureOf(column, cell);
    return () => failure;
  });
}

function statusMarks(
  { table, labels }: Entries,
  column: string,
  cells: readonly string[],
  codes: Int32Array,
  written: boolean,
): Marks | undefined {
  const outcomes = cells.map(parseOutcome);
  const labelled = new Uint8Array(cells.length);
  for (let row = 0; row < codes.length; row++) if (labels[row]! >= 0) labelled[codes[row]!] = 1;
  // Without a word for success, a status that comes with labels is one, or is about something else, such as marriage.
  const marksSuccess = outcomes.includes("answered");
  const known = outcomes.some((outcome) => outcome !== undefined && outcome !== "unfinished");
  const unknown = cells.findIndex((cell, at) =>
    cell === "" || (outcomes[at] && (outcomes[at] !== "unfinished" || !labelled[at]))
      ? false
      : marksSuccess || !labelled[at] || (written && !known),
  );
  if (unknown >= 0) {
    throw new InputError(
      `it is not clear whether the ${column} ${quoted(cells[unknown]!)} marks a failure.`,
      {
        place: table.place(codes.indexOf(unknown)),
        fix: "List the values that mark an answer under `answered`, or set `columns.status: null` if the column is about something else.",
      },
    );
  }
  if (outcomes.every((outcome) => outcome === undefined)) return undefined;
  return cells.map((cell, at) => {
    const [outcome, failure] = [outcomes[at], failureOf(column, cell)];
    if (outcome === "failed" || outcome === "refused") return () => failure;
    const unanswered = outcome === "unfinished" || (cell === "" && marksSuccess);
    return (hasLabel) => (unanswered && !hasLabel ? failure : undefined);
  });
}
