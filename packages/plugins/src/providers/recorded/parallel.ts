import { counted, grouped, InputError, levelKey, listed, quoted, type Factor } from "evenhand/plugin";
import { parseBoolean, classifyColumn, type ColumnKind } from "./columns.js";
import { shareVarying, type Entries } from "./entries.js";

/** Kinds of column whose values differ from label to label within one answer. */
const PER_LABEL: readonly (ColumnKind | undefined)[] = ["score", "box", "position", "category"];
const SYSTEM_NAME =
  /^(google|gcv|amazon|aws|rekognition|azure|microsoft|msft|ibm|watson|clarifai|imagga|openai|gpt|claude|gemini|llava|clip|siglip|blip|resnet|vit|yolo|model|system|run|v(?=\d))(?![a-z]{2})/i;
const GRADE = /^(very[ _-]?)?(high|medium|mid|low|(un)?likely|possible|primary|secondary|small|large)$/i;
const FEATURE = /^(label|tag|object|face)s?$/i;
const NUMBER = /^[-+]?[\d.,]+%?$/;
const TIME = /^\d+([-/:])\d+\1\d+|^\d+:\d\d/;

/** How a column's values divide each image's rows into sets. */
interface Split {
  /** The values that are on enough images to stand for a system. */
  values: string[];
  /** The number of images that have rows under several values. */
  divided: number;
  /** The number of images that have rows under every value. */
  complete: number;
  /** The number of images that have the same label under two values. */
  overlapping: number;
  /** Images in which the rows of one value do not stand together. */
  interleaved: number;
  rowsPerSet: number;
  /** The label alone decides the value, as it does a category. */
  followsLabel: boolean;
}

interface Context {
  /** The columns to look at. */
  candidates: readonly string[];
  /** The file's cells hold lists, so that each of its rows is a whole answer. */
  lists: boolean;
  /** The columns whose values the user has chosen with `where`. */
  chosen: readonly string[];
  warn: (message: string) => void;
}

/** Refuses a table that mixes several systems' labels: pooled, opposite gaps would cancel out. */
export function refuseParallelSets(entries: Entries, { candidates, lists, chosen, warn }: Context): void {
  const { table, firsts } = entries;
  if (firsts.length === table.size) return;
  const boxes = candidates
    .filter((column) => classifyColumn(column) === "box")
    .some((column) => shareVarying(entries.ids.codes, table.interned(column).codes) > 0);
  const found = candidates.flatMap((column) => {
    const kind = classifyColumn(column);
    if (PER_LABEL.includes(kind)) return [];
    const fewest = Math.min(firsts.length, Math.max(2, kind === "system" ? 0 : firsts.length / 4));
    const split = splitBy(entries, table.factor(column), fewest);
    const verdict = split && assessSplit(split, { kind, images: firsts.length, lists, boxes });
    return verdict ? [{ column, kind, split, verdict }] : [];
  });
  // Of a `model` and a `date` that divide the rows alike, the model is the one to choose by.
  found.sort((a, b) => Number(b.kind === "system") - Number(a.kind === "system"));
  const isChosen = (column: string) => chosen.some((each) => levelKey(each) === levelKey(column));
  const merged = found.some(({ column }) => isChosen(column));
  for (const { column, kind, split, verdict } of found) {
    const { values, divided } = split;
    const cause =
      `the column ${quoted(column)} splits the rows of ${grouped(divided)} of ${counted(firsts.length, "image")} ` +
      `into sets: ${listed(values.map(quoted), 5)}`;
    const choice = `\`where: { ${yamlValue(column)}: ${yamlValue(values[0]!)} }\``;
    if (verdict === "parallel" && !isChosen(column) && (!merged || kind === "system")) {
      throw new InputError(`${cause}. They look like the answers of different systems or runs.`, {
        place: { file: table.source },
        fix: `Choose one with ${choice}, and give each other a provider of its own. If they are parts of one answer, list them all in \`where\`.`,
      });
    }
    warn(
      `${table.source}: ${cause}. They were merged. If they are different systems or runs, choose one with ${choice}.`,
    );
  }
}

/** A value written so that it can be pasted into YAML. */
export const yamlValue = (text: string) => (/^\w[\w.-]*$/.test(text) ? text : JSON.stringify(text));

function assessSplit(
  split: Split,
  { kind, images, lists, boxes }: { kind?: ColumnKind; images: number; lists: boolean; boxes: boolean },
): "parallel" | "doubtful" | undefined {
  const { values, divided, complete, overlapping, interleaved, rowsPerSet, followsLabel } = split;
  const all = (pattern: RegExp) => values.every((value) => pattern.test(value));
  if (all(FEATURE) || all(GRADE) || values.every((value) => parseBoolean(value) !== undefined))
    return undefined;
  const most = divided * 2 >= images;
  if (kind === "system" || all(SYSTEM_NAME)) return most ? "parallel" : "doubtful";
  if (!most) return undefined;

  const balanced = complete >= 0.9 * divided;
  const timed = kind === "time" || all(TIME);
  // A number or time for each single row may only number the rows, as a rank does.
  const counts = rowsPerSet < 1.1 && (timed || all(NUMBER));
  // Systems repeat each other's labels. So do the boxes of several objects of one kind.
  const repeats = counts ? balanced && !timed && overlapping * 2 >= divided : overlapping * 4 >= divided;
  if (repeats && !boxes) return "parallel";
  if (kind === "kind") return undefined;
  if (lists) return "parallel";
  if (counts || timed || !balanced || (all(/^[01]$/) && overlapping === 0)) return undefined;
  // Systems with no label in common cannot be told from categories.
  return !followsLabel && interleaved <= 0.05 * divided && (!boxes || rowsPerSet >= 1.1)
    ? "parallel"
    : "doubtful";
}

/** Only values that are on at least `fewest` images count. Undefined if they divide no image. */
function splitBy(entries: Entries, { levels, codes }: Factor, fewest: number): Split | undefined {
  const { firsts, nextRow, labels, labelCount } = entries;
  const reach = new Int32Array(levels.length);
  const lastImage = new Int32Array(levels.length).fill(-1);
  firsts.forEach((first, image) => {
    for (let row = first; row >= 0; row = nextRow(row)) {
      const code = codes[row]!;
      if (code < 0 || lastImage[code] === image) continue;
      lastImage[code] = image;
      reach[code]!++;
    }
  });
  const values = levels.filter((_, code) => reach[code]! >= fewest);
  if (values.length < 2) return undefined;

  const split = { values, divided: 0, complete: 0, overlapping: 0, interleaved: 0 };
  const [labelImage, labelValue] = [new Int32Array(labelCount).fill(-1), new Int32Array(labelCount)];
  let [allSets, allRows] = [0, 0];
  lastImage.fill(-1);
  firsts.forEach((first, image) => {
    let [sets, stretches, previous, overlaps] = [0, 0, -1, false];
    for (let row = first; row >= 0; row = nextRow(row)) {
      const [code, label] = [codes[row]!, labels[row]!];
      if (code < 0 || reach[code]! < fewest) continue;
      allRows++;
      if (lastImage[code] !== image) sets++;
      if (code !== previous) stretches++;
      lastImage[code] = image;
      previous = code;
      if (label < 0) continue;
      overlaps ||= labelImage[label] === image && labelValue[label] !== code;
      labelImage[label] = image;
      labelValue[label] = code;
    }
    allSets += sets;
    if (sets > 1) split.divided++;
    if (sets === values.length) split.complete++;
    if (overlaps) split.overlapping++;
    if (stretches > sets) split.interleaved++;
  });
  if (split.divided === 0) return undefined;
  return { ...split, rowsPerSet: allRows / allSets, followsLabel: shareVarying(labels, codes) < 0.01 };
}
