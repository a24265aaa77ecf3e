import { listed, percent, quoted } from "evenhand/plugin";
import type { RateGap } from "evenhand/stats";
import { chanceSentence, gapPhrase, selectGaps } from "../../shared/images/gaps.js";
import { isClear } from "../../shared/results/comparisons.js";
import type { Seen } from "./conditions.js";

const MOST_STATED = 8;

type Condition = Record<"given" | "condition" | "group", string> & { rate: number | null };
type GapRow = RateGap &
  Condition &
  Record<"label" | "reference", string> &
  Record<"referenceRate" | "q", number | null> & { unanimous: boolean | null; reason: string | null };

interface Measured {
  system: string;
  noun: string;
  conditions: readonly { seen: Seen }[];
  gaps: readonly GapRow[];
  content: readonly Condition[];
}

export function writeFindings({ system, noun, conditions, gaps, content }: Measured): string[] {
  const isRated = (given: string) => conditions.some(({ seen }) => seen.given === given && seen.raters);
  const where = ({ given, condition }: Condition) =>
    isRated(given)
      ? `Where people ${condition === "yes" ? "saw" : "did not see"} ${quoted(given)}`
      : `Where ${quoted(given)} is ${condition}`;
  const verdictOn = (row: GapRow) => {
    if (!isClear(row)) return row.reason ?? chanceSentence(row);
    return row.unanimous === false
      ? `That is not clear among the ${noun}s on which three or more raters all agreed, so their slips could have made it.`
      : `The ${noun}s are alike in this, so that points to bias.`;
  };
  const sentence = (row: GapRow) =>
    row.rate === 0 && row.referenceRate === 0
      ? `${where(row)}, ${system} gives ${quoted(row.label)} to no ${row.group} or ${row.reference} ${noun}, so there is no gap to measure.`
      : `${where(row)}, ${system} gives ${quoted(row.label)} to ${gapPhrase(row, `${noun}s`)}. ${verdictOn(row)}`;
  const describeShares = (given: string) => {
    const shares = content
      .filter((row) => row.given === given && row.condition === "yes" && row.rate !== null)
      .map(({ rate, group }) => `${percent(rate!)} of ${group}`);
    if (shares.length === 0) return [];
    return `${isRated(given) ? `People saw ${quoted(given)} in` : `${quoted(given)} is yes for`} ${listed(shares, 6)} ${noun}s.`;
  };

  const { stated, more } = selectGaps(
    gaps.filter((row) => row.difference !== null && (isClear(row) || row.condition !== "no")),
    MOST_STATED,
  );
  if (stated.length === 0)
    return [
      gaps.some(({ difference }) => difference !== null)
        ? `Only the ${noun}s where the condition is no include both groups, and they show no clear gap.`
        : `No condition has ${noun}s of both groups, so nothing could be compared.`,
    ];
  const truths = [...new Set(gaps.filter(isClear).map(({ given }) => given))];
  const columns = truths.filter((given) => !isRated(given)).map(quoted);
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
