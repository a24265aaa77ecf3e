import { counted, listed, quoted, type Headline } from "evenhand/plugin";
import { atMostPhrase, chanceSentence, gapFigures, isTight, largestGap } from "../../shared/images/gaps.js";
import { isClear } from "../../shared/results/comparisons.js";
import { capitalised, excludesZero, figure } from "../../shared/results/wording.js";
import { gapHeadlines, gapTitle, POINTS } from "../../shared/results/headlines.js";
import { named, rowsOf, type Naming } from "../../shared/results/names.js";
import type { Rows } from "./rows.js";
import type { GapRow, Measure, RateRow } from "./tables.js";

interface Subject extends Naming {
  noun: string;
  truth: string;
  positive: string | null;
}

/** The errors come first, since they are what harms people. */
const ORDER: Measure[] = ["false-positive", "false-negative", "selection", "precision", "accuracy", "auc"];
const FOUR_FIFTHS = 0.8;

/** What each measure's gaps are in, after "a gap in". */
const TOPICS: Record<Measure, string> = {
  "false-positive": "being wrongly flagged",
  "false-negative": "being missed",
  selection: "being flagged",
  precision: "how often a flag is right",
  accuracy: "accuracy",
  auc: "how well the score ranks (AUC)",
};

/** A clear gap in words, and the rows that its rates are shares of. */
function describe({ measure, group, reference, difference }: GapRow, { noun, truth, positive }: Subject) {
  const more = difference! > 0 ? "more" : "less";
  const [own, other] = [rowsOf(group, noun), rowsOf(reference, noun)];
  const whose = `of those whose ${truth} is`;
  const wording: Record<Measure, [claim: string, among: string]> = {
    "false-positive": [
      `${own} are wrongly flagged ${more} often than ${other}`,
      `${whose} not ${quoted(positive ?? "")}, `,
    ],
    "false-negative": [
      `${own} are missed ${more} often than ${other}`,
      `${whose} ${quoted(positive ?? "")}, `,
    ],
    selection: [`${own} are flagged ${more} often than ${other}, rightly or wrongly`, ""],
    precision: [`A flag is right ${more} often for ${own} than for ${other}`, ""],
    accuracy: [`The prediction is right ${more} often for ${own} than for ${other}`, ""],
    auc: [
      `The score ranks ${own} ${difference! > 0 ? "better" : "worse"} than ${other}`,
      "the chance that a truly positive one outscores a negative one (AUC) is ",
    ],
  };
  return wording[measure];
}

function figuresOf(row: GapRow): string {
  const { rate, referenceRate, gap } = gapFigures(row);
  return `${rate} against ${referenceRate}${row.low === null ? "" : `, ${gap}`}`;
}

/** A claim at the start of a sentence. A group's own name keeps its case. */
const openWith = (claim: string, { group }: GapRow) => (claim.startsWith(group) ? claim : capitalised(claim));

const largestFirst = (rows: readonly GapRow[]) =>
  rows.toSorted((a, b) => Math.abs(b.difference!) - Math.abs(a.difference!));

function clearFinding(clear: readonly GapRow[], subject: Subject): string {
  const [first, ...rest] = largestFirst(clear) as [GapRow, ...GapRow[]];
  const [claim, among] = describe(first, subject);
  const others = rest.map((row) => `${row.group} (${gapFigures(row).rate})`);
  const also = rest.length ? ` There is also a clear gap for ${listed(others, 4)}.` : "";
  const disagrees = excludesZero(first)
    ? ""
    : " The test finds it clear, though the interval just reaches zero.";
  return `${openWith(claim, first)}: ${among}${figuresOf(first)}.${disagrees}${also}`;
}

/** For a measure with no clear gap. `gaps` are all of its rows. */
function unclearFinding(measure: Measure, gaps: readonly GapRow[]): string {
  const topic = TOPICS[measure];
  const tested = gaps.filter(({ low }) => low !== null);
  if (tested.length === 0) return `The groups could not be compared in ${topic}. ${gaps[0]!.reason}`;
  const untested = gaps.filter(({ low }) => low === null).map(({ group }) => group);
  const leftOut = untested.length ? ` ${listed(untested, 4)} could not be compared.` : "";
  if (tested.length > 1 && tested.every(isTight)) {
    const bound = atMostPhrase(Math.max(...tested.map(largestGap)));
    return `In ${topic}, any real gap between ${tested[0]!.reference} and each of ${counted(tested.length, "other group")} is ${bound}.${leftOut}`;
  }
  const row = tested.reduce((a, b) => (largestGap(b) > largestGap(a) ? b : a));
  const sides = `${row.group} and ${row.reference}`;
  const opening =
    tested.length > 1
      ? `No group has a clear gap in ${topic}. The largest gap that the data allow is between ${sides}, at`
      : `In ${topic}, ${sides} are at`;
  return `${opening} ${figuresOf(row)}. ${chanceSentence(row)}${leftOut}`;
}

/** Names only the groups that can be told apart from the one flagged most. */
function fourFifthsFinding(rates: readonly RateRow[], noun: string): string[] {
  const selection = rates.filter(({ measure, low }) => measure === "selection" && low !== null);
  const highest = selection.find(({ ratioToHighest }) => ratioToHighest === 1);
  const below = selection
    .filter((row) => highest && row.ratioToHighest! < FOUR_FIFTHS && row.high! < highest.low!)
    .sort((a, b) => a.rate! - b.rate!)
    .map(
      ({ group, ratioToHighest }) => `${group} (${figure(ratioToHighest!, ratioToHighest! < 0.795 ? 2 : 3)})`,
    );
  return below.length
    ? [
        `Against ${rowsOf(highest!.group, noun)}, which are flagged most, the observed ratio is under four fifths for ${listed(below, 4)}.`,
      ]
    : [];
}

export function writeFindings(rows: Rows, subject: Subject): string[] {
  const rates = rows.rates.map((row) => ({ ...row, group: subject.nameOf(row.group) }));
  const gaps = rows.gaps.map((row) => named(row, subject));
  const measures = ORDER.map((measure) => {
    const own = gaps.filter((row) => row.measure === measure);
    return { measure, own, clear: own.filter(isClear) };
  }).filter(({ own }) => own.length);
  const isSelectionClear = measures.some(({ measure, clear }) => measure === "selection" && clear.length);
  return [
    ...measures.flatMap(({ clear }) => (clear.length ? clearFinding(clear, subject) : [])),
    ...(isSelectionClear ? fourFifthsFinding(rates, subject.noun) : []),
    ...measures.flatMap(({ measure, own, clear }) => (clear.length ? [] : unclearFinding(measure, own))),
  ];
}

/** Each measure's largest clear gap, or else its largest gap. */
export function writeHeadlines({ gaps }: Rows, subject: Subject): Headline[] {
  const chosen = ORDER.flatMap((measure) => {
    const own = largestFirst(gaps.filter((row) => row.measure === measure && row.q !== null));
    return own.find(isClear) ?? own.slice(0, 1);
  });
  return gapHeadlines("gaps", gaps, chosen, (raw) => {
    const row = named(raw, subject);
    const { rate, referenceRate } = gapFigures(row);
    const claim = isClear(row)
      ? openWith(describe(row, subject)[0], row)
      : `The gap in ${TOPICS[row.measure]} between ${row.group} and ${row.reference} could be chance`;
    return {
      title: gapTitle(TOPICS[row.measure], row),
      summary: `${claim}: ${rate} against ${referenceRate}.`,
      unit: POINTS,
    };
  });
}
