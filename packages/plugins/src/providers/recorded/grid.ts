import { InputError, listed, quoted, type Table } from "evenhand/plugin";
import { parseBoolean, classifyColumn, splitName } from "./columns.js";
import { shareVarying, type Entries } from "./entries.js";

/** Column names that mean a score only in a grid. */
const VAGUE_SCORE = /^(values?|p|weight|similarity|relevance|pred|prediction|predicted|result)$/;
const NUMBERS = /^[c[({\s]*[-\d.]+(?:(?:\s*[,;|]\s*|\s+)[-\d.]+)+[\])}\s]*$/;
/** The most values of a scale in words, such as Google's from VERY_UNLIKELY to VERY_LIKELY. */
const MOST_GRADES = 7;

/** A table that lists the same labels for all, or nearly all, of its images. */
export interface Grid {
  /** The grid has several labels, and nearly every image has a row for each. */
  full: boolean;
}

export function detectGrid({ firsts, nextRow, labels, labelCount }: Entries): Grid | undefined {
  const [reach, lastImage] = [new Int32Array(labelCount), new Int32Array(labelCount).fill(-1)];
  let [images, pairs] = [0, 0];
  for (let image = 0; image < firsts.length; image++) {
    const before = pairs;
    for (let row = firsts[image]!; row >= 0; row = nextRow(row)) {
      const label = labels[row]!;
      if (label < 0 || lastImage[label] === image) continue;
      lastImage[label] = image;
      reach[label]!++;
      pairs++;
    }
    if (pairs > before) images++;
  }
  const common = reach.filter((count) => count >= 0.75 * images);
  const covered = common.reduce((sum, count) => sum + count, 0);
  if (common.length * 2 <= labelCount || covered < 0.9 * pairs) return undefined;
  // A few images can have nearly the same labels by chance.
  if (images < (pairs === images * labelCount ? 4 : 10)) return undefined;
  return { full: common.length > 1 && covered >= 0.95 * images * common.length };
}

/** Whether a grid's scores say which labels were given only once a floor is set. */
export function needsFloor({ labels }: Entries, { full }: Grid, scores: Float64Array): boolean {
  if (shareVarying(labels, scores) === 0) return false;
  const doubtful = scores.some((score, row) => labels[row]! >= 0 && score !== 0 && !(score >= 0.5));
  // With zeros, and otherwise only high scores, a floor has been applied already.
  return doubtful || (full && !scores.includes(0));
}

/** The columns that are named like a score. */
export function scoreColumns(candidates: readonly string[], grid: Grid | undefined): string[] {
  return candidates.filter(
    (column) => classifyColumn(column) === "score" || (grid && VAGUE_SCORE.test(splitName(column).join(""))),
  );
}

/** Refuses a grid whose score column is not known: without scores, every image would have every label. */
export function refuseUnreadScores(entries: Entries, grid: Grid, candidates: readonly string[]): void {
  const { table, ids, labels } = entries;
  const named = scoreColumns(candidates, grid);
  const likely = candidates.filter((column) => {
    const isNamed = named.includes(column);
    if (!isNamed && ![undefined, "kind"].includes(classifyColumn(column))) return false;
    const { levels, codes } = table.interned(column);
    if (shareVarying(labels, codes) === 0) return false;
    if (isNamed || levels.every((cell) => NUMBERS.test(cell) || table.isMissing(cell))) return true;
    return (
      shareVarying(ids.codes, codes) > 0 &&
      (isNumeric(table, levels) || (grid.full && levels.length <= MOST_GRADES))
    );
  });
  if (likely.length === 0) return;
  throw new InputError(
    `${table.source} lists ${grid.full ? "every" : "nearly every"} label for every image, so only a score can say which were given. ` +
      `It may be in ${listed(likely.map(quoted), 5).replace(/ and (?!.* and )/, " or ")}.`,
    {
      option: "file",
      fix: "Name the column with `columns.score`, or keep the rows of the labels given with `where`. If every row is a label given, set `columns.score: null`.",
    },
  );
}

function isNumeric(table: Table, cells: readonly string[]): boolean {
  return cells.every(
    (cell) =>
      table.isMissing(cell) ||
      /^[-+]?[\d.,]+(e[-+]?\d+)?\s*%?$/i.test(cell) ||
      parseBoolean(cell) !== undefined,
  );
}
