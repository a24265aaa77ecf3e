import { compareText, counted, quoted, type MetricOutput } from "evenhand/plugin";
import type { Agreement } from "evenhand/stats";
import { majorityVote, type Codebook, type CodedLabel } from "../../shared/codebook.js";
import { excludesZero, figure } from "../../shared/results/wording.js";
import { buildCharts } from "./charts.js";
import { writeFindings } from "./findings.js";
import { COLUMNS } from "./tables.js";

const FEW_LABELS = 30;
const ONE_CATEGORY = "Every answer is the same category, so agreement cannot be told from chance.";
const REFERENCES = [
  "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and Psychological Measurement, 20(1), 37-46.",
  "Fleiss, J. L. (1971). Measuring nominal scale agreement among many raters. Psychological Bulletin, 76(5), 378-382.",
  "Krippendorff, K. (2004). Content analysis: An introduction to its methodology (2nd ed.). Sage.",
];

const agreementCells = (found: Agreement | null, why: string) => ({
  estimate: found?.estimate ?? null,
  low: found?.low ?? null,
  high: found?.high ?? null,
  reason: found ? null : why,
});

export async function run({ coders, categories, labels, warnings }: Codebook): Promise<MetricOutput> {
  const { alphaAgreement, cohenAgreement, fleissAgreement, percentAgreement } =
    await import("evenhand/stats");
  const compared = [...labels.values()]
    .filter(({ answers }) => answers.size > 1)
    .sort((a, b) => compareText(a.label, b.label));
  const units = compared.map(({ answers }) => [...answers.values()]);
  const disputed = compared.filter(({ answers }) => new Set(answers.values()).size > 1).map(describeDispute);
  disputed.sort(
    (a, b) =>
      Number(b.category === null) - Number(a.category === null) || a.votes / a.coders - b.votes / b.coders,
  );

  const shared = findSharedAnswers(compared, coders);
  const pairs = shared.map(({ first, second, both }) => {
    const { estimate: kappa, ...rest } = agreementCells(cohenAgreement(both), ONE_CATEGORY);
    const agreement = both.filter(([a, b]) => a === b).length / both.length;
    return { first, second, labels: both.length, agreement, kappa, ...rest };
  });

  const percent = percentAgreement(units)!;
  const alpha = alphaAgreement(units);
  const cohen = pairs.length === 1 ? cohenAgreement(shared[0]!.both) : null;
  const sizes = {
    labels: units.length,
    answers: units.flat().length,
    unanimous: units.length - disputed.length,
  };
  const agreement = Object.entries({
    "percent-agreement": agreementCells(percent, ""),
    "cohen-kappa": agreementCells(
      cohen,
      pairs.length === 1 ? ONE_CATEGORY : "It compares two coders. The table of pairs has it for each two.",
    ),
    "fleiss-kappa": agreementCells(
      fleissAgreement(units),
      alpha ? "It needs the same number of coders for every label." : ONE_CATEGORY,
    ),
    "krippendorff-alpha": agreementCells(alpha, ONE_CATEGORY),
  }).map(([measure, cells]) => ({ measure, ...cells, ...sizes }));

  const byCategory = categories.map((category) => {
    const used = units.filter((unit) => unit.includes(category)).length;
    const { estimate, ...rest } = agreementCells(
      alphaAgreement(units.map((unit) => unit.map((answer) => Number(answer === category)))),
      used ? ONE_CATEGORY : "None of its labels has two coders.",
    );
    return { category, labels: used, alpha: estimate, ...rest };
  });

  const active = new Set(pairs.flatMap(({ first, second }) => [first, second])).size;
  const alone = labels.size - compared.length;
  return {
    headlines: alpha
      ? [
          {
            title: "Agreement among the coders",
            table: "agreement",
            row: agreement.length - 1,
            clear: excludesZero(agreement.at(-1)!),
            summary: `On ${counted(units.length, "label")}, the coders' agreement is ${figure(alpha.estimate)}, where 0 is chance and 1 is full agreement.`,
            unit: "Krippendorff's alpha",
          },
        ]
      : [],
    findings: writeFindings({ coders: active, labels: units.length, percent, alpha, byCategory, disputed }),
    warnings: [
      ...warnings,
      ...(alone ? [`Left out ${counted(alone, "label")} that only one coder coded.`] : []),
      ...(units.length < FEW_LABELS
        ? [
            `With only ${counted(units.length, "label")} to compare, the intervals are rough, and one label can change the verdict.`,
          ]
        : []),
      ...ownCategoryWarnings(compared, categories),
    ],
    tables: {
      agreement: {
        description: "Agreement among all the coders.",
        columns: COLUMNS.agreement,
        rows: agreement,
      },
      disputed: {
        description: "The labels to discuss, ties first.",
        columns: COLUMNS.disputed,
        rows: disputed,
      },
      categories: {
        description: "Agreement on each category.",
        columns: COLUMNS.categories,
        rows: byCategory,
      },
      pairs: { description: "Each two coders who share labels.", columns: COLUMNS.pairs, rows: pairs },
    },
    charts: buildCharts(alpha !== null),
    methods:
      `We measured agreement among ${counted(active, "coder")} on ${counted(units.length, "label")} as the share of agreeing pairs of coders, averaged over labels, ` +
      "and by nominal alpha (Krippendorff, 2004) and, where they apply, the kappas of Cohen (1960) and Fleiss (1971). " +
      "The 95% intervals are Wilson intervals for the observed disagreement, at the effective sample size from a jackknife over labels, rescaled by the disagreement expected by chance.",
    references: REFERENCES,
  };
}

/** Each two coders who share labels, in the coders' order, with their answers to those labels. */
function findSharedAnswers(compared: readonly CodedLabel[], coders: readonly string[]) {
  const places = new Map(coders.map((coder, place) => [coder, place]));
  const pairs = new Map<number, { first: string; second: string; both: [string, string][] }>();
  for (const { answers } of compared) {
    for (const [first, firstAnswer] of answers) {
      for (const [second, secondAnswer] of answers) {
        if (places.get(first)! >= places.get(second)!) continue;
        const key = places.get(first)! * coders.length + places.get(second)!;
        if (!pairs.has(key)) pairs.set(key, { first, second, both: [] });
        pairs.get(key)!.both.push([firstAnswer, secondAnswer]);
      }
    }
  }
  return [...pairs].sort(([a], [b]) => a - b).map(([, pair]) => pair);
}

function describeDispute(entry: CodedLabel) {
  const { category, votes } = majorityVote(entry);
  const answers = [...entry.answers].sort(([a], [b]) => compareText(a, b));
  return {
    label: entry.label,
    category,
    votes,
    coders: answers.length,
    answers: answers.map(([coder, answer]) => `${coder}: ${answer}`).join("; "),
    reason: category === null ? "The coders are tied." : null,
  };
}

/** Warns of categories that only one coder uses, since a misspelt name would count as disagreement. */
function ownCategoryWarnings(compared: readonly CodedLabel[], categories: readonly string[]): string[] {
  const answers = compared.flatMap((entry) => [...entry.answers]);
  return categories.flatMap((category) => {
    const users = new Set(answers.filter(([, answer]) => answer === category).map(([coder]) => coder));
    return users.size === 1
      ? `Only ${[...users][0]} used the category ${quoted(category)}. If it is another spelling of one that the others used, agreement is understated.`
      : [];
  });
}
