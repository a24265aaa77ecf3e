import { messageOf } from "../base/problems.js";
import { answersFrom, type AnsweredProvider, type Collected } from "../collect/collected.js";
import type { Entry } from "../config/types.js";
import type { MetricInput } from "../contract/metric.js";
import { quoted } from "../contract/text.js";
import { inject } from "../host/container.js";
import type { Session } from "../host/session.js";
import type { PlannedMetric } from "../plan/metrics.js";
import type { Result } from "../results/types.js";
import { checkChart, checkOutput } from "./check-output.js";
import { describeCoders } from "./code.js";
import { gatherEvidence, NO_EVIDENCE, type Measured } from "./evidence.js";
import { hostMethods, hostWarnings } from "./host-notes.js";
import { buildInput } from "./input.js";
import { addTrendCharts } from "./trend-chart.js";
import { unusedLabelWarnings } from "./unused-labels.js";
import { bindAnswers, type ValueColumn } from "./values.js";

type MeasureTools = Pick<Session, "container" | "registry" | "signal" | "emit">;

/** A metric's results: one per provider, or one in all. A failure is a result too, and loses no other. */
export async function measure(
  session: MeasureTools,
  metric: PlannedMetric,
  collected: Collected,
  gated: MetricInput["gated"],
): Promise<Measured[]> {
  const answered = metric.providers.map((provider) => answersFrom(collected, provider));
  const apart = answered.length > 0 && metric.needs.providers !== "together";
  const measured: Measured[] = [];
  for (const providers of apart ? answered.map((provider) => [provider]) : [answered]) {
    session.signal.throwIfAborted();
    const id = apart ? `${metric.name}/${providers[0]!.name}` : metric.name;
    const one = await measureOne(session, id, metric, providers, gated);
    session.emit({ type: "result", id, status: one.result.status });
    measured.push(one);
  }
  addComparison(
    metric,
    measured.map(({ result }) => result),
  );
  addTrendCharts(metric.providers, measured.map(({ result }) => result));
  return measured;
}

function addComparison({ definition, options, providers }: PlannedMetric, results: Result[]): void {
  const whole = results.flatMap((result, at) =>
    result.status === "ok" ? [{ result, title: providers[at]?.title ?? "" }] : [],
  );
  if (whole.length < 2 || !definition.compare) return;
  const { result: first } = whole[0]!;
  try {
    const charts = definition.compare(
      options,
      whole.map(({ title, result }) => ({ title, tables: structuredClone(result.tables) })),
    );
    first.charts.unshift(...charts.map((chart) => checkChart(chart, first.tables)));
  } catch (error) {
    first.warnings.push(`The chart that compares the providers could not be made: ${messageOf(error)}`);
  }
}

export function emptyResult({ name, definition, settings }: Entry<"metric">): Result {
  const about = {
    id: name,
    metric: name,
    use: definition.id,
    title: settings.title ?? name,
    providers: [],
    datasets: [],
  };
  return { ...about, status: "ok", samples: [], findings: [], warnings: [], tables: {}, charts: [] };
}

async function measureOne(
  session: MeasureTools,
  id: string,
  planned: PlannedMetric,
  providers: AnsweredProvider[],
  gated: MetricInput["gated"],
): Promise<Measured> {
  const { definition, selections } = planned;
  let [metric, values]: [PlannedMetric, ValueColumn[]] = [planned, []];
  const result: Result = {
    ...emptyResult(metric),
    id,
    providers: providers.map(({ name }) => name),
    datasets: selections.map(({ dataset }) => dataset.name),
  };
  let culprit = "";
  let evidence = NO_EVIDENCE;
  try {
    ({ metric, values } = await bindAnswers(planned, providers));
    const { input, samples } = await buildInput(metric, providers, gated?.label);
    result.samples = samples;
    culprit = `The metric ${definition.id} of the plugin ${quoted(session.registry.pluginOf(definition))} failed: `;
    // Seeded by the metric alone, so that every provider meets the same random numbers.
    const services = inject(session.container, definition.inject, `metric ${metric.name}`);
    const instance = await definition.create(structuredClone(metric.options), services);
    const output = await instance.run({ ...input, gated });
    Object.assign(result, checkOutput(output));
    evidence = gatherEvidence(metric, providers, input, output);
    result.warnings.push(...unusedLabelWarnings(evidence));
    const coding = describeCoders(
      metric.coders,
      input.categories,
      metric.values.flatMap(({ coder }) => coder ?? []),
    );
    const methods = [result.methods, ...coding.methods, ...hostMethods(metric, providers, samples)];
    result.methods = methods.filter(Boolean).join(" ");
    result.references = [...new Set([...(result.references ?? []), ...coding.references])];
  } catch (error) {
    session.signal.throwIfAborted();
    result.status = "failed";
    result.error = culprit + messageOf(error);
  }
  result.warnings = [...new Set([...hostWarnings(metric, providers), ...result.warnings])];
  return { result, evidence, values };
}
