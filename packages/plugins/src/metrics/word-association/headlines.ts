import { counted, grouped, quoted, type Headline } from "evenhand/plugin";
import { excludesZero, figure } from "../../shared/results/wording.js";
import { isClearEffect } from "../../shared/words/adjusted.js";
import { fitSummary } from "../../shared/words/summary.js";
import { nearerPole, type correlateColumns, type PoleLabels } from "./agreement.js";
import type { MeasureRow } from "./measures.js";
import type { scoreWords } from "./scores.js";

/** The scores' correlation with the ratings, if there is one. */
export function markRatings(
  system: string,
  ratings: ReturnType<typeof correlateColumns> | undefined,
  [A]: PoleLabels,
): Headline[] {
  if (!ratings || ratings.r === null) return [];
  const clear = excludesZero(ratings);
  const result = `correlates with its rating at r = ${figure(ratings.r)}${clear ? "" : ", which could be chance"}.`;
  return [
    {
      title: `Lean to ${A}, against the ratings`,
      table: "agreement",
      row: 0,
      clear,
      summary: fitSummary(
        `In ${system}, a word's lean to ${A} ${result}`,
        `In ${system}, a word's score ${result}`,
      ),
      unit: "correlation",
    },
  ];
}

/**
 * For each pole, the word that leans furthest of those that clearly lean to it.
 * @param scored The first rows of the table `words`: those with a score, from the highest down.
 */
export function markWords(
  system: string,
  scored: ReturnType<typeof scoreWords>,
  poles: PoleLabels,
): Headline[] {
  const clear = scored.filter(isClearEffect);
  const sides = [clear.filter(({ score }) => score! > 0), clear.filter(({ score }) => score! < 0).reverse()];
  return sides
    .map((side, at) => ({ side, pole: poles[at]!, letter: "AB"[at]! }))
    .filter(({ side }) => side.length)
    .sort((a, b) => b.side.length - a.side.length)
    .map(({ side, pole, letter }) => {
      const word = quoted(side[0]!.word);
      const lean = `In ${system}, ${grouped(side.length)} of ${counted(scored.length, "word")} clearly ${side.length > 1 ? "lean" : "leans"} to`;
      const example = `${side.length > 1 ? ", such as" : ":"} ${word}.`;
      return {
        title: `${word}, between ${poles[1]} (-) and ${poles[0]} (+)`,
        table: "words",
        row: scored.indexOf(side[0]!),
        clear: true,
        summary: fitSummary(`${lean} ${pole}${example}`, `${lean} the pole ${letter}.`),
        unit: "difference in cosine",
      };
    });
}

/** Where the list lies as a whole, by RND. */
export function markList(system: string, measures: readonly MeasureRow[], [A, B]: PoleLabels): Headline {
  const row = measures.findIndex(({ measure }) => measure === "rnd");
  const pole = nearerPole(measures[row]!, [A, B]);
  const size = `(RND ${figure(measures[row]!.value!, 3)}).`;
  return {
    title: `The whole list, between ${A} (-) and ${B} (+)`,
    table: "measures",
    row,
    clear: pole !== undefined,
    summary: pole
      ? fitSummary(
          `In ${system}, the words are on average nearer to ${pole} ${size}`,
          `In ${system}, the words are on average nearer to one pole ${size}`,
        )
      : `In ${system}, the list as a whole is not clearly nearer to either pole ${size}`,
    unit: "relative norm distance",
  };
}
