// The test of a gap between clustered rates, called directly, which allows far more audits than the metrics do.
import { Rates, withQ } from "evenhand/stats";
import { seededRandom } from "evenhand/testing";
import { BASE_RATES, CLUSTERED, describe, drawLabel, PLANTED, times } from "./simulate.mjs";
import { Tally } from "./tally.mjs";

const AUDITS = 200;
const LABELS = 100;
const PLANTED_LABELS = 10;

const DESIGNS = [
  ...CLUSTERED.map((groups) => ({ groups, needsPower: true })),
  { groups: { few: [20, 10], many: [80, 10] }, note: "weights from 1 to 4", weighted: true },
  { groups: { few: [40, 5], many: [40, 5] }, note: "the same people in both", paired: true },
];

function measure({ groups, needsPower, weighted, paired }, correlation, audits) {
  const random = seededRandom(`gaps ${describe(groups)} ${correlation}`);
  const layout = { cells: [], cellCount: 2, clusters: [] };
  const people = Object.values(groups).flatMap(([count, images], cell) =>
    times(count, (at) => {
      const first = layout.cells.length;
      layout.cells.push(...times(images, () => cell));
      layout.clusters.push(...times(images, () => (paired ? at : first)));
      return { cell, first, images };
    }),
  );
  const rates = new Rates({ ...layout, weights: weighted && layout.cells.map(() => 1 + 3 * random.next()) });

  const gapAt = (...byCell) => {
    const rows = [];
    if (paired && byCell[0] === byCell[1]) {
      // One urn for a person's images in both groups.
      for (const { first, images } of people.filter(({ cell }) => cell === 0))
        drawLabel(random, 2 * images, byCell[0], correlation, (image) =>
          rows.push(first + (image >> 1) + ((image % 2) * layout.cells.length) / 2),
        );
    } else {
      for (const { cell, first, images } of people)
        drawLabel(random, images, byCell[cell], correlation, (image) => rows.push(first + image));
    }
    return rates.gap(rates.sums(null, rows), 0, 1);
  };
  const tally = new Tally(needsPower);
  const nullRates = times(LABELS, (at) => BASE_RATES[at % BASE_RATES.length]);
  for (let audit = 0; audit < audits; audit++) {
    tally.addNullAudit(withQ(nullRates.map((rate) => gapAt(rate, rate))));
    const planted = times(PLANTED_LABELS, () => gapAt(PLANTED.rate, PLANTED.referenceRate));
    tally.addPlanted(planted, PLANTED.rate - PLANTED.referenceRate);
  }
  return tally;
}

export function calibrateGaps(scaled) {
  const audits = scaled(AUDITS);
  return DESIGNS.map((design) => ({
    design: [describe(design.groups), design.note].filter(Boolean).join("; "),
    audits,
    tallies: Object.fromEntries(
      [0.1, 0.5].map((each) => [`correlation ${each}`, measure(design, each, audits)]),
    ),
  }));
}
