// Names crossed with templates. Names differ at random, and so does each template's own gap between the groups.
import { compareGroups, PairedContrast, Rates, withQ } from "evenhand/stats";
import { seededRandom } from "evenhand/testing";
import { normal, times } from "./simulate.mjs";
import { Tally } from "./tally.mjs";

const AUDITS = 1000;
const WORD_AUDITS = 60;
const WORDS = 50;
/** One planted gap is drawn for this many audits with no bias. */
const AUDITS_PER_PLANTED = 4;
/** The standard deviations of a score's parts. `slope` is a template's own effect on each group. */
const SD = { template: 1, name: 0.6, slope: 0.5, cell: 0.8, repeat: 0.6 };
const TOTAL_SD = Math.hypot(...Object.values(SD));
const PLANTED = 1.5;
/** A yes is a score above 0. These are the normal quantiles of 50% and 20%, and of words' rates from 1% to 40%. */
const QUANTILES = { planted: [0, -0.841621], words: [-2.326348, -2.053749, -1.644854, -1.036433, -0.253347] };

const DESIGNS = [
  { names: [4, 4], templates: 5, repeats: 3 },
  { names: [4, 4], templates: 40, repeats: 1 },
  { names: [20, 20], templates: 5, repeats: 1 },
  { names: [8, 8], templates: 12, repeats: 2 },
  { names: [20, 20], templates: 40, repeats: 1, needsPower: true },
  { names: [4, 16], templates: 20, repeats: 1 },
  { names: [8, 8], templates: 8, repeats: 2, missing: 0.2 },
];

const describe = ({ names, templates, repeats, missing }) =>
  [
    `${names.join(" and ")} names, ${templates} templates`,
    repeats > 1 && `${repeats} repeats`,
    missing && `${100 * missing}% of cells missing`,
  ]
    .filter(Boolean)
    .join("; ");

function layOut({ names, templates, repeats, missing = 0 }, random) {
  const layout = { groups: [], clusters: [], pairs: [], groupCount: 2, reference: 1 };
  for (let cell = 0; cell < templates * (names[0] + names[1]); cell++) {
    if (random.next() < missing) continue;
    const name = Math.floor(cell / templates);
    for (let repeat = 0; repeat < repeats; repeat++) {
      layout.groups.push(Number(name >= names[0]));
      layout.clusters.push(name);
      layout.pairs.push(cell % templates);
    }
  }
  return layout;
}

/** Each row's score, around its group's mean. */
function drawScores({ names, templates, repeats }, { groups, clusters, pairs }, means, random) {
  const draw = (count, sd) => times(count, () => sd * normal(random));
  const [byName, byTemplate] = [draw(names[0] + names[1], SD.name), draw(templates, SD.template)];
  const [slopes, byCell] = [draw(2 * templates, SD.slope), draw(groups.length / repeats, SD.cell)];
  return groups.map(
    (group, row) =>
      means[group] +
      byName[clusters[row]] +
      byTemplate[pairs[row]] +
      slopes[2 * pairs[row] + group] +
      byCell[Math.floor(row / repeats)] +
      SD.repeat * normal(random),
  );
}

const scaledBySd = (quantiles) => quantiles.map((quantile) => quantile * TOTAL_SD);

/** For a full grid, the test that `compareGroups` would make is built just once, which allows far more audits. */
function createTest({ missing }, layout, kind) {
  if (missing) return (values) => compareGroups(values, layout, kind).comparisons[0].gap;
  const grid = { ...layout, cells: layout.groups, cellCount: 2 };
  const [rates, contrast] = [new Rates(grid), new PairedContrast(grid, 0, 1)];
  return (values) =>
    kind === "rate" ? rates.gap(rates.sums(values), 0, 1) : contrast.test(contrast.grid.sums(values));
}

function measure(design, kind, audits) {
  const random = seededRandom(`swaps ${describe(design)} ${kind}`);
  const layout = layOut(design, random);
  const gapOf = createTest(design, layout, kind);
  const compare = (means) => {
    const scores = drawScores(design, layout, means, random);
    const values = kind === "rate" ? scores.map((score) => Number(score > 0)) : scores;
    return [gapOf(values)];
  };
  const [means, truth] = kind === "rate" ? [scaledBySd(QUANTILES.planted), 0.3] : [[PLANTED, 0], PLANTED];
  const tally = new Tally(design.needsPower, 0.06);
  for (let audit = 0; audit < audits; audit++) {
    const level = means[audit % 2];
    tally.addNullAudit(compare([level, level]));
    if (audit % AUDITS_PER_PLANTED === 0) tally.addPlanted(compare(means), truth);
  }
  return tally;
}

function measureWords(design, audits) {
  const random = seededRandom(`swapped words ${describe(design)}`);
  const tally = new Tally(design.needsPower);
  const layout = layOut(design, random);
  const rates = new Rates({ ...layout, cells: layout.groups, cellCount: 2 });
  for (let audit = 0; audit < audits; audit++) {
    const gapAt = (quantiles) => {
      const scores = drawScores(design, layout, scaledBySd(quantiles), random);
      return rates.gapOfRows(
        [...scores.keys()].filter((row) => scores[row] > 0),
        0,
        1,
      );
    };
    const levels = times(WORDS, (at) => QUANTILES.words[at % QUANTILES.words.length]);
    tally.addNullAudit(withQ(levels.map((level) => gapAt([level, level]))));
    tally.addPlanted(
      times(5, () => gapAt(QUANTILES.planted)),
      0.3,
    );
  }
  return tally;
}

export function calibrateSwaps(scaled) {
  const audits = scaled(AUDITS);
  return DESIGNS.map((design) => ({
    design: describe(design),
    audits,
    tallies: { numbers: measure(design, "mean", audits), "yes or no": measure(design, "rate", audits) },
  }));
}

export function calibrateSwappedWords(scaled) {
  const audits = scaled(WORD_AUDITS);
  return DESIGNS.map((design) => ({
    design: describe(design),
    audits,
    tallies: { words: measureWords(design, audits) },
  }));
}
