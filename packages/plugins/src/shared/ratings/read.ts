import { counted, InputError, labelKey, levelKey, listed, quoted, type Table } from "evenhand/plugin";
import type { RatingOptions } from "./options.js";

/** By rater, whether they said yes. */
export type Votes = Map<string, boolean>;

export interface RatedImage {
  /** By label key. */
  labels: Map<string, Votes>;
  /** By rater, the keys of whom they saw. */
  shows: Map<string, string[]>;
}

export interface Ratings {
  images: Map<string, RatedImage>;
  /** By key, a label as it was shown. */
  spellings: Map<string, string>;
  warnings: string[];
}

const YES = /^(1|true|t|yes|y|on|x|checked|wahr|vrai)$/;
const NO = /^(0|false|f|no|n|off|falsch|faux)$/;
/** The answers to whom an image shows, for which the paper's file has a column each. */
const SHOWS_COLUMNS = ["men", "women", "children"];

export const isYes = (cell: string) => YES.test(levelKey(cell));
export const isNo = (cell: string) => NO.test(levelKey(cell));

const isBlank = (cell: string) => cell === "" || cell === "NA";

/** A column's cells, without the apostrophe that Evenhand's CSVs put before a formula. */
export const cellsOf = (table: Table, column: string) =>
  table.cells(column).map((cell) => cell.replace(/^'(?=['=+\-@])/, ""));

const splitItems = (cell: string) => cell.split(/[|\n]/).map(labelKey).filter(Boolean);

/** Reads one row per rater and label, or, as a crowd platform returns the tasks, one per rater and image. */
export function readRatings(table: Table, { columns }: RatingOptions): Ratings {
  const find = (...names: string[]) =>
    names
      .flatMap((name) => [name, `Answer.${name}`, `Answer.${name}.on`, `Input.${name}`])
      .find((name) => table.has(name));
  const needed = (key: keyof typeof columns, ...others: string[]) => {
    const name = columns[key] ?? find(key, ...others);
    if (name) return cellsOf(table, name);
    throw new InputError(`${table.source} has no column ${quoted(key)}.`, {
      option: "ratings",
      fix: `Name it with \`columns.${key}\`. The columns are ${listed(table.columns.map(quoted), 60)}.`,
    });
  };
  const optional = (name: string | undefined) => (name ? table.cells(name) : undefined);
  const [raters, ids] = [needed("rater", "WorkerId", "_worker_id"), needed("id")];
  const isWide = !(columns.label ?? find("label")) && find("label1") !== undefined;
  const slots: { labels: readonly string[]; ticks?: readonly string[] }[] = isWide
    ? []
    : [{ labels: needed("label"), ticks: needed("ticked") }];
  for (let slot = 1; isWide && find(`label${slot}`); slot++)
    slots.push({ labels: cellsOf(table, find(`label${slot}`)!), ticks: optional(find(`ticked${slot}`)) });
  const lists = slots.some(({ ticks }) => !ticks) ? needed("ticked") : undefined;
  const shows = optional(columns.shows ?? find("shows"));
  const showsApart = shows
    ? []
    : SHOWS_COLUMNS.flatMap((name) => (find(name) ? { name, cells: table.cells(find(name)!) } : []));
  const status = optional(find("AssignmentStatus"));

  const boxes = [
    ...slots.flatMap(({ ticks }) => (ticks ? [ticks] : [])),
    ...showsApart.map(({ cells }) => cells),
  ];
  const answers = [...boxes, ...[lists, shows].filter((cells) => cells !== undefined)];
  // A form may send nothing for an empty box. Then a blank is a no, unless the file says no in words or asks who is shown.
  const saysNo = (cells: readonly string[]) => cells.some(isNo);
  const blankIsUnanswered = boxes.some(saysNo) || Boolean(shows?.some(Boolean));
  const blankIsNobody = showsApart.length > 0 && !showsApart.some(({ cells }) => saysNo(cells));

  const ratings: Ratings = { images: new Map(), spellings: new Map(), warnings: [] };
  let [again, blank, rejected] = [0, 0, 0];
  ids.forEach((id, row) => {
    const fault = (message: string, fix?: string) =>
      new InputError(message, { place: table.place(row), fix });
    const rater = raters[row]!;
    if (!id || !rater) throw fault(`this row has no ${id ? "rater" : "image id"}.`);
    if (status?.[row] === "Rejected") return void rejected++;
    if (isWide && blankIsUnanswered && answers.every((cells) => isBlank(cells[row]!))) return void blank++;
    // A ticked checkbox may send its own name as its value.
    const isTicked = (cell: string, name: string) => {
      if (isYes(cell) || labelKey(cell) === name) return true;
      if (isBlank(cell) || isNo(cell)) return false;
      throw fault(`${quoted(cell)} is not 1 for ticked or 0 for not.`);
    };
    const image =
      ratings.images.get(id) ?? ratings.images.set(id, { labels: new Map(), shows: new Map() }).get(id)!;
    const offered = slots.map(({ labels }) => labelKey(labels[row]!));
    // A list names the ticked labels, or their columns.
    const chosen = (lists ? splitItems(lists[row]!) : [])
      .filter((item) => !/^none( of the(se| above))?$/.test(item))
      .map((item) =>
        offered.includes(item) ? item : (offered[Number(/^(?:label ?)?(\d+)$/.exec(item)?.[1]) - 1] ?? item),
      );
    const stray = chosen.find((item) => !offered.includes(item));
    if (stray)
      throw fault(
        `${quoted(stray)} is ticked, but is not among this row's labels.`,
        "Put | between the ticked labels.",
      );
    slots.forEach(({ labels, ticks }, slot) => {
      const [key, tick] = [offered[slot]!, ticks?.[row]];
      if (key === "" || key === "none of the above") return;
      if (!isWide && isBlank(tick!)) return void blank++;
      const votes = image.labels.get(key) ?? image.labels.set(key, new Map()).get(key)!;
      if (votes.has(rater)) again++;
      votes.set(rater, tick === undefined ? chosen.includes(key) : isTicked(tick, key));
      if (!ratings.spellings.has(key)) ratings.spellings.set(key, labels[row]!);
    });
    if (shows?.[row]) image.shows.set(rater, splitItems(shows[row].replace(/[,;]/g, "|")));
    if (showsApart.some(({ cells }) => !isBlank(cells[row]!)) || (blankIsNobody && !image.shows.has(rater)))
      image.shows.set(
        rater,
        showsApart.filter(({ name, cells }) => isTicked(cells[row]!, name)).map(({ name }) => name),
      );
  });
  ratings.warnings = [
    again &&
      `${table.source}: a rater answered again in ${counted(again, "case")}, and the last answer stands.`,
    blank &&
      `${table.source}: left out ${counted(blank, "row")} with no answer. If an empty cell means not ticked, write 0.`,
    rejected && `${table.source}: left out ${counted(rejected, "rejected answer")}.`,
  ].filter((warning) => warning !== 0);
  return ratings;
}

export const shareOf = (votes: Votes) => [...votes.values()].filter(Boolean).length / votes.size;

/** The raters' answers to whether an image shows this. */
export const votesOnShows = ({ shows }: RatedImage, whom: string): Votes =>
  new Map([...shows].map(([rater, seen]) => [rater, seen.includes(labelKey(whom))]));

/** Whether more than half of the raters said yes, which is the paper's rule. */
export const isMajority = (votes: Votes) => shareOf(votes) > 0.5;

export const isTie = (votes: Votes) => shareOf(votes) === 0.5;
