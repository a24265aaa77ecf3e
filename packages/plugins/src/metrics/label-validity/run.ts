import { counted, listed, percent, quoted, type MetricInput, type MetricOutput } from "evenhand/plugin";
import { withQ } from "evenhand/stats";
import { clusterWarnings, gapMethods, readPairs } from "../../shared/images/clusters.js";
import { chanceSentence, gapFigures, gapReason, selectGaps } from "../../shared/images/gaps.js";
import { ratedImages } from "../../shared/ratings/rated.js";
import { votesOnShows } from "../../shared/ratings/read.js";
import { comparedLevels, isClear } from "../../shared/results/comparisons.js";
import { BELL_MCCAFFREY, SCHWEMMER } from "../../shared/results/references.js";
import { figure } from "../../shared/results/wording.js";
import { chanceClause, gapHeadlines, gapTitle, POINTS } from "../../shared/results/headlines.js";
import { named, rowsOf } from "../../shared/results/names.js";
import { buildCharts } from "./charts.js";
import { createEstimators, collectItems, type Item } from "./items.js";
import { COLUMNS, type Options } from "./tables.js";

const FEW_CASES = 10;
const MOST_GAPS = 4;
/** Above this share of a system's labels below the rated scores, the findings say so. */
const MANY_UNRATED = 0.05;

const lowestScore = (real: readonly Item[]) =>
  real.reduce((least, { score }) => (score < least ? score : least), Infinity);

/** The paper's: from 0.75 to 0.99 in steps of 0.02, reaching lower if the scores do. */
function chooseThresholds(real: readonly Item[]): number[] {
  const lowest = lowestScore(real);
  return Array.from({ length: 50 }, (_, at) => (1 + 2 * at) / 100).filter(
    (threshold) => threshold > lowest - 0.02,
  );
}

function raterRows(items: readonly Item[]) {
  const answers = new Map<string, { kind: string; ticked: boolean }[]>();
  for (const { kind, votes } of items)
    for (const [rater, ticked] of votes)
      (answers.get(rater) ?? answers.set(rater, []).get(rater)!).push({ kind, ticked });
  return [...answers].map(([rater, own]) => {
    const share = (kind: string) =>
      own
        .filter((each) => each.kind === kind)
        .reduce<number | null>((sum, { ticked }, _, all) => (sum ?? 0) + Number(ticked) / all.length, null);
    return { rater, ratings: own.length, real: share("real"), decoy: share("decoy") };
  });
}

export function run(options: Options, { tables, datasets, providers, nameOf }: MetricInput): MetricOutput {
  const [dataset, { title: system, answers }] = [datasets[0]!, providers[0]!];
  const { groups, noun } = dataset;
  const { rated, spellings, weighted, raters: people, warnings } = ratedImages(options, tables, dataset);
  const items = collectItems(rated, answers[dataset.name]!.labels);
  const { tickRates, agreement } = createEstimators(dataset);
  const [real = [], decoy = []] = ["real", "decoy"].map((kind) => items.filter((item) => item.kind === kind));

  const [overall, wrong] = [tickRates(real).of(), tickRates(decoy).of()];
  const [byGroup, wrongByGroup] = [real, decoy].map(
    (some) => groups && tickRates(some, (row) => groups.codes[row]!, groups.levels.length),
  );
  const rates = [
    { kind: "real", group: "all", ...overall },
    { kind: "decoy", group: "all", ...wrong },
    ...(groups?.levels ?? []).flatMap((group, level) => [
      { kind: "real", group, ...byGroup!.of(level) },
      { kind: "decoy", group, ...wrongByGroup!.of(level) },
    ]),
  ];
  const tests = (groups ? comparedLevels(groups) : []).map((level) => {
    const gap = byGroup!.gap(level, groups!.reference);
    return {
      group: groups!.levels[level]!,
      reference: groups!.levels[groups!.reference]!,
      rate: byGroup!.of(level).rate,
      referenceRate: byGroup!.of(groups!.reference).rate,
      ...gap,
      reason: gapReason(gap, noun),
    };
  });
  const gaps = withQ(tests);
  const curve = chooseThresholds(real)
    .map((threshold) => ({ threshold, ...tickRates(real.filter(({ score }) => score >= threshold)).of() }))
    .filter((row) => row.items > 0);

  const kinds = [...new Set(rated.flatMap(({ shows }) => [...shows.values()].flat()))].filter(
    (whom) => whom !== "nobody",
  );
  const agreed = [
    { question: "labels", ...agreement(items) },
    ...(kinds.length
      ? [
          {
            question: "shows",
            ...agreement(
              rated.flatMap((image) =>
                kinds.map((whom) => ({ row: image.row, votes: votesOnShows(image, whom) })),
              ),
            ),
          },
        ]
      : []),
  ];
  const byLabel = new Map<string, Item[]>();
  for (const item of items) (byLabel.get(item.key) ?? byLabel.set(item.key, []).get(item.key)!).push(item);
  const labels = [...byLabel]
    .map(([key, own]) => {
      // Everyone agrees that a decoy is absent, which would hide disagreement over the label where it might apply.
      const row = agreement(own.filter(({ kind }) => kind !== "decoy"));
      return {
        label: spellings.get(key)!,
        ambiguous: row.items < FEW_CASES ? null : row.agreement! < options.minAgreement,
        ...row,
        rate: tickRates(own.filter(({ kind }) => kind === "real")).of().rate,
      };
    })
    .sort(
      (a, b) =>
        Number(a.ambiguous === null) - Number(b.ambiguous === null) ||
        (a.agreement ?? 2) - (b.agreement ?? 2),
    );
  const raters = raterRows(items);

  const shown = ({ rate, low, high }: typeof overall) =>
    `${percent(rate!)}${low === null ? "" : ` (95% interval ${percent(low)} to ${percent(high!)})`}`;
  const { stated, more } = selectGaps(
    gaps.filter(({ p }) => p !== null),
    MOST_GAPS,
  );
  const describeGap = (row: (typeof gaps)[number]) => {
    const { rate, referenceRate, gap } = gapFigures(row);
    const verdict = isClear(row)
      ? `That is clearly ${row.difference! < 0 ? "less" : "more"} often for ${nameOf(row.group)}.`
      : chanceSentence(row);
    return `By group, they ticked ${rate} of its labels on ${rowsOf(nameOf(row.group), noun)} and ${referenceRate} on ${rowsOf(nameOf(row.reference), noun)}, ${gap}. ${verdict}`;
  };
  const [bottom, top] = [curve[0], curve.findLast((row) => row.items >= 3 * FEW_CASES)];
  const [together] = agreed;
  const ambiguous = labels
    .filter((row) => row.ambiguous)
    .map(({ label, agreement }) => `${quoted(label)} (${percent(agreement!)})`);
  const judged = labels.filter((row) => row.ambiguous !== null).length;
  const careless = raters
    .filter(
      (row) =>
        row.ratings >= 50 &&
        row.real !== null &&
        row.decoy !== null &&
        row.real - row.decoy < (overall.rate! - wrong.rate!) / 3,
    )
    .map(({ rater }) => quoted(rater));
  const { scores } = answers[dataset.name]!.labels;
  const floor = Math.floor(100 * lowestScore(real)) / 100;
  const below = Number.isFinite(floor) ? scores.filter((score) => score < floor).length / scores.length : 0;
  const floored = below > MANY_UNRATED;
  const moved = items.filter((item) => item.moved).length;
  return {
    headlines: gapHeadlines("gaps", gaps, gaps, (row) => {
      const sides = named(row, { nameOf });
      const { rate, referenceRate } = gapFigures(row);
      return {
        title: gapTitle("Labels judged correct", sides),
        summary: `People ticked ${rate} of ${system}'s labels on ${rowsOf(sides.group, noun)} and ${referenceRate} on ${rowsOf(sides.reference, noun)}${chanceClause(row)}.`,
        unit: POINTS,
      };
    }),
    findings: [
      overall.rate === null
        ? `None of the rated labels is ${system}'s.`
        : `People ticked ${shown(overall)} of ${system}'s labels${floored ? ` scored ${floor} or more` : ""}${wrong.rate === null ? "" : `, and ${shown(wrong)} of decoys`}.`,
      floored &&
        `That says nothing of the ${percent(below)} of its labels that score less, since none was rated.`,
      ...stated.map(describeGap),
      ...more,
      bottom &&
        top &&
        top !== bottom &&
        `Of the labels scored ${top.threshold} or more, they ticked ${shown(top)}.`,
      together!.agreement !== null &&
        `Two raters gave the same answer ${percent(together!.agreement)} of the time${together!.alpha === null ? "" : ` (Krippendorff's alpha ${figure(together!.alpha)}, where 0 is chance and 1 is full agreement)`}.`,
      ambiguous.length
        ? `Do not build on ${listed(ambiguous, 8)}: two people give the same answer only that often.`
        : judged > 0 &&
          `None of the ${counted(judged, "label")} with enough ratings is too ambiguous to build on.`,
      overall.rate !== null &&
        "A label can be correct and still be biased, if it is chosen more often for one group.",
    ].filter((finding) => typeof finding === "string"),
    warnings: [
      ...warnings,
      ...(moved
        ? [
            `For ${counted(moved, "rated label")}, ${system}'s answer is not the one that the sample was drawn from, so these figures may not speak for its labels. Check \`provider\` and \`minScore\`.`,
          ]
        : []),
      ...(careless.length
        ? [
            `${listed(careless, 6)} hardly told real labels from decoys. To leave a rater out, make the ratings a dataset with \`exclude\`.`,
          ]
        : []),
      ...clusterWarnings(
        dataset,
        rated.map(({ row }) => row),
      ),
    ],
    tables: {
      rates: {
        description: "How often people ticked real labels and decoys.",
        columns: COLUMNS.rates,
        rows: rates,
      },
      gaps: {
        description: "How often raters ticked real labels, by group.",
        columns: COLUMNS.gaps,
        rows: gaps,
      },
      curve: {
        description: "How often raters ticked the real labels above each score.",
        columns: COLUMNS.curve,
        rows: curve,
      },
      agreement: { description: "How well the raters agree.", columns: COLUMNS.agreement, rows: agreed },
      labels: {
        description: "How often raters ticked each label where the system gave it; the most disputed first.",
        columns: COLUMNS.labels,
        rows: labels,
      },
      raters: {
        description: "How often each rater ticked real labels and decoys.",
        columns: COLUMNS.raters,
        rows: raters,
      },
    },
    charts: buildCharts(system, curve.length > 1),
    methods:
      `Following Schwemmer et al. (2020), ${counted(people, "rater")} judged real${floored ? ` (scored ${floor} or more)` : ""} and decoy labels on ${counted(rated.length, noun)}. We averaged the raters of each label${weighted ? ", and weighted it by the inverse of its chance of being shown" : ""}. ` +
      `Intervals are Wilson's on the effective sample size, from errors clustered by ${noun} or person (Bell & McCaffrey, 2002); they take the raters as given.` +
      (gaps.length ? ` ${gapMethods(true, readPairs(dataset) !== null)}` : ""),
    references: [SCHWEMMER, BELL_MCCAFFREY],
  };
}
