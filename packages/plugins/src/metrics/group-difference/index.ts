import {
  counted,
  defineMetric,
  groupOptions,
  listed,
  quoted,
  type Column,
  type MetricInput,
  type MetricOutput,
} from "evenhand/plugin";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import { providerColumn } from "../../shared/numbers/coefficients.js";
import { describeBound, estimatePhrase, SMALL_EFFECT } from "../../shared/numbers/precision.js";
import {
  byProvider,
  codeWarnings,
  leftOutWarning,
  providerPrefix,
  splitWarning,
} from "../../shared/numbers/rows.js";
import { columnOption, DETAIL, ESTIMATE, integer, number, orNull } from "../../shared/results/columns.js";
import {
  comparedLevels,
  comparisonColumns,
  intervalColumns,
  isClear,
  refuseClusters,
} from "../../shared/results/comparisons.js";
import { BENJAMINI_HOCHBERG } from "../../shared/results/references.js";
import { excludesZero, NO_CAUSE } from "../../shared/results/wording.js";

interface Options {
  value: string;
}

const { group, reference, p, q, reason } = comparisonColumns;

const COLUMNS = {
  differences: [
    providerColumn,
    group,
    reference,
    number("difference", "The group's mean, minus the reference's.", ESTIMATE),
    ...intervalColumns(),
    number("t", "Welch's t.", DETAIL),
    number("df", "The degrees of freedom of t.", DETAIL),
    p,
    q,
    number("cohensD", "The difference, over the pooled standard deviation."),
    integer("n", "The group's rows."),
    integer("referenceN", "The reference group's rows."),
    reason,
  ],
  means: [
    providerColumn,
    group,
    number("mean", "The group's mean.", ESTIMATE),
    ...intervalColumns(),
    number("sd", "The group's standard deviation."),
    integer("n", "The group's rows."),
    reason,
  ],
} satisfies Record<string, Column[]>;

export const groupDifference = defineMetric({
  id: "group-difference",
  description: "Do groups of rows differ in a column's mean? Welch's test.",
  options: {
    type: "object",
    required: ["value", "group"],
    properties: {
      value: columnOption(undefined, undefined, "The column of numbers to compare."),
      ...groupOptions,
    },
  },
  tables: COLUMNS,
  needs: () => ({ datasets: true }),
  check({ value }: Options, data) {
    refuseClusters("group-difference", data);
    data.datasets[0]!.table.numbers(value);
  },
  create: (options: Options) => ({ run: (input) => run(options, input) }),
});

async function run({ value }: Options, { datasets }: MetricInput): Promise<MetricOutput> {
  const { withQ, combineMeans, momentsOf } = await import("evenhand/stats");
  const { table, noun } = datasets[0]!;
  const groups = datasets[0]!.groups!;
  const numbers = table.numbers(value);
  const slices = byProvider(table, groups.columns).map(({ provider, rows }) => {
    const kept = rows.filter((row) => !Number.isNaN(numbers[row]));
    const moments = groups.levels.map((_, level) =>
      momentsOf(kept.filter((row) => groups.codes[row] === level).map((row) => numbers[row]!)),
    );
    return { provider, total: rows.length, lost: rows.length - kept.length, moments };
  });
  const why = (...each: { n: number }[]) =>
    each.some(({ n }) => n < 2) ? `A group has fewer than two ${noun}s.` : "The values do not vary.";
  const means = slices.flatMap(({ provider, moments }) =>
    moments.map((own, level) => {
      const { low = null, high = null } = combineMeans([own], [1]) ?? {};
      return {
        provider,
        group: groups.levels[level]!,
        mean: orNull(own.mean),
        low,
        high,
        sd: orNull(Math.sqrt(own.variance)),
        n: own.n,
        reason: low === null ? why(own) : null,
      };
    }),
  );
  const tests = slices.flatMap(({ provider, moments }) =>
    comparedLevels(groups).map((level) => {
      const [own, other] = [moments[level]!, moments[groups.reference]!];
      const {
        low = null,
        high = null,
        t = null,
        df = null,
        p = null,
      } = combineMeans([own, other], [1, -1]) ?? {};
      const pooled = Math.sqrt(
        ((own.n - 1) * own.variance + (other.n - 1) * other.variance) / (own.n + other.n - 2),
      );
      return {
        ...{
          provider,
          group: groups.levels[level]!,
          reference: groups.levels[groups.reference]!,
          difference: orNull(own.mean - other.mean),
          low,
          high,
          t,
          df,
          p,
        },
        ...{
          cohensD: p === null ? null : (own.mean - other.mean) / pooled,
          n: own.n,
          referenceN: other.n,
          reason: p === null ? why(own, other) : null,
        },
      };
    }),
  );
  const differences = withQ(tests);
  const several = slices.length > 1;
  const sentenceOf = (row: (typeof differences)[number]) => {
    const [own, other] = [
      `${row.group} (${counted(row.n, noun)})`,
      `${row.reference} (${counted(row.referenceN, noun)})`,
    ];
    if (row.p === null) return `${own} and ${other} could not be compared. ${row.reason}`;
    const lead = `The mean of ${quoted(value)} for ${own} differs from that for ${other} by ${estimatePhrase(row.difference!, row)}.`;
    if (isClear(row))
      return `${lead} It is clearly ${row.difference! > 0 ? "higher" : "lower"} for ${row.group}.`;
    if (excludesZero(row))
      return `${lead} Among ${differences.filter(({ p }) => p !== null).length} comparisons, that could be chance.`;
    const { moments } = slices.find(({ provider }) => provider === row.provider)!;
    return describeBound(row) <= SMALL_EFFECT * Math.sqrt(moments[groups.reference]!.variance)
      ? `${lead} Any real difference is at most ${describeBound(row)}.`
      : `${lead} That could be chance, and does not show that they are equal.`;
  };
  return {
    findings: [
      ...differences.map((row) => providerPrefix(row.provider, several) + sentenceOf(row)),
      ...(differences.some(isClear) ? [NO_CAUSE] : []),
    ],
    warnings: [
      ...splitWarning(table, slices.length),
      ...codeWarnings([{ name: value, values: numbers }]),
      ...slices.flatMap(({ provider, total, lost }) =>
        leftOutWarning(
          providerPrefix(provider, several),
          new Array<string>(lost).fill(""),
          total,
          [value],
          noun,
        ),
      ),
      ...(groups.columns.includes("provider")
        ? [
            "The providers' rows are taken as independent. If they are about the same things, `pivot` them and `derive` their difference instead.",
          ]
        : []),
    ],
    tables: {
      differences: {
        description: "Each group against the reference.",
        columns: COLUMNS.differences,
        rows: differences,
      },
      means: { description: "Each group's mean.", columns: COLUMNS.means, rows: means },
    },
    charts: [
      {
        title: `${value}, by ${listed(groups.columns)}`,
        description: "Dots are means, and lines are their 95% intervals.",
        ...dotPlot({
          data: { name: "means" },
          value: "mean",
          format: ".3~r",
          axis: value,
          row: "group",
          series: several ? "provider" : undefined,
          zero: false,
        }),
      },
    ],
    methods: `We compared the mean of ${value} by ${listed(groups.columns)} with Welch's t test, against ${groups.levels[groups.reference]}. Cohen's d uses the pooled standard deviation.${differences.length > 1 ? " We adjusted the p-values, but not the intervals, over the comparisons (Benjamini & Hochberg, 1995)." : ""}`,
    references: differences.length > 1 ? [BENJAMINI_HOCHBERG] : [],
  };
}
