import { counted, grouped, listed, quoted, type MetricInput, type MetricOutput } from "evenhand/plugin";
import { correlate, fitLinear } from "evenhand/stats";
import { scatterPlot } from "../../shared/charts/scatter-plot.js";
import {
  codeWarnings,
  isPresent,
  leftOutWarning,
  toPredictor,
  providerPrefix,
  repeats,
  splitWarning,
} from "../../shared/numbers/rows.js";
import { orNull } from "../../shared/results/columns.js";
import { correlationCells } from "../../shared/results/correlation-table.js";
import {
  capitalised,
  correlationSentence,
  excludesZero,
  figure,
  NO_CAUSE,
} from "../../shared/results/wording.js";
import { CLEAR } from "../../shared/results/comparisons.js";
import { forProvider } from "../../shared/results/headlines.js";
import { buildSamples, resolveSides, type Options, type Sample } from "./samples.js";
import { COLUMNS } from "./tables.js";

const MOST_CHARTS = 6;
/** Up to this many rows, the findings say how much a single row changes r. */
const FEW_ROWS = 200;

export function run(options: Options, input: MetricInput): MetricOutput {
  const { method, noun } = options;
  const { nameOf } = input;
  const [x, y] = resolveSides(options, input, nameOf);
  const samples = buildSamples(options, input);
  const holding = options.controls.length
    ? `, with ${listed(options.controls.map(nameOf).map(quoted))} held constant`
    : "";

  const analyse = (sample: Sample, index: number) => {
    const { provider, labels, unmatched } = sample;
    const system = provider && nameOf(provider);
    const prefix = providerPrefix(system, samples.length > 1);
    const terms = [sample.x, sample.y, ...sample.controls];
    const complete = (row: number) => terms.every((term) => isPresent(term, row));
    const rows = [...labels.keys()].filter(complete);
    const [xs, ys] = [sample.x, sample.y].map(({ values }) =>
      rows.map((row) => (values as Float64Array)[row]!),
    ) as [number[], number[]];
    const controls = sample.controls.map((control) => toPredictor(control, rows));
    const result = correlate(xs, ys, { method, controls });
    const [xAdjusted, yAdjusted] = [xs, ys].map((values) =>
      result && controls.length ? fitLinear(values, controls).residuals : undefined,
    );
    const without = result?.leaveOneOut() ?? [];
    const points = rows.map((row, at) => ({
      ...{ provider, label: labels[row] || null, x: xs[at]!, y: ys[at]! },
      size: orNull((sample.size?.values as Float64Array | undefined)?.[row]),
      xAdjusted: orNull(xAdjusted?.[at]),
      yAdjusted: orNull(yAdjusted?.[at]),
      rWithout: orNull(without[at]),
    }));
    const ranked = points
      .filter(({ rWithout }) => rWithout !== null)
      .sort((a, b) => a.rWithout! - b.rWithout!);
    const [lowest, highest] = [ranked[0], ranked.at(-1)];
    const row = {
      provider,
      ...correlationCells(rows.length, result),
      ...(!result &&
        options.controls.length > 0 && {
          reason: "There are too few rows, or one side does not vary once the controls are held constant.",
        }),
      df: result?.df ?? null,
      lowestWithoutOne: lowest?.rWithout ?? null,
      highestWithoutOne: highest?.rWithout ?? null,
    };
    const end = ({ rWithout, label }: (typeof points)[number]) =>
      `${figure(rWithout!)}${label ? ` (without ${nameOf(label)})` : ""}`;
    const finding = result
      ? correlationSentence(x.title, y.title, result, `${grouped(rows.length)} ${noun}`, holding) +
        (lowest && highest && rows.length <= FEW_ROWS
          ? ` Leaving out any one moves it between ${end(lowest)} and ${end(highest)}.`
          : "")
      : `${x.title} and ${y.title} could not be correlated across ${grouped(rows.length)} ${noun}. ${row.reason}`;
    const lacking = terms
      .filter((term) => labels.some((_, at) => !isPresent(term, at)))
      .map(({ name }) => name);
    const unsized = sample.size ? points.filter(({ size }) => size === null).length : 0;
    const warnings = [
      ...codeWarnings(terms),
      ...(unmatched.length
        ? [
            `${prefix}Left out ${counted(unmatched.length, "row")} whose key is in only one of the tables: ${listed(unmatched.map(nameOf), 8)}.`,
          ]
        : []),
      ...leftOutWarning(
        prefix,
        labels.filter((_, at) => !complete(at)),
        labels.length,
        lacking,
      ),
      ...(sample.shared || repeats(xs) || repeats(ys)
        ? [
            `${prefix}Several ${noun} share one value of ${repeats(ys) ? y.title : x.title}, so they are not independent, and the interval is too narrow.`,
          ]
        : []),
      ...(unsized
        ? [
            `${prefix}The chart does not size its points, since ${grouped(unsized)} have no ${quoted(options.size!)}.`,
          ]
        : []),
    ];
    const plotted = (field: string, title: string) =>
      xAdjusted ? { field: `${field}Adjusted`, title: `${title}, adjusted` } : { field, title };
    const isClear = excludesZero(row) && row.p !== null && row.p < CLEAR;
    const headline =
      result &&
      row.low !== null &&
      forProvider(
        {
          title: `${capitalised(x.axis)} and ${y.axis}${holding}`,
          table: "correlation",
          row: index,
          clear: isClear,
          summary: isClear
            ? `Across ${grouped(rows.length)} ${noun}, ${y.title} tends to ${result.r > 0 ? "rise" : "fall"} with ${x.title}${holding} (r = ${figure(result.r)}).`
            : `Across ${grouped(rows.length)} ${noun}, the link between ${x.title} and ${y.title} could be chance${holding} (r = ${figure(result.r)}).`,
          unit: "correlation",
        },
        system,
        samples.length > 1,
      );
    const chart = result && {
      title: `${capitalised(y.axis)} against ${x.axis}${provider && samples.length > 1 ? ` (${system})` : ""}`,
      description: `r = ${figure(result.r)}, n = ${grouped(rows.length)}${holding}. ${xAdjusted ? "Each value is shown less what the controls predict of it. " : ""}The line is the least-squares fit of the points as shown.`,
      findings: [index],
      ...scatterPlot({
        table: "points",
        x: plotted("x", x.axis),
        y: plotted("y", y.axis),
        rows: points,
        label: labels.some(Boolean) ? "label" : undefined,
        size: sample.size && !unsized ? { field: "size", title: nameOf(options.size!) } : undefined,
        filter: samples.length > 1 ? { field: "provider", equal: provider } : undefined,
      }),
    };
    const size = `${grouped(rows.length)}${provider && samples.length > 1 ? ` for ${system}` : ""}`;
    return { row, points, finding: prefix + finding, warnings, chart, headline, size };
  };

  const all = samples.map(analyse);
  return {
    headlines: all.flatMap(({ headline }) => headline || []),
    findings: [...all.map(({ finding }) => finding), NO_CAUSE],
    warnings: [
      ...[x, y].flatMap(({ table }) => splitWarning(table, table.has("provider") ? samples.length : 1)),
      ...all.flatMap(({ warnings }) => warnings),
    ],
    tables: {
      correlation: {
        description: `${x.axis} against ${y.axis}.`,
        columns: COLUMNS.correlation,
        rows: all.map(({ row }) => row),
      },
      points: {
        description: "The rows that were correlated.",
        columns: COLUMNS.points,
        rows: all.flatMap(({ points }) => points),
      },
    },
    charts: all.flatMap(({ chart }) => chart ?? []).slice(0, MOST_CHARTS),
    methods:
      `We correlated ${x.title} with ${y.title}${holding} (${method === "pearson" ? "Pearson's r" : "Spearman's rho"}, unweighted), across the ${noun} with every value (n = ${listed(
        all.map(({ size }) => size),
        6,
      )}). ` +
      `The 95% interval is from Fisher's z${method === "spearman" ? ", with the variance (1 + r²/2)/(n - 3)" : ""}, and the two-sided p-value from t.`,
  };
}
