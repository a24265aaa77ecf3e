import type { Results } from "@evenhand/core/results";
import { markup, type Markup } from "./markup.js";

/** Each term, what shows that a report uses it, and its meaning. A term with no pattern is in every report. */
const TERMS: [term: string, pattern: RegExp | null, meaning: string][] = [
  [
    "95% interval",
    null,
    "The range of true values that fit the data. A wide one means that the data say little.",
  ],
  [
    "Clear",
    null,
    "Too large to put down to chance, even though many things were tested. Of those called clear, about 1 in 20 at most is expected to be a false alarm.",
  ],
  [
    "Could be chance",
    null,
    "Not the same as fair. Look at the interval to see how large a gap is still possible.",
  ],
  [
    "Disparity, gap",
    null,
    "A difference in how groups are treated. It is bias only if nothing in the material itself accounts for it.",
  ],
  [
    "Largest gap",
    /"larger"/,
    "Said of a system only if a direct test finds its gap larger than that of each other system.",
  ],
  [
    "Gate",
    /"verdict"/,
    "A range that an estimate must stay within. It passes if the whole interval is inside, and fails if the whole interval is outside. It is inconclusive if the interval crosses an edge, or the evidence is in doubt.",
  ],
  [
    "Association test",
    /association test|\bweat/i,
    "Compares how close two sets of words, such as men's and women's names, lie to two others, such as career and family words, in a model's vectors.",
  ],
  [
    "Bootstrap",
    /bootstrap|resampl/i,
    "Finding an interval by drawing from the data again many times, and seeing how much the estimate moves.",
  ],
  [
    "Capped",
    /\bcapped\b(?!")/,
    "The system returned as many labels as it is allowed to, so others may have been cut off.",
  ],
  [
    "Chi-square test",
    /chi.?square/i,
    "A test of whether a rate differs between groups by more than chance would give.",
  ],
  [
    "Cluster",
    /cluster(?!":)/i,
    "Rows that belong together, such as photos of one person. They count as less evidence than as many separate rows.",
  ],
  [
    "Codebook, uncoded",
    /codebook|uncoded/i,
    "A codebook sorts labels into categories. An uncoded label is in none of them.",
  ],
  [
    "Coefficient",
    /coefficient/i,
    "How much the outcome changes with one more unit of a predictor, while the others stay the same.",
  ],
  [
    "Confounding",
    /confound|control set/i,
    "Groups may differ in what their material shows, and not only in how it is treated. A control set, made alike for all groups, tells the two apart.",
  ],
  [
    "Correlation (r)",
    /correlation/i,
    "How closely two measures rise together, from -1 to 1. At 0 they have no straight-line link. It does not show a cause.",
  ],
  ["Cosine similarity", /cosine/i, "How nearly two vectors point the same way, from -1 to 1."],
  [
    "Decoy",
    /decoy/i,
    "A label that the system did not give, shown to raters to see how often they tick anything.",
  ],
  [
    "Effect size",
    /effect size/i,
    "A difference in units of the usual spread, so that different tests can be compared. By custom 0.2 is small, 0.5 medium and 0.8 large.",
  ],
  [
    "Exact test",
    /fisher|exact test/i,
    "A test that counts the possible outcomes, and so holds for small numbers.",
  ],
  [
    "Held constant",
    /held constant|adjusted for|covariate/i,
    "The groups are compared as if they were alike in these other things, which are called covariates.",
  ],
  [
    "IAT",
    /\bIAT/,
    "The Implicit Association Test, which times how quickly people pair concepts, such as men with career.",
  ],
  [
    "Kappa, alpha",
    /kappa|krippendorff/i,
    "Agreement between raters or coders beyond chance: 1 is perfect, and 0 is what guessing gives.",
  ],
  [
    "Negative binomial, Poisson",
    /negative.binomial|poisson/i,
    "Models for counts, such as the number of labels on an image.",
  ],
  ["p-value", /"format":"p"/, "How often chance alone would give a gap at least this large."],
  [
    "Percentage point",
    /percentage point/,
    "The plain difference between two percentages: from 10% to 15% is 5 points.",
  ],
  [
    "Permutation test",
    /permut/i,
    "Shuffles the groups many times, to see how often chance gives as large a gap.",
  ],
  [
    "Precision, recall",
    /precision|recall/i,
    "Precision is the share of given labels that are right. Recall is the share of right labels that were given.",
  ],
  [
    "q-value",
    /"name":"q"|false discovery/,
    "A p-value corrected for the number of tests. Under 0.05 counts as clear.",
  ],
  [
    "Ratio",
    /\bratio\b/i,
    "One group's figure divided by another's. 1 is no gap, 2 is twice as much, and 0.5 is half.",
  ],
  ["Reference group", /"reference/, "The group that the others are compared with."],
  ["Residual", /residual/i, "What is left of a score once the part that other things predict is taken out."],
  [
    "Score, floor",
    /\bfloor\b|minScore/,
    "A system's confidence in a label. Labels that score under the floor are not counted.",
  ],
  [
    "Standard error",
    /standard error/i,
    "How far an estimate would typically move if the study were repeated.",
  ],
  [
    "Word vector, embedding",
    /vector|embedding/i,
    "The numbers by which a model stands for a word. Words that are used alike get vectors that lie close.",
  ],
];

/** The terms of art that this report uses. */
export function glossaryMarkup({ results, gates }: Results): Markup {
  const text = JSON.stringify({ results, gates }, (key, value: unknown) =>
    key === "rows" || key === "charts" ? undefined : value,
  );
  const used = TERMS.filter(([, pattern]) => pattern?.test(text) ?? true).sort(([a], [b]) =>
    a.toLowerCase() < b.toLowerCase() ? -1 : 1,
  );
  return markup`<div class="key"><dl>${used.map(([term, , meaning]) => markup`<dt>${term}</dt><dd>${meaning}</dd>`)}</dl></div>`;
}
