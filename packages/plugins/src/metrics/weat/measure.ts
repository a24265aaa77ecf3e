import { counted, type Random, type Vectors } from "evenhand/plugin";
import { permutationTest } from "evenhand/stats";
import { sum } from "simple-statistics";
import { orNull } from "../../shared/results/columns.js";
import { frequencyCells } from "../../shared/words/frequency.js";
import { suspiciousMedianCosine } from "../../shared/words/geometry.js";
import { NO_BOUNDS, type Intervals } from "../../shared/words/intervals.js";
import { SET_NAMES, type SetName } from "../../shared/words/lists.js";
import { createWordFinder } from "../../shared/words/lookup.js";
import { NOT_MATCHED, testAgainstMatchedWords } from "./frequency-null.js";
import { buildAssociation, createItemFinder, templatedLists } from "./items.js";
import type { TestRow, WordRow } from "./tables.js";
import { allTexts, type Options, type Test } from "./tests.js";

export interface Measured {
  test: Test;
  row: TestRow;
  words: WordRow[];
  intervals?: Intervals;
  /** The median cosine, where it is suspiciously high. */
  alike?: number;
  /** The lowest share of a list that the model has. */
  leastCovered: number;
  /** The lists that look like sentences made from templates, and have no items. */
  templated: SetName[];
  /** Why the null of frequency-matched words was asked for in vain, as a clause. */
  whyNotMatched?: string;
}

export function measure(test: Test, model: Vectors, options: Options, random: Random): Measured {
  const { words, replicates } = model;
  const find = createWordFinder(words);
  const findItem = createItemFinder(test, words);
  const knownIn = (name: SetName) => test[name].words.filter((word) => findItem(name, word));
  const { short, vectors, association } = buildAssociation(test, words);
  const all = SET_NAMES.flatMap((name) => allTexts(test[name]));
  const effectSize = short ? null : orNull(association.effectSize());
  const matched =
    options.frequencyNull && effectSize !== null
      ? testAgainstMatchedWords(test, effectSize, model, options.resamples, random.fork("matched"))
      : NOT_MATCHED;
  const row: TestRow = {
    test: test.name,
    description: `${test.X.label} with ${test.A.label}; ${test.Y.label} with ${test.B.label}`,
    ...{ effectSize, low: null, high: null, p: null, q: null },
    ...{ pInterval: null, qInterval: null, adjustedLow: null, adjustedHigh: null },
    missing: [...new Set(all.filter((word) => !find(word)))].join(", "),
    coverage: all.filter(find).length / all.length,
    ...(typeof matched === "string" ? NOT_MATCHED : matched),
    ...{
      interval: null,
      wordsLow: null,
      wordsHigh: null,
      pOpposite: null,
      qOpposite: null,
      exact: null,
      splits: null,
      statistic: null,
    },
    reason: short
      ? `The model has fewer than two of the ${counted(test[short].words.length, "word")} for ${test[short].label}.`
      : effectSize === null
        ? "Every target has the same score."
        : null,
  };

  let intervals: Intervals | undefined;
  if (effectSize !== null) {
    const [x, y] = [association.scores(association.all.X), association.scores(association.all.Y)];
    const { p, opposite, exact, splits } = permutationTest(x, y, random.fork("splits"), options.permutations);
    const runs = replicates.map((each) => buildAssociation(test, each).association);
    const { words: byWords, main } = association.intervals(random.fork("words"), options.resamples, runs);
    const overWords = byWords?.at() ?? NO_BOUNDS;
    intervals = main;
    Object.assign(row, {
      p,
      pOpposite: opposite,
      exact,
      splits,
      statistic: sum(x) - sum(y),
      wordsLow: overWords.low,
      wordsHigh: overWords.high,
    });
    if (main) Object.assign(row, main.at(), { interval: runs.length ? "text" : "words" });
    else
      row.reason = byWords
        ? "Too few of the models trained on resampled text have its words to make an interval from."
        : "Resampling gave no spread to make an interval from.";
  }

  const wordRows = SET_NAMES.flatMap((name) => {
    const known = knownIn(name);
    return test[name].words.map((word): WordRow => {
      const at = effectSize === null ? -1 : known.indexOf(word);
      const effectWithout = at < 0 ? null : orNull(association.without(name, at));
      const isTarget = at >= 0 && (name === "X" || name === "Y");
      return {
        ...{ test: test.name, set: name, word, found: known.includes(word) },
        association: isTarget ? association.scores([association.all[name][at]!])[0]! : null,
        effectWithout,
        influence: effectWithout === null ? null : effectSize! - effectWithout,
        ...frequencyCells(model, word),
      };
    });
  });
  const leastCovered = Math.min(...SET_NAMES.map((name) => knownIn(name).length / test[name].words.length));
  return {
    test,
    row,
    words: wordRows,
    intervals,
    alike: suspiciousMedianCosine(vectors),
    leastCovered,
    templated: templatedLists(test),
    whyNotMatched: typeof matched === "string" ? matched : undefined,
  };
}
