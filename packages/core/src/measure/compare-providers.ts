import { messageOf } from "../base/problems.js";
import type { ProviderInput } from "../contract/metric.js";
import { inject } from "../host/container.js";
import type { Session } from "../host/session.js";
import type { PlannedMetric } from "../plan/metrics.js";
import { checkChart, checkOutput } from "./check-output.js";
import type { Measured } from "./evidence.js";

/** One provider's result, with what the metric was given of it. A failed result has no input. */
export type MeasuredProvider = Measured & { input?: ProviderInput };

/** The results, with the metric's charts and tests across providers added to the first that did not fail. */
export async function compareProviders(
  session: Pick<Session, "container">,
  metric: PlannedMetric,
  all: readonly MeasuredProvider[],
): Promise<Measured[]> {
  const succeeded = all.filter(({ result, input }) => result.status === "ok" && input);
  const compared =
    all.length > 1 && succeeded.length > 0
      ? await addDifferences(session, metric, addCharts(metric, succeeded), succeeded)
      : undefined;
  return all.map((each) => {
    const { input: _input, ...measured } = (each === succeeded[0] && compared) || each;
    return measured;
  });
}

const withWarning = (measured: MeasuredProvider, warning: string): MeasuredProvider => ({
  ...measured,
  result: { ...measured.result, warnings: [...measured.result.warnings, warning] },
});

function addCharts({ definition, options }: PlannedMetric, all: readonly MeasuredProvider[]) {
  const first = all[0]!;
  if (all.length < 2 || !definition.compare) return first;
  try {
    const charts = definition
      .compare(
        options,
        all.map(({ input, result }) => ({ title: input!.title, tables: structuredClone(result.tables) })),
      )
      .map((chart) => checkChart(chart, first.result.tables));
    return { ...first, result: { ...first.result, charts: [...charts, ...first.result.charts] } };
  } catch (error) {
    return withWarning(first, `The chart that compares the providers could not be made: ${messageOf(error)}`);
  }
}

async function addDifferences(
  { container }: Pick<Session, "container">,
  { name, definition, options, tables }: PlannedMetric,
  first: MeasuredProvider,
  all: readonly MeasuredProvider[],
): Promise<MeasuredProvider> {
  if (!definition.differences) return first;
  try {
    const output = await definition.differences(
      structuredClone(options),
      { tables, providers: all.map(({ input }) => input!) },
      inject(container, definition.inject, `metric ${name}`),
    );
    const added = checkOutput(output);
    const { result } = first;
    const charts = added.charts.map((chart) =>
      chart.findings
        ? { ...chart, findings: chart.findings.map((at) => at + result.findings.length) }
        : chart,
    );
    return {
      ...first,
      result: {
        ...result,
        findings: [...result.findings, ...added.findings],
        warnings: [...result.warnings, ...added.warnings],
        tables: { ...result.tables, ...added.tables },
        charts: [...result.charts, ...charts],
        methods: [result.methods, added.methods].filter(Boolean).join(" "),
        references: [...new Set([...(result.references ?? []), ...added.references])],
        headlines: added.headlines ? [...added.headlines, ...(result.headlines ?? [])] : result.headlines,
        contrasts: added.contrasts ?? result.contrasts,
      },
      acrossProviders: {
        tables: Object.keys(added.tables),
        evidence: {
          samples: all.flatMap(({ evidence }) => evidence.samples),
          lostRows: all.flatMap(({ evidence }) => evidence.lostRows),
          doubts: [...all.flatMap(({ evidence }) => evidence.doubts), ...(output.doubts ?? [])],
          restsOn: all.flatMap(({ evidence }) => evidence.restsOn),
        },
      },
    };
  } catch (error) {
    return withWarning(first, `The providers could not be tested against each other: ${messageOf(error)}`);
  }
}
