import { counted, InputError, quoted, type Failure, type ImageCapability, type Table } from "evenhand/plugin";
import { otherColumns } from "./columns.js";
import { indexEntries, shareVarying, type Entries } from "./entries.js";
import { readFailures, type FailureOptions } from "./failures.js";
import { findFields } from "./fields.js";
import { detectGrid, needsFloor, refuseUnreadScores, scoreColumns, type Grid } from "./grid.js";
import { SavedLabels } from "./labels.js";
import { refuseParallelSets } from "./parallel.js";
import type { Saved } from "./saved.js";
import { readScores } from "./scores.js";
import { saysNo } from "./status.js";
import { refuseUnsplitLists, warnOfSiblingColumns } from "./unsplit.js";

export interface TableOptions extends FailureOptions {
  where?: Record<string, string | string[]>;
  separator?: string | false;
  scale?: 1 | 100;
  features?: ImageCapability[];
  absent?: "empty" | "failed";
}

type Warn = (message: string) => void;

/** Reads a table with a row for each label, or for each list of labels. */
export function readSavedTable(file: Table, written: TableOptions, warn: Warn): Saved {
  const table = unnested(file, written, written.columns.score);
  const fields = findFields(file, table, written.columns.label);
  const options = fields ? withFields(written, fields) : written;
  const { columns, separator, where = {} } = options;
  const entries = indexEntries(table, columns);
  const { ids, spellings } = entries;
  const names = spellings.levels.map((level) => (table.isMissing(level) ? null : level));
  if (separator !== false && !fields) refuseUnsplitLists(entries, columns.label, names);
  warnOfSiblingColumns(file, written.columns.label, warn);

  const { failures, used } = readFailures(entries, options);
  const candidates = otherColumns(table, [
    ...Object.values(columns),
    written.columns.label,
    ...(fields?.all ?? []),
    ...used,
  ]);
  refuseParallelSets(entries, { candidates, lists: table !== file, chosen: Object.keys(where), warn });
  const grid = detectGrid(entries);
  const scores = columns.score
    ? readScores(table, columns.score, ids, options.scale)
    : columns.score === null || fields
      ? undefined
      : findScores(file, entries, { grid, candidates, options, warn });
  checkEntries(entries, failures, columns.label, warn);
  if (table !== file) warnOfRepeatedImages(file, columns.id, warn);

  const { lengths, listed } = countLabels(entries, scores, warn);
  // A plain table has one kind of entry. If those are objects, label metrics can still count them.
  const objects = options.features?.includes("objects");
  const unlisted: Failure = { error: "It has no labels in the saved results" };
  if (options.absent === "failed")
    listed.forEach((isListed, image) => isListed || failures.has(image) || failures.set(image, unlisted));
  const answers = new SavedLabels(entries, { scores, lengths, failures, objects });
  const noId = ids.levels.indexOf("");
  const needsMinScore = grid && scores && needsFloor(entries, grid, scores);
  return {
    source: file.source,
    answers,
    labelBatch: objects ? undefined : answers.batch.bind(answers),
    lengths: noId < 0 ? lengths : lengths.filter((_, image) => image !== noId),
    capabilities: objects ? ["labels", "objects"] : ["labels"],
    marked: needsMinScore || (grid && scores?.includes(0)),
    needsMinScore,
  };
}

/** The options, pointing at the columns that were made of objects' fields. */
function withFields(
  options: TableOptions,
  { label, score }: { label: string; score?: string },
): TableOptions {
  const own = options.columns.score;
  return { ...options, columns: { ...options.columns, label, score: own === null ? null : (score ?? own) } };
}

function unnested(
  file: Table,
  { columns, separator }: TableOptions,
  score: string | null | undefined,
): Table {
  return separator === false
    ? file
    : file.unnest(score ? [columns.label, score] : [columns.label], separator);
}

/** Scores under another name than `score`. They are used only where it would mislead to ignore them: in a grid, or if some are 0. */
function findScores(
  file: Table,
  entries: Entries,
  {
    grid,
    candidates,
    options,
    warn,
  }: { grid?: Grid; candidates: string[]; options: TableOptions; warn: Warn },
): Float64Array | undefined {
  const found = scoreColumns(candidates, grid).flatMap((column) => {
    try {
      const table = unnested(file, options, column);
      if (table.size !== entries.table.size) return [];
      return [{ column, scores: readScores(table, column, entries.ids, options.scale) }];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // A column that cannot be read as scores is some other column, unless that would let its zeros count.
      if (!entries.table.interned(column).levels.some(saysNo)) return [];
      throw new InputError(`${error.message} The column ${quoted(column)} seems to hold the scores.`, {
        place: error.place,
        fix: `${error.fix ?? ""} If it does not hold them, set \`columns.score: null\`.`.trim(),
      });
    }
  });
  const { labels } = entries;
  const telling = found.filter(({ scores }) => {
    if (grid && shareVarying(labels, scores) > 0) return true;
    const ofLabels = scores.filter((_, row) => labels[row]! >= 0);
    // A column of nothing but zeros was never filled in, like `confidence` from Google's Python SDK.
    return ofLabels.includes(0) && ofLabels.some((score) => score !== 0);
  });
  const [first, second] = telling;
  if (first && !second) {
    warn(
      `${file.source}: the column ${quoted(first.column)} was read as the score. Set \`columns.score\` to confirm it, or to \`null\` if it is not.`,
    );
    return first.scores;
  }
  if (first && second) {
    throw new InputError(
      `either ${quoted(first.column)} or ${quoted(second.column)} of ${file.source} could be the score.`,
      {
        option: "file",
        fix: "Name one with `columns.score`, or set it to `null` if every row is a label given.",
      },
    );
  }
  if (grid) refuseUnreadScores(entries, grid, candidates);
  return undefined;
}

/** Stops at a label with no id and at a table with no labels, and warns of the rows that do not count. */
function checkEntries(
  { table, ids, labels, labelCount }: Entries,
  failures: ReadonlyMap<number, Failure>,
  column: string,
  warn: Warn,
): void {
  const noId = ids.levels.indexOf("");
  const labelled = new Uint8Array(ids.levels.length);
  const blanks: number[] = [];
  for (let row = 0; row < labels.length; row++) {
    if (labels[row]! < 0) blanks.push(row);
    else if (ids.codes[row] !== noId) labelled[ids.codes[row]!] = 1;
    else {
      throw new InputError(`the label ${quoted(table.cell(column, row))} has no image id.`, {
        place: table.place(row),
        fix: "Give every row its id; merged cells fill only the first.",
      });
    }
  }
  if (labelCount === 0 && failures.size === 0) {
    throw new InputError(`column ${quoted(column)} of ${table.source} holds no labels.`, {
      option: "columns.label",
    });
  }
  // The only row of an image with no labels is not lost: it is that image's answer.
  const lost = blanks.filter((row) => {
    const image = ids.codes[row]!;
    return image === noId || (labelled[image] && !failures.has(image));
  });
  if (lost.length) {
    const { line } = table.place(lost[0]!);
    warn(
      `${table.source}: left out ${counted(lost.length, "entry", "entries")} with no label${line ? ` (first on line ${line})` : ""}.`,
    );
  }
  const mixed = [...failures.keys()].filter((image) => labelled[image]);
  if (mixed.length) {
    warn(
      `${table.source}: left out the labels of ${counted(mixed.length, "image")} with a row marked as failed, such as ${quoted(ids.levels[mixed[0]!]!)}. ` +
        "If a later call succeeded, delete the failed rows.",
    );
  }
}

/** By image, how many labels it was given, and whether the table lists any for it, even with a score of 0. */
function countLabels({ table, ids, labels }: Entries, scores: Float64Array | undefined, warn: Warn) {
  const [lengths, listed] = [new Int32Array(ids.levels.length), new Uint8Array(ids.levels.length)];
  let zeros = 0;
  for (let row = 0; row < labels.length; row++) {
    if (labels[row]! < 0) continue;
    listed[ids.codes[row]!] = 1;
    if (scores?.[row] === 0) zeros++;
    else lengths[ids.codes[row]!]!++;
  }
  if (zeros === 0) return { lengths, listed };
  if (lengths.every((length) => length === 0)) {
    throw new InputError(`every score in ${table.source} is 0, so no label counts as given.`, {
      option: "file",
      fix: "Check `columns.score`, or set it to `null` if the system gives no scores.",
    });
  }
  warn(
    `${table.source}: left out ${counted(zeros, "entry", "entries")} with a score of 0, which is not a label given.`,
  );
  return { lengths, listed };
}

function warnOfRepeatedImages(file: Table, column: string, warn: Warn): void {
  const ids = file.cells(column).filter((id) => id !== "");
  const repeats = ids.length - new Set(ids).size;
  if (repeats)
    warn(`${file.source}: ${counted(repeats, "row")} with a duplicate id. An image's lists were merged.`);
}
