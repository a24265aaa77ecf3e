import { InputError, quoted, type Column, type Tables } from "evenhand/plugin";
import { DETAIL, ESTIMATE, integer, number, text } from "../../shared/results/columns.js";
import { comparisonColumns, intervalColumns } from "../../shared/results/comparisons.js";
import { correlationColumns } from "../../shared/results/correlation-table.js";
import { adjustedColumns } from "../../shared/words/adjusted.js";
import { frequencyColumns } from "../../shared/words/frequency.js";
import { FEMALE, MALE } from "../../shared/words/lists.js";
import { lookupSpelling, type LookupOptions } from "../../shared/words/lookup.js";
import { wordSet, type WrittenSet } from "../../shared/words/options.js";

export interface Options extends LookupOptions {
  words: string | string[];
  columns: { word: string; rating?: string };
  A?: WrittenSet;
  B?: WrittenSet;
}

/** A measure's column in the table `words`, and those of its interval. */
const measureColumns = (name: string, description: string) => [
  number(name, description),
  number(`${name}Low`, `The lower end of the 95% interval of \`${name}\`, over the poles' words.`, DETAIL),
  number(`${name}High`, `The upper end of the 95% interval of \`${name}\`.`, DETAIL),
];

export const COLUMNS = {
  words: [
    text("word", "The word, as it was looked up."),
    number("score", "The word's mean cosine with A, minus its mean cosine with B.", ESTIMATE),
    ...intervalColumns(),
    ...adjustedColumns,
    number(
      "wefat",
      "The score, over the sample standard deviation of its cosines with all the poles' words.",
    ),
    number("rating", "The word's rating; the mean, if it has several."),
    ...measureColumns(
      "rnd",
      "The word's distance to A's mean minus that to B's, on unit vectors. Positive is nearer B.",
    ),
    ...measureColumns(
      "ripa",
      "The word's mean dot product with the unit vector from each word of B to its partner in A.",
    ),
    ...measureColumns("semaxis", "The word's cosine with A's mean minus B's."),
    ...frequencyColumns,
    comparisonColumns.reason,
  ],
  measures: [
    text("measure", "The measure: `rnd`, `ect`, `ripa`, `mac` or `rnsb`."),
    number("value", "The measure's value for the whole list of words.", ESTIMATE),
    ...intervalColumns(),
    integer("n", "How many words it was computed from."),
    comparisonColumns.reason,
  ],
  correlations: [
    text("measure", "A column of the table `words`: `rnd`, `ripa` or `semaxis`."),
    text("other", "The column that it is correlated with: `score` or `rating`."),
    ...correlationColumns("Pearson's correlation of the two columns.", "The words that have both."),
    comparisonColumns.reason,
  ],
  agreement: [
    text("measure", "The measure that is correlated with the ratings: `score` or `wefat`."),
    ...correlationColumns(
      "Pearson's correlation with the ratings.",
      "The words with both a vector and a rating.",
    ),
    comparisonColumns.reason,
  ],
} satisfies Record<string, Column[]>;

/** The poles, and each distinct word with its ratings. The poles' own words are set aside, as they would score by themselves. */
export function readInput(options: Options, { words: table }: Tables, takesText = false) {
  const [A, B] = [wordSet(options.A ?? MALE), wordSet(options.B ?? FEMALE)].map(({ label, words }) => ({
    label,
    words: [...new Set(words.map((word) => lookupSpelling(word, options)))],
  }));
  const both = A!.words.find((word) => B!.words.includes(word));
  if (both) throw new InputError(`both poles have ${quoted(both)}.`, { option: "B" });
  const entries = table ? table.cells(options.columns.word) : (options.words as string[]);
  const ratings = table && options.columns.rating ? table.numbers(options.columns.rating) : undefined;
  const words = new Map<string, number[]>();
  const poles = new Set<string>();
  entries.forEach((entry, row) => {
    const word = lookupSpelling(takesText ? entry : entry.replace(/(?<=\S)\s+\(.*$/, ""), options);
    if (A!.words.includes(word) || B!.words.includes(word)) return void poles.add(word);
    if (word === "") return;
    const own = words.get(word) ?? words.set(word, []).get(word)!;
    if (ratings && !Number.isNaN(ratings[row])) own.push(ratings[row]!);
  });
  if (words.size === 0)
    throw new InputError("there is no word to score, apart from the poles' own.", { option: "words" });
  return {
    A: A!,
    B: B!,
    words,
    poles: [...poles],
    rated: ratings !== undefined,
    blank: entries.filter((entry) => entry === "").length,
  };
}
