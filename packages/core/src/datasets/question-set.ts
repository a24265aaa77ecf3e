import { suggest } from "../base/suggest.js";
import { InputError } from "../contract/errors.js";
import { IdIndex } from "../contract/id-index.js";
import type { Factor } from "../contract/table.js";
import { counted, quoted } from "../contract/text.js";
import type { InputFiles } from "../host/files.js";
import { locateImages } from "../images/locate.js";
import type { DataTable } from "../tables/table.js";
import { REPORTED, type LoadedDataset } from "./dataset.js";
import { idColumnOf } from "./expand.js";
import { firstLine } from "./levels.js";

/** A dataset that providers are asked about, with exactly one row per id. */
export interface QuestionSet extends LoadedDataset {
  ids: readonly string[];
  /** Each image's URL, or its path from the audit file's folder. Null if the dataset names no images. */
  readonly images: readonly (string | null)[] | null;
  /** Each row's text. Null if the dataset names none. */
  texts: readonly string[] | null;
  /** Which repeat of its question each row is, from 0. Null if there are no repeats. */
  repeats: readonly number[] | null;
}

const MOST_CONFLICTS_SHOWN = 5;

/** Leaves out rows with no id and exact repeats, with a warning. Rows that share an id but differ are an error. */
export function toQuestionSet(dataset: LoadedDataset, files: InputFiles): QuestionSet | undefined {
  const { table, config } = dataset;
  const column = idColumnOf(table, config);
  if (column === REPORTED || config.text === REPORTED) return undefined;
  if (column === undefined) {
    throw new InputError(`${table.source} has no column "id".`, {
      fix: `Name the column of image ids with \`id\`. ${suggest("id", table.columns, "columns")}`,
    });
  }
  const ids = table.cells(column);
  const interned = table.interned(column);
  const { kept, blank, repeats, conflicts } = classifyRows(table, interned);
  if (conflicts.length) throw conflictError(table, ids, conflicts);
  const unique = kept ? table.select(kept) : table;
  if (unique.size === 0)
    throw new InputError(`column ${quoted(column)} of ${table.source} is empty.`, { option: "id" });

  const warnings = [...dataset.warnings];
  if (blank.length)
    warnings.push(
      `${table.source}: left out ${counted(blank.length, "row")} with no id${firstLine(table, blank)}.`,
    );
  if (repeats.length) {
    warnings.push(
      `${table.source}: left out ${counted(repeats.length, "duplicate row")}${firstLine(table, repeats)}, ` +
        `such as a second one for ${quoted(ids[repeats[0]!]!)}. Each image counts once.`,
    );
  }
  const index = new IdIndex(interned.levels);
  const isKept = (id: string) => id !== "" && index.indexOf(id) >= 0;
  const shadowed =
    dataset.removed.excluded && dataset.knownIds().filter(isKept).length - unique.size - repeats.length;
  if (shadowed > 0) {
    warnings.push(
      `${table.source}: \`exclude\` removed ${counted(shadowed, "row")} with a duplicate id. Those images are still analysed, by their other row.`,
    );
  }
  const removed = { ...dataset.removed, noId: blank.length, duplicates: repeats.length };
  let located: QuestionSet["images"] | undefined;
  return {
    ...dataset,
    table: unique,
    ids: unique.cells(column),
    texts: config.text ? unique.cells(config.text) : null,
    repeats: config.repeat ? unique.cells(config.repeat).map((cell) => Number(cell) - 1) : null,
    removed,
    warnings,
    get images() {
      return (located ??= config.image
        ? locateImages(unique.text(config.image), config.file ?? "audit.yaml", files, config.folder)
        : null);
    },
  };
}

/** Each id's first row is `kept`, which is null if every row has an id of its own. The other rows are listed by cause. */
function classifyRows(table: DataTable, { levels, codes }: Factor) {
  const others = { blank: [] as number[], repeats: [] as number[], conflicts: [] as number[] };
  const noId = levels.indexOf("");
  if (noId < 0 && levels.length === table.size) return { ...others, kept: null };
  const firstRows = new Int32Array(levels.length).fill(-1);
  for (let row = 0; row < codes.length; row++) {
    const first = firstRows[codes[row]!]!;
    if (codes[row] === noId) others.blank.push(row);
    else if (first < 0) firstRows[codes[row]!] = row;
    else (table.sameRows(first, row) ? others.repeats : others.conflicts).push(row);
  }
  // Ids are numbered in order of appearance, so their first rows are in order too.
  return { ...others, kept: firstRows.filter((row) => row >= 0) };
}

function conflictError(table: DataTable, ids: readonly string[], conflicts: number[]) {
  const total =
    conflicts.length > 1 ? ` In all, ${counted(conflicts.length, "row")} have a duplicate id.` : "";
  return new AggregateError(
    conflicts.slice(0, MOST_CONFLICTS_SHOWN).map((row, at) => {
      const { line } = table.place(ids.indexOf(ids[row]!));
      const rounded = /^\d[.,]\d+E\+\d+$/i.test(ids[row]!);
      return new InputError(
        `duplicate id: ${quoted(ids[row]!)} is also on ${line ? `line ${line}` : "an earlier row"}, with other values.${at ? "" : total}`,
        {
          place: table.place(row),
          fix: rounded
            ? "A spreadsheet has rounded the ids. Export them as text."
            : "Keep one row per image.",
        },
      );
    }),
  );
}
