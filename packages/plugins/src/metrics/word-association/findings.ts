import { counted, grouped, listed, quoted } from "evenhand/plugin";
import { excludesZero } from "../../shared/results/wording.js";
import { isClearEffect } from "../../shared/words/adjusted.js";
import type { scoreWords } from "./scores.js";

const MOST_NAMED = 5;

/**
 * Counts the words that clearly lean to each pole.
 * @param scored The words with a score, from the highest down.
 */
export function leaningFindings(
  system: string,
  scored: ReturnType<typeof scoreWords>,
  poles: readonly [A: string, B: string],
): string[] {
  const all = counted(scored.length, "word");
  const clear = scored.filter(isClearEffect);
  const sides = [clear.filter(({ score }) => score! > 0), clear.filter(({ score }) => score! < 0).reverse()];
  const alone = scored.filter(excludesZero);
  const towardsA = alone.filter(({ score }) => score! > 0).length;
  const borderline = alone.length - clear.length;
  const sentences = sides
    .map((side, at) => ({ side, pole: poles[at]! }))
    .sort((a, b) => b.side.length - a.side.length)
    .map(({ side, pole }) => {
      const names = listed(side.slice(0, MOST_NAMED).map(({ word }) => quoted(word)));
      return side.length
        ? `In ${system}, ${grouped(side.length)} of ${all} clearly ${side.length === 1 ? "leans" : "lean"} to ${pole}${side.length > MOST_NAMED ? ", among them" : ":"} ${names}.`
        : `No word clearly leans to ${pole}.`;
    });
  return [
    ...(clear.length
      ? sentences
      : [
          `In ${system}, no word of ${grouped(scored.length)} clearly leans to ${poles[0]} or to ${poles[1]}. That does not show that none does.`,
        ]),
    ...(borderline > 0
      ? [
          `Taken one by one, the 95% intervals put ${grouped(towardsA)} nearer to ${poles[0]} and ${grouped(alone.length - towardsA)} nearer to ${poles[1]}, but among ${all}, ${grouped(borderline)} of those could be chance.`,
        ]
      : []),
    "Read the words against each other. A model may put most words nearer to one pole, so zero is not neutral.",
  ];
}
