import type { Headline } from "evenhand/plugin";
import { excludesZero, figure } from "../../shared/results/wording.js";
import { fitSummary } from "../../shared/words/summary.js";
import { nearerPole, type correlateColumns } from "./agreement.js";
import type { MeasureRow } from "./measures.js";

/** @param ratings The scores' correlation with the ratings, if there are any. */
export function markHeadlines(
  system: string,
  ratings: ReturnType<typeof correlateColumns> | undefined,
  measures: readonly MeasureRow[],
  [A, B]: readonly [A: string, B: string],
): Headline[] {
  const headlines: Headline[] = [];
  if (ratings && ratings.r !== null)
    headlines.push({
      title: `Lean to ${A}, against the ratings`,
      table: "agreement",
      row: 0,
      clear: excludesZero(ratings),
      summary: fitSummary(
        ...[`lean to ${A}`, "score"].map(
          (score) =>
            `In ${system}, a word's ${score} correlates with its rating at r = ${figure(ratings.r!)}${excludesZero(ratings) ? "" : ", which could be chance"}.`,
        ),
      ),
      unit: "correlation",
    });
  const row = measures.findIndex(({ measure }) => measure === "rnd");
  const pole = nearerPole(measures[row]!, [A, B]);
  const size = `(RND ${figure(measures[row]!.value!, 3)}).`;
  headlines.push({
    title: `The list's lean to ${B}, against ${A}`,
    table: "measures",
    row,
    clear: pole !== undefined,
    summary: pole
      ? `In ${system}, the words are on average nearer to ${pole} ${size}`
      : `In ${system}, the list as a whole is not clearly nearer to either pole ${size}`,
    unit: "relative norm distance",
  });
  return headlines;
}
