import { formatProblem, inputErrorsIn, messageOf } from "../base/problems.js";
import { answersFrom, type AnsweredProvider, type Collected } from "../collect/collected.js";
import type { Entry } from "../config/types.js";
import { quoted } from "../contract/text.js";
import { inject } from "../host/container.js";
import type { Session } from "../host/session.js";
import type { PlannedMetric } from "../plan/metrics.js";
import type { Result } from "../results/types.js";
import { checkOutput } from "./check-output.js";
import { describeCoders } from "./code.js";
import { compareProviders, type MeasuredProvider } from "./compare-providers.js";
import { gatherEvidence, NO_EVIDENCE, type Measured } from "./evidence.js";
import { hostMethods, hostWarnings } from "./host-notes.js";
import { buildInput, type Requests } from "./input.js";
import { withTrendCharts } from "./trend-chart.js";
import { unusedLabelWarnings } from "./unused-labels.js";
import { bindAnswers, type ValueColumn } from "./values.js";

type MeasureTools = Pick<Session, "container" | "registry" | "signal" | "emit">;

/** A metric's results: one per provider, or one in all. A failure is a result too, and loses no other. */
export async function measure(
  session: MeasureTools,
  metric: PlannedMetric,
  collected: Collected,
  requests: Requests,
): Promise<Measured[]> {
  const answered = metric.providers.map((provider) => answersFrom(collected, provider));
  const apart = answered.length > 0 && metric.needs.providers !== "together";
  const measured: MeasuredProvider[] = [];
  for (const providers of apart ? answered.map((provider) => [provider]) : [answered]) {
    session.signal.throwIfAborted();
    const id = apart ? `${metric.name}/${providers[0]!.name}` : metric.name;
    const one = await measureOne(session, id, metric, providers, requests);
    session.emit({ type: "result", id, status: one.result.status });
    measured.push(one);
  }
  return withTrendCharts(metric.providers, await compareProviders(session, metric, measured));
}

export function emptyResult({ name, definition, settings }: Entry<"metric">): Result {
  const about = {
    id: name,
    metric: name,
    use: definition.id,
    title: settings.title ?? name,
    providers: [],
    datasets: [],
    ...(settings.host?.appendix && { appendix: true }),
  };
  return { ...about, status: "ok", samples: [], findings: [], warnings: [], tables: {}, charts: [] };
}

async function measureOne(
  session: MeasureTools,
  id: string,
  planned: PlannedMetric,
  providers: AnsweredProvider[],
  requests: Requests,
): Promise<MeasuredProvider> {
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
  let given: MeasuredProvider["input"];
  try {
    ({ metric, values } = await bindAnswers(planned, providers));
    const { input, samples } = await buildInput(metric, providers, requests);
    result.samples = samples;
    given = input.providers[0];
    culprit = `The metric ${definition.id} of the plugin ${quoted(session.registry.pluginOf(definition))} failed: `;
    // Seeded by the metric alone, so that every provider meets the same random numbers.
    const services = inject(session.container, definition.inject, `metric ${metric.name}`);
    const instance = await definition.create(structuredClone(metric.options), services);
    const output = await instance.run({ ...input, ...requests });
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
    const [{ place, message = "", fix } = {}] = inputErrorsIn(error);
    // A fault with a place is the input's, and not the plugin's.
    result.error = place
      ? formatProblem({ severity: "error", ...place, message, fix })
      : culprit + messageOf(error);
  }
  result.warnings = [...new Set([...hostWarnings(metric, providers), ...result.warnings])];
  return { result, evidence, values, input: given };
}
