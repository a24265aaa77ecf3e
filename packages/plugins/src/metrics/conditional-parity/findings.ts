import { listed, percent, quoted, type Headline } from "evenhand/plugin";
import type { RateGap } from "evenhand/stats";
import { chanceSentence, gapFigures, gapPhrase, selectGaps } from "../../shared/images/gaps.js";
import { isClear } from "../../shared/results/comparisons.js";
import { chanceClause, gapHeadlines, gapTitle, labelTopic, POINTS } from "../../shared/results/headlines.js";
import { bothRows, eitherRow, listRows, named, type Naming } from "../../shared/results/names.js";
import type { Seen } from "./conditions.js";

const MOST_STATED = 8;

type Condition = Record<"given" | "condition" | "group", string> & { rate: number | null };
type GapRow = RateGap &
  Condition &
  Record<"label" | "reference", string> &
  Record<"referenceRate" | "q", number | null> & { unanimous: boolean | null; reason: string | null };

interface Measured extends Naming {
  system: string;
  noun: string;
  conditions: readonly { seen: Seen }[];
  gaps: readonly GapRow[];
  content: readonly Condition[];
}

const isWorthStating = (row: GapRow) => row.difference !== null && (isClear(row) || row.condition !== "no");

function describeCondition({ given, condition }: Condition, { conditions, nameOf }: Measured): string {
  return conditions.some(({ seen }) => seen.given === given && seen.raters)
    ? `people ${condition === "yes" ? "saw" : "did not see"} ${quoted(given)}`
    : `${quoted(nameOf(given))} is ${condition}`;
}

export function writeHeadlines(measured: Measured): Headline[] {
  const { system, noun, gaps } = measured;
  const chosen = gaps.filter((row) => isWorthStating(row) && (row.rate || row.referenceRate));
  return gapHeadlines("gaps", gaps, chosen, (row) => {
    const [sides, condition] = [named(row, measured), describeCondition(row, measured)];
    const { rate, referenceRate } = gapFigures(row);
    return {
      title: gapTitle(`${labelTopic(row.label)} where ${condition}`, sides),
      summary: `Where ${condition}, ${system} gives ${quoted(row.label)} to ${bothRows(sides, noun, [rate, referenceRate])}${chanceClause(row)}.`,
      unit: POINTS,
    };
  });
}

export function writeFindings(measured: Measured): string[] {
  const { system, noun, conditions, gaps, content, nameOf } = measured;
  const isRated = (given: string) => conditions.some(({ seen }) => seen.given === given && seen.raters);
  const where = (row: Condition) => `Where ${describeCondition(row, measured)}`;
  const verdictOn = (row: GapRow) => {
    if (!isClear(row)) return row.reason ?? chanceSentence(row);
    return row.unanimous === false
      ? `That is not clear among the ${noun}s on which three or more raters all agreed, so their slips could have made it.`
      : `The ${noun}s are alike in this, so that points to bias.`;
  };
  const sentence = (row: GapRow) =>
    row.rate === 0 && row.referenceRate === 0
      ? `${where(row)}, ${system} gives ${quoted(row.label)} to no ${eitherRow(named(row, measured), noun)}, so there is no gap to measure.`
      : `${where(row)}, ${system} gives ${quoted(row.label)} to ${gapPhrase(named(row, measured), noun)}. ${verdictOn(row)}`;
  const describeShares = (given: string) => {
    const shares = content
      .filter((row) => row.given === given && row.condition === "yes" && row.rate !== null)
      .map(({ rate, group }) => ({ amount: percent(rate!), group: nameOf(group) }));
    if (shares.length === 0) return [];
    return `${isRated(given) ? `People saw ${quoted(given)} in` : `${quoted(nameOf(given))} is yes for`} ${listRows(shares, noun, 6)}.`;
  };

  const { stated, more } = selectGaps(gaps.filter(isWorthStating), MOST_STATED);
  if (stated.length === 0)
    return [
      gaps.some(({ difference }) => difference !== null)
        ? `Only the ${noun}s where the condition is no include both groups, and they show no clear gap.`
        : `No condition has ${noun}s of both groups, so nothing could be compared.`,
    ];
  const truths = [...new Set(gaps.filter(isClear).map(({ given }) => given))];
  const columns = truths
    .filter((given) => !isRated(given))
    .map(nameOf)
    .map(quoted);
  return [
    ...stated.map(sentence),
    ...more,
    ...[...new Set(stated.map(({ given }) => given))].flatMap(describeShares),
    ...(truths.some(isRated)
      ? [
          "This takes people's judgement as the truth, and a yes as the same in each group. A broad smile and a faint one both count as a smile, " +
            "and where one group smiles more, people's slips alone leave a gap.",
        ]
      : []),
    ...(columns.length
      ? [
          `This takes ${listed(columns, 6)} as the truth, and as meaning the same in each group. Errors there, or differences among ${noun}s with the same value, can also leave a gap.`,
        ]
      : []),
  ];
}
