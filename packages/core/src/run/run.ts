import { AuditError, type Problem } from "../base/problems.js";
import { isObject, mapStrings, valueAt } from "../base/values.js";
import { VERSION } from "../base/version.js";
import { accountOf, collectLive } from "../collect/collect.js";
import { collectSavedVectors } from "../collect/lexicon.js";
import type { ImagePolicy } from "../config/types.js";
import { openSession, type AuditOptions, type Session } from "../host/session.js";
import type { Step } from "../images/policy.js";
import { coverageOf } from "../measure/coverage.js";
import { inheritEvidence, NO_EVIDENCE, type Measured } from "../measure/evidence.js";
import { judgeGate } from "../measure/gates.js";
import { emptyResult, measure } from "../measure/measure.js";
import { gatedValues } from "../plan/gates.js";
import { jobsOf, type Job, type Plan, type Stage } from "../plan/plan.js";
import type { PlannedProvider } from "../plan/providers.js";
import { addressOf } from "../queue/address.js";
import {
  RESULTS_FORMAT,
  type ImageData,
  type Provenance,
  type ProviderRecord,
  type Result,
  type Results,
} from "../results/types.js";
import { imageDataOf } from "./image-data.js";
import { readSavedResults, withPlan } from "./prepare.js";

export const EXIT = { ok: 0, failed: 1, invalid: 2, gateFailed: 3, gateInconclusive: 4 } as const;

export interface Run {
  /** The audit file's absolute path. */
  file: string;
  results: Results;
  images: ImageData<Int32Array>;
  /** Faults in the audit file that show only in the results, such as a gate that matches no row. */
  problems: Problem[];
  exitCode: (typeof EXIT)[keyof typeof EXIT];
  /** The absolute paths of the files that were read. */
  inputs: string[];
}

/** load -> plan -> collect -> code -> measure -> gate. Throws an `AuditError` if the audit cannot start. */
export async function executeAudit(target: string, options: AuditOptions): Promise<Run> {
  return execute(await openSession(target, options));
}

/** Runs only the audit's metric that has one of these `uses`, with some settings changed. If there is none, the first is added. */
export async function executeMetric(
  target: string,
  options: AuditOptions,
  uses: readonly string[],
  settings: Record<string, unknown>,
): Promise<Run> {
  const session = await openSession(target, options);
  const { value } = session.source;
  const use = uses[0]!;
  if (isObject(value)) {
    const metrics = isObject(value.metrics) ? value.metrics : {};
    const fitting = Object.keys(metrics).filter(
      (name) =>
        uses.includes(valueAt(metrics, [name, "use"]) as string) && (options.metrics?.includes(name) ?? true),
    );
    if (fitting.length > 1 || (options.metrics && fitting.length === 0))
      session.problems.error(
        ["metrics"],
        `${fitting.length ? "several metrics use" : "no metric of that name uses"} ${uses.join(" or ")}.`,
        "Name one with --metric.",
        "key",
      );
    const name = fitting[0] ?? (Object.hasOwn(metrics, use) ? `${use} (new)` : use);
    value.metrics = { ...metrics, [name]: { use, ...(metrics[name] as object), ...settings } };
    session.options = { ...options, metrics: [name] };
  }
  return execute(session);
}

function execute(session: Session): Promise<Run> {
  if (session.options.queue !== undefined) addressOf(session, session.options.queue);
  return withPlan(session, { network: true }, async (plan) => {
    const { audit } = plan;
    const { measured, ...whole } = await runStages(session, plan);
    const { jobs } = whole;
    const { mask } = session.secrets;
    const results: Results = {
      format: RESULTS_FORMAT,
      title: audit.title,
      provenance: provenanceOf(session, { ...plan, ...whole }),
      coverage: jobs
        .map(coverageOf)
        .map((coverage) => ({ ...coverage, error: coverage.error && mask(coverage.error) })),
      results: measured.map(({ result }) => withoutSecrets(result, mask)),
      gates: [...audit.gates].map(([name, gate]) => {
        const judged = judgeGate(name, gate!, measured, session.problems);
        return { ...judged, reason: mask(judged.reason), doubts: judged.doubts?.map((doubt) => mask(doubt)) };
      }),
    };
    const problems = session.problems.list();
    const { source, files } = session;
    return {
      file: source.file,
      results,
      images: imageDataOf(whole, mask),
      problems,
      exitCode: session.problems.hasErrors ? EXIT.invalid : exitCodeOf(results),
      inputs: [source.file, ...files.inputs().map(({ path }) => files.resolve(path))],
    };
  });
}

/** Runs the metrics, each after those whose tables it reads. The results are in the audit file's order. */
async function runStages(session: Session, plan: Plan): Promise<Stage & { measured: Measured[] }> {
  const account = accountOf(plan.audit);
  const measured: Measured[] = [];
  const metrics: Stage["metrics"] = [];
  const datasets = new Set<Job["dataset"]>();
  let stage: Awaited<ReturnType<Plan["next"]>> = { ...plan, blocked: [] };
  while (stage.metrics.length + stage.blocked.length > 0) {
    const fresh = {
      ...stage,
      jobs: stage.jobs.filter(({ provider, dataset }) => !provider.collections.has(dataset.name)),
    };
    await readSavedResults(session, fresh);
    await collectSavedVectors(session, stage.metrics);
    // A broken file of vectors shows only when it is read, but still before anything is spent.
    if (metrics.length === 0 && session.problems.hasErrors) throw new AuditError(session.problems.list());
    await collectLive(session, fresh, account);

    const results = stage.blocked.map(({ entry, error }): Measured => ({
      result: { ...emptyResult(entry), status: "failed", error },
      evidence: NO_EVIDENCE,
    }));
    for (const metric of stage.metrics) {
      const inputs = measured.filter(({ result }) => plan.inputsOf(metric).includes(result.metric));
      for (const own of await measure(session, metric, gatedValues(metric.name, plan.audit.gates)))
        results.push(inheritEvidence(own, inputs));
    }
    measured.push(...results);
    metrics.push(...stage.metrics);
    for (const { dataset } of stage.jobs) datasets.add(dataset);
    stage = await plan.next(results.map(({ result }) => result));
  }
  const order = [...plan.audit.metrics.keys()];
  measured.sort((a, b) => order.indexOf(a.result.metric) - order.indexOf(b.result.metric));
  return { measured, metrics, jobs: jobsOf(plan.providers, [...datasets], metrics) };
}

function exitCodeOf({ coverage, results, gates }: Results): Run["exitCode"] {
  if ([...coverage, ...results].some(({ error }) => error !== undefined)) return EXIT.failed;
  if (gates.some(({ verdict }) => verdict === "fail")) return EXIT.gateFailed;
  return gates.some(({ verdict }) => verdict === "inconclusive") ? EXIT.gateInconclusive : EXIT.ok;
}

/** Secrets travel in prose: an error that quotes a URL, a title from `${env:NAME}`. */
function withoutSecrets(result: Result, mask: (text: string) => string): Result {
  const { title, error, findings, warnings, methods, charts } = result;
  return {
    ...result,
    ...mapStrings({ title, error, findings, warnings, methods, charts }, (text) => mask(text)),
  };
}

function provenanceOf(
  { files, registry, secrets }: Session,
  { audit, metrics, providers }: Plan,
): Provenance {
  const used = providers.filter((provider) => metrics.some((metric) => metric.providers.includes(provider)));
  const described = {
    inputs: files.inputs(),
    providers: used.map((provider) => providerRecord(provider, audit.images)),
    config: audit.record,
  };
  return {
    version: VERSION,
    seed: audit.seed,
    ...mapStrings(described, (text) => secrets.mask(text)),
    plugins: registry.plugins.map(({ name, version }) => ({ name, version })),
  };
}

function providerRecord(
  { name, title, definition, fingerprint, instance, collections, lexicons }: PlannedProvider,
  policy: ImagePolicy,
): ProviderRecord {
  const distinct = (values: string[]) => [...new Set(values)].sort();
  const histories = [...collections.values()].flatMap(({ history }) => (history?.days.length ? history : []));
  const days = distinct([...histories, ...lexicons.values()].flatMap((each) => [...each.days]));
  const count = (step: Step) => histories.reduce((sum, { steps }) => sum + steps[step], 0);
  return {
    name,
    title,
    use: definition.id,
    saved: definition.saved === true,
    fingerprint,
    models: distinct([...collections.values(), ...lexicons.values()].flatMap(({ models }) => [...models])),
    methods: instance?.methods,
    collected: days.length ? { first: days[0]!, last: days.at(-1)! } : undefined,
    ...(histories.length > 0 && {
      destinations: distinct(histories.flatMap(({ destinations }) => destinations)),
      images: { ...policy, turned: count("turned"), shrunk: count("shrunk"), converted: count("converted") },
    }),
  };
}
