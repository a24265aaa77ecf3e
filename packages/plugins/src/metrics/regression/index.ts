import {
  counted,
  defineMetric,
  InputError,
  listed,
  quoted,
  type Column,
  type MetricInput,
  type MetricOutput,
  type Table,
} from "evenhand/plugin";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import { clusterWarnings } from "../../shared/images/clusters.js";
import {
  coefficientRows,
  COEFFICIENTS,
  errorsOption,
  providerColumn,
  type Errors,
} from "../../shared/numbers/coefficients.js";
import {
  among,
  byProvider,
  codeWarnings,
  isPresent,
  leftOutWarning,
  toPredictor,
  providerPrefix,
  readTerm,
  repeats,
  splitWarning,
  type Term,
} from "../../shared/numbers/rows.js";
import {
  columnOption,
  columnsOption,
  DETAIL,
  integer,
  number,
  orNull,
} from "../../shared/results/columns.js";
import { comparisonColumns, isClear } from "../../shared/results/comparisons.js";
import { BELL_MCCAFFREY, BENJAMINI_HOCHBERG } from "../../shared/results/references.js";
import { NO_CAUSE } from "../../shared/results/wording.js";
import { forProvider } from "../../shared/results/headlines.js";
import { regressionFindings, regressionHeadlines } from "./findings.js";
import { fitLine, lineCharts } from "./line-chart.js";
import { fitRegression, readUnits } from "./robust.js";

interface Options {
  outcome: string;
  predictors: string[];
  categorical: string[];
  log: string[];
  standardize: boolean;
  errors: Errors;
}

const FEW_ROWS_PER_TERM = 10;

const COLUMNS = {
  coefficients: [
    providerColumn,
    ...COEFFICIENTS,
    {
      ...comparisonColumns.q,
      description:
        "p, adjusted for the number of terms but the intercept (Benjamini-Hochberg). Below 0.05 counts as clear.",
    },
    number("df", "The degrees of freedom of t.", DETAIL),
  ],
  fit: [
    providerColumn,
    integer("n", "The rows with every value."),
    number("rSquared", "The share of the outcome's variance that the predictors account for.", {
      format: "percent",
    }),
    number("adjustedRSquared", "R squared, less what so many predictors would account for by chance.", {
      format: "percent",
    }),
  ],
} satisfies Record<string, Column[]>;

function readTerms(table: Table, options: Options): Term[] {
  const { outcome, predictors, categorical, log } = options;
  if (among(predictors, outcome))
    throw new InputError(`${quoted(outcome)} is both the outcome and a predictor.`, { option: "predictors" });
  const stray = [...categorical, ...log].find((name) => !among([outcome, ...predictors], name));
  if (stray)
    throw new InputError(`${quoted(stray)} is not among the predictors.`, {
      option: among(log, stray) ? "log" : "categorical",
    });
  return [
    among(log, outcome)
      ? readTerm(table, outcome, { log })
      : { name: outcome, values: table.numbers(outcome) },
    ...predictors.map((name) => readTerm(table, name, options)),
  ];
}

export const regression = defineMetric({
  id: "regression",
  description: "How does one column go with several others, each with the rest held constant?",
  options: {
    type: "object",
    required: ["outcome", "predictors"],
    properties: {
      outcome: columnOption(undefined, undefined, "The column to explain."),
      predictors: {
        ...columnsOption(undefined, "The columns that explain the outcome: numbers or categories."),
        minItems: 1,
        default: undefined,
      },
      categorical: columnsOption(undefined, "Predictors whose numbers are really categories."),
      log: columnsOption(undefined, "Columns to take the natural logarithm of."),
      standardize: {
        type: "boolean",
        default: false,
        description:
          "Measure each numeric column in its own standard deviations, over all the rows that have it.",
      },
      errors: errorsOption,
    },
  },
  tables: COLUMNS,
  needs: () => ({ datasets: true }),
  async check(options: Options, data) {
    readTerms(data.datasets[0]!.table, options);
    await readUnits(data.datasets[0]!);
  },
  create: (options: Options) => ({ run: (input) => run(options, input) }),
});

async function run(options: Options, { datasets, nameOf }: MetricInput): Promise<MetricOutput> {
  const { momentsOf, withQ } = await import("evenhand/stats");
  const dataset = datasets[0]!;
  const { table, noun } = dataset;
  const raw = readTerms(table, options);
  const { clusters, unit } = await readUnits(dataset);
  const slices = byProvider(table, options.predictors);
  const models = await Promise.all(
    slices.map(async ({ provider, rows: own }) => {
      const standardized = ({ name, values }: Term): Term => {
        if ("codes" in values) return { name, values };
        const { mean, variance } = momentsOf(
          own.map((row) => values[row]!).filter((value) => !Number.isNaN(value)),
        );
        return { name, values: values.map((value) => (value - mean) / (Math.sqrt(variance) || 1)) };
      };
      const [y, ...terms] = options.standardize ? raw.map(standardized) : raw;
      const rows = own.filter((row) => raw.every((term) => isPresent(term, row)));
      const predictors = terms.map((term) => toPredictor(term, rows));
      const outcomes = rows.map((row) => (y!.values as Float64Array)[row]!);
      const units = clusters && rows.map((row) => clusters[row]!);
      const { fit, raised } = await fitRegression(outcomes, predictors, options.errors, units);
      const [intercept, ...slopes] = coefficientRows(fit, terms, predictors, {
        withDf: true,
        hasClusters: clusters !== null,
      });
      const coefficients = [{ ...intercept!, q: null }, ...withQ(slopes)].map((row) => ({
        provider,
        ...row,
      }));
      const rSquared = fit.df > 0 ? orNull(fit.rSquared) : null;
      const prefix = providerPrefix(provider, slices.length > 1);
      const model = {
        coefficients: coefficients.slice(1),
        terms,
        outcome: y!,
        rows,
        rSquared,
        standardized: options.standardize,
        noun,
        nameOf,
      };
      const findings = regressionFindings(model).map((finding) => prefix + finding);
      const headlines = regressionHeadlines(model).map((headline) => ({
        ...forProvider(headline, provider, slices.length > 1),
        coefficient: model.coefficients[headline.row]!,
      }));
      const lacking = raw.filter((term) => own.some((row) => !isPresent(term, row))).map(({ name }) => name);
      const warnings = leftOutWarning(
        prefix,
        new Array<string>(own.length - rows.length).fill(""),
        own.length,
        lacking,
        noun,
      );
      if (rows.length < FEW_ROWS_PER_TERM * (fit.rank - 1))
        warnings.push(
          `${prefix}${counted(rows.length, noun)} are few for ${counted(fit.rank - 1, "term")}, so one ${noun} can change the estimates a lot.`,
        );
      // The logarithm of a whole number is a long decimal too.
      const shared = raw.find(
        ({ name, values }) =>
          !("codes" in values) && !name.startsWith("log(") && repeats(rows.map((row) => values[row]!)),
      );
      if (shared && !clusters)
        warnings.push(
          `${prefix}Several ${noun}s share one value of ${quoted(shared.name)}, so they are not independent, and the intervals are too narrow.`,
        );
      const adjustedRSquared = rSquared === null ? null : 1 - ((1 - rSquared) * (rows.length - 1)) / fit.df;
      return {
        coefficients,
        findings,
        headlines,
        warnings,
        fit: { provider, n: rows.length, rSquared, adjustedRSquared },
        raised,
        line: await fitLine(outcomes, predictors, options.errors, units),
      };
    }),
  );
  const coefficients = models.flatMap((model) => model.coefficients);
  const plot = dotPlot({
    data: { name: "coefficients" },
    value: "estimate",
    format: ".3~r",
    axis: "Coefficient",
    row: "term",
    series: slices.length > 1 ? "provider" : undefined,
    filter: "datum.term != '(Intercept)'",
  });
  const isAdjusted = models.some((model) => model.coefficients.length > 2);
  const robust = clusters
    ? `cluster-robust (CR2) over ${counted(new Set(clusters).size, unit)}`
    : options.errors === "robust" && "robust to unequal spread (HC2)";
  return {
    headlines: models
      .flatMap(({ headlines }) => headlines)
      .map(({ coefficient, ...headline }) => ({ ...headline, row: coefficients.indexOf(coefficient) })),
    findings: [
      ...models.flatMap(({ findings }) => findings),
      ...(coefficients.some(isClear) ? [NO_CAUSE] : []),
    ],
    warnings: [
      ...splitWarning(table, slices.length),
      ...codeWarnings(raw),
      ...clusterWarnings(dataset),
      ...models.flatMap(({ warnings }) => warnings),
    ],
    tables: {
      coefficients: {
        description: "The terms of the model.",
        columns: COLUMNS.coefficients,
        rows: coefficients,
      },
      fit: {
        description: "How well the model fits.",
        columns: COLUMNS.fit,
        rows: models.map(({ fit }) => fit),
      },
    },
    charts: coefficients.some(({ term, estimate }) => estimate !== null && term !== "(Intercept)")
      ? [
          ...lineCharts(
            models,
            raw.map(({ name }) => nameOf(name)),
            options.standardize,
          ),
          {
            title: `What goes with ${nameOf(raw[0]!.name)}`,
            description: "A 95% interval that crosses the dashed line could be chance.",
            ...plot,
          },
        ]
      : [],
    methods:
      `We regressed ${nameOf(raw[0]!.name)} on ${listed(raw.slice(1).map(({ name }) => nameOf(name)))} by ordinary least squares, on the ${noun}s with every value, with 95% t intervals.` +
      (robust
        ? ` Standard errors are ${robust}, with Satterthwaite's degrees of freedom (Bell & McCaffrey, 2002).`
        : "") +
      (models.some(({ raised }) => raised)
        ? " Where the outcome hardly varied within a level, we used the classical error if it was larger."
        : "") +
      (isAdjusted
        ? " We adjusted the p-values, but not the intervals, over the terms (Benjamini & Hochberg, 1995)."
        : "") +
      (options.standardize ? " Each numeric column was standardised over all the rows that have it." : ""),
    references: [...(robust ? [BELL_MCCAFFREY] : []), ...(isAdjusted ? [BENJAMINI_HOCHBERG] : [])],
  };
}
