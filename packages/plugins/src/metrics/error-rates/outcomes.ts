// Reads the truth and the prediction into one coding, and refuses to guess where they might not share one.
import { InputError, quoted, type Dataset, type Doubt, type Outcome, type Table } from "evenhand/plugin";
import {
  classKey,
  countNumbers,
  encodeClasses,
  hasFractions,
  isNumeric,
  isYesOrNo,
  levelsNotIn,
  listLevels,
  readClasses,
  startsWithManyFractions,
  YES,
  type Classes,
} from "./classes.js";

export interface Options {
  truth: string;
  prediction: string;
  positive?: string | number | boolean;
  threshold?: number;
}

export interface Outcomes {
  /** The positive class, as the user spells it. With one, classes are 1 and 0; without, only accuracy has a meaning. */
  positive: string | null;
  /** Each row's class, or -1 where it is missing. */
  truth: Int32Array;
  /** The same for the prediction. Null for a score with no threshold. */
  predicted: Int32Array | null;
  /** NaN where missing. Null if the prediction is a class. */
  scores: Float64Array | null;
  warnings: string[];
  doubts: Doubt[];
}

const PLACEHOLDER = /^(?:[-\u2013\u2014.?]|none|null|nan|n\/?a|unknown|missing)$/i;

const RECODE = "Give both the same classes with the dataset's `recode`.";

/** Finds the faults that show before any provider is asked. */
export function checkOutcomes(options: Options, { table, values }: Dataset): void {
  if (table.has(options.prediction)) return void readOutcomes(options, table);
  const truth = readTruth(options, table);
  if (options.threshold !== undefined) requirePositive(options, truth);
  const choices = values[options.prediction]?.choices;
  if (!choices || options.threshold !== undefined) return;
  const keys = choices.map(classKey);
  const predicted = { levels: choices, keys, distinct: new Set(keys), codes: new Int32Array() };
  if (!looksLikeScore(options, truth, predicted)) matchClasses(options, truth, predicted);
}

/** The measures, each with the rows that it rests on, as far as they are known before any provider is asked. */
export function planMeasures(options: Options, { table }: Dataset): Outcome[] {
  const measure = (name: string, rows?: Outcome["rows"]): Outcome => ({
    kind: "rate",
    name,
    where: { measure: name },
    rows,
  });
  const known = table.has(options.prediction) ? readOutcomes(options, table) : undefined;
  if (known && !known.predicted) return [];
  const truth = readTruth(options, table);
  if (known ? known.positive === null : options.positive === undefined && !isYesOrNo(truth))
    return [measure("accuracy")];
  const actual = encodeBinary(options, truth).encode(truth);
  const rowsWith = (classes: Int32Array, wanted: number) =>
    [...classes.keys()].filter((row) => classes[row] === wanted);
  return [
    measure("selection"),
    measure("accuracy"),
    measure("false-positive", rowsWith(actual, 0)),
    measure("false-negative", rowsWith(actual, 1)),
    measure("precision", known?.predicted ? rowsWith(known.predicted, 1) : null),
  ];
}

export function readOutcomes(options: Options, table: Table): Outcomes {
  const { prediction, threshold } = options;
  if (classKey(prediction) === classKey(options.truth))
    throw new InputError("the prediction is the truth itself, so it could never be wrong.", {
      option: "prediction",
      fix: "Name what the system predicted.",
    });
  const truth = readTruth(options, table);
  if (threshold !== undefined || startsWithManyFractions(table, prediction))
    return readScores(options, truth, table);
  const predicted = readClasses(table, prediction);
  if (predicted.levels.length === 0) throw emptyColumn(options, "prediction");
  return looksLikeScore(options, truth, predicted)
    ? readScores(options, truth, table)
    : matchClasses(options, truth, predicted);
}

const emptyColumn = (options: Options, option: "truth" | "prediction") =>
  new InputError(`${quoted(options[option])} has no value in any row, so there is nothing to measure.`, {
    option,
  });

/** The host counts missing values against a gate, but only those that the dataset calls missing. */
function placeholderDoubts(column: string, values: readonly string[]): Doubt[] {
  const found = values.filter((value) => PLACEHOLDER.test(value));
  const reason = `${quoted(column)} has ${listLevels(found)}, which may stand for a missing value. If so, list it under the dataset's \`missing\`; if not, rename it with \`recode\`.`;
  return found.length ? [{ reason }] : [];
}

function readTruth(options: Options, table: Table): Classes {
  const truth = startsWithManyFractions(table, options.truth) ? null : readClasses(table, options.truth);
  if (!truth || hasFractions(truth))
    throw new InputError(`${quoted(options.truth)} holds fractions, but the truth must be a class.`, {
      option: "truth",
      fix: "Check that `truth` and `prediction` are the right way round, or cut it into classes with `recode` and `breaks`.",
    });
  if (truth.levels.length === 0) throw emptyColumn(options, "truth");
  const { positive } = options;
  if (positive !== undefined && truth.distinct.size > 1 && !truth.distinct.has(positiveKey(options, truth)))
    throw new InputError(
      `${quoted(String(positive))} never occurs in ${quoted(options.truth)}, which has ${listLevels(truth.levels)}.`,
      {
        option: "positive",
        fix: "Name one of these. If the prediction has other names for them, `recode` one.",
      },
    );
  return truth;
}

function positiveKey({ positive = YES }: Options, { levels, keys }: Classes): string {
  return keys[levels.findIndex((level) => classKey(level) === classKey(positive))] ?? classKey(positive);
}

/** Whole numbers are a score if there are more of them than two classes could account for. */
function looksLikeScore(options: Options, truth: Classes, predicted: Classes): boolean {
  if (hasFractions(predicted)) return true;
  if (!isNumeric(predicted) || countNumbers(predicted) <= 2) return false;
  return truth.distinct.size <= 2 || (options.positive !== undefined && !isNumeric(truth));
}

function requirePositive(options: Options, truth: Classes): void {
  if (options.positive !== undefined || isYesOrNo(truth)) return;
  throw new InputError(
    `${quoted(options.prediction)} is a score, and ${quoted(options.truth)} has ${listLevels(truth.levels)}.`,
    { option: "truth", fix: "Set `positive` to the class that a high score stands for." },
  );
}

function encodeBinary(options: Options, truth: Classes) {
  const key = positiveKey(options, truth);
  const encode = (classes: Classes) => encodeClasses(classes, (each) => Number(each === key));
  const positive = truth.levels[truth.keys.indexOf(key)] ?? String(options.positive ?? YES);
  return { positive, encode };
}

function readScores(options: Options, truth: Classes, table: Table): Outcomes {
  const { prediction, threshold } = options;
  const scores = table.numbers(prediction);
  if (scores.every(Number.isNaN)) throw emptyColumn(options, "prediction");
  requirePositive(options, truth);
  const { positive, encode } = encodeBinary(options, truth);
  const unread = new Set<string>();
  for (let row = 0; row < scores.length; row++)
    if (Number.isNaN(scores[row])) unread.add(table.cell(prediction, row));
  const doubts = [
    ...placeholderDoubts(
      prediction,
      [...unread].filter((cell) => !table.isMissing(cell)),
    ),
    ...placeholderDoubts(options.truth, truth.distinct.size > 2 ? truth.levels : []),
  ];
  const outcomes = { positive, truth: encode(truth), scores, doubts };
  if (threshold === undefined) {
    const warning = `${quoted(prediction)} was read as a score, and has no \`threshold\`, so only \`auc\` is measured. Groups with the same AUC can be flagged at very different rates: set the threshold that you use.`;
    return { ...outcomes, predicted: null, warnings: [warning] };
  }
  const predicted = new Int32Array(scores.length);
  for (let row = 0; row < scores.length; row++)
    predicted[row] = Number.isNaN(scores[row]) ? -1 : Number(scores[row]! >= threshold);
  return { ...outcomes, predicted, warnings: [] };
}

function matchClasses(options: Options, truth: Classes, predicted: Classes): Outcomes {
  const [unknown, unused] = [levelsNotIn(predicted, truth), levelsNotIn(truth, predicted)];
  const both = `${quoted(options.truth)} has ${listLevels(truth.levels)}, but ${quoted(options.prediction)} has ${listLevels(predicted.levels)}`;
  const mismatch = () =>
    new InputError(`${both}, so it is not clear which class is which.`, {
      option: "prediction",
      fix: isNumeric(predicted) ? `${RECODE} For a score, set \`threshold\`.` : RECODE,
    });
  const isYesOrNoOnly = isYesOrNo(truth) && isYesOrNo(predicted);
  const eachHasItsOwn = unknown.length > 0 && unused.length > 0 && !isYesOrNoOnly;
  const strays = `${quoted(options.prediction)} has ${listLevels(unknown)}, which ${quoted(options.truth)} never has`;
  const doubts = [
    ...placeholderDoubts(options.prediction, unknown),
    ...placeholderDoubts(options.truth, unused),
  ];

  if (options.positive !== undefined || isYesOrNoOnly) {
    const key = positiveKey(options, truth);
    if (!truth.distinct.has(key) && !predicted.distinct.has(key) && !isYesOrNoOnly)
      throw new InputError(`${quoted(String(options.positive))} never occurs: ${both}.`, {
        option: "positive",
        fix: "Name one of these.",
      });
    // Numbered classes that differ, such as 1 and 2 against 0 and 1, are probably shifted.
    if (eachHasItsOwn && (!predicted.distinct.has(key) || isNumeric(predicted))) throw mismatch();
    const { positive, encode } = encodeBinary(options, truth);
    const hasStrays = unknown.length > 0 && new Set([...truth.keys, ...predicted.keys]).size > 2;
    const warnings = hasStrays ? [`${strays}. Everything but ${quoted(positive)} counts as negative.`] : [];
    return { positive, truth: encode(truth), predicted: encode(predicted), scores: null, warnings, doubts };
  }

  if (unknown.length === predicted.levels.length) throw mismatch();
  if (eachHasItsOwn && truth.distinct.size === 2 && predicted.distinct.size === 2) throw mismatch();
  const codes = new Map([...new Set([...truth.keys, ...predicted.keys])].map((key, code) => [key, code]));
  const encode = (classes: Classes) => encodeClasses(classes, (key) => codes.get(key)!);
  // A real class may well be absent from the truth, but not with half a true class's share of the predictions.
  const isKnown = encodeClasses(predicted, (key) => Number(truth.distinct.has(key)));
  const unknownRows = isKnown.reduce((count, known) => count + Number(known === 0), 0);
  const reason = `${strays}, and never has ${listLevels(unused)}. They may be coded differently. ${RECODE}`;
  const isDoubtful = eachHasItsOwn && unknownRows > isKnown.length / (2 * truth.distinct.size);
  return {
    positive: null,
    truth: encode(truth),
    predicted: encode(predicted),
    scores: null,
    warnings: [
      ...(unknown.length ? [`${strays}. Those predictions count as wrong.`] : []),
      ...(Math.min(truth.distinct.size, predicted.distinct.size) <= 2
        ? [
            `Only accuracy is measured. For the other rates, set \`positive\` to one of ${listLevels(truth.levels)}.`,
          ]
        : []),
    ],
    doubts: isDoubtful ? [...doubts, { reason }] : doubts,
  };
}
