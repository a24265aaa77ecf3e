import { AuditError } from "../base/problems.js";
import { collectLive, type RunResources } from "../collect/collect.js";
import type { Collected } from "../collect/collected.js";
import { collectSavedRows, collectSavedWords } from "../collect/saved.js";
import type { Workers } from "../collect/task.js";
import { isAnswersStep, type AnswerColumns } from "../datasets/answers.js";
import type { QuestionSet } from "../datasets/question-set.js";
import type { Session } from "../host/session.js";
import { takeAnswers } from "../measure/answer-columns.js";
import { inheritEvidence, NO_EVIDENCE, type Measured } from "../measure/evidence.js";
import { emptyResult, measure } from "../measure/measure.js";
import { createNamer } from "../measure/names.js";
import { withSources } from "../measure/sources.js";
import { gatedValues } from "../plan/gates.js";
import type { PlannedMetric } from "../plan/metrics.js";
import { matchJobs, type Job, type NextStage, type Plan, type Stage } from "../plan/plan.js";
import { checkFloors } from "./prepare.js";

/** All that a run's stages made. `measured` is in the audit file's order. */
export interface Finished extends Stage {
  collected: Collected;
  measured: Measured[];
}

/** Collects for each stage and measures it. A metric's stage comes after those of the tables that it reads. */
export async function runStages(resources: RunResources, plan: Plan, saved: Collected): Promise<Finished> {
  const { session } = resources;
  const { audit } = plan;
  const measured: Measured[] = [];
  const metrics: PlannedMetric[] = [];
  const datasets = new Set<QuestionSet>();
  let collected = saved;
  let stage: NextStage = { ...plan, blocked: [] };
  while (stage.metrics.length + stage.blocked.length > 0) {
    collected = await collectStage(resources, stage, collected, metrics.length === 0);
    const results = stage.blocked.map(({ entry, error }): Measured => ({
      result: { ...emptyResult(entry), status: "failed", error },
      evidence: NO_EVIDENCE,
    }));
    const answers = new Map<string, AnswerColumns>();
    for (const metric of stage.metrics) {
      if (isAnswersStep(metric.name)) {
        const { measured: step, columns } = takeAnswers(metric, collected);
        results.push(step);
        if (columns) answers.set(metric.name, columns);
        continue;
      }
      const inputs = measured.filter(({ result }) => plan.inputsOf(metric).includes(result.metric));
      const requests = { gated: gatedValues(metric.name, audit.gates), nameOf: createNamer(audit.names) };
      const earlier = measured.map(({ result }) => result);
      for (const own of await measure(session, metric, collected, requests))
        results.push(inheritEvidence({ ...own, result: withSources(audit, own.result, earlier) }, inputs));
    }
    measured.push(...results);
    metrics.push(...stage.metrics);
    for (const { dataset } of stage.jobs) datasets.add(dataset);
    stage = await plan.next(
      results.map(({ result }) => result),
      answers,
    );
  }
  const order = [...audit.metrics.keys()];
  measured.sort((a, b) => order.indexOf(a.result.metric) - order.indexOf(b.result.metric));
  const reported = measured.filter(({ result }) => !isAnswersStep(result.metric));
  return { collected, measured: reported, metrics, jobs: matchJobs(plan.providers, [...datasets], metrics) };
}

/** Adds the answers that a stage needs and no earlier one collected: first the free ones, then the live ones. */
async function collectStage(
  resources: RunResources,
  { metrics, jobs: all }: Stage,
  earlier: Collected,
  isFirst: boolean,
): Promise<Collected> {
  const { session, pool } = resources;
  const jobs = all.filter(
    ({ provider, dataset }) => !earlier.get(provider.name)?.collections.has(dataset.name),
  );
  const withRows = await collectSavedRows(session, pool, jobs, earlier);
  checkFloors(jobs, withRows, session.problems);
  const withWords = await collectSavedWords(session, pool, metrics, withRows);
  // A broken file of vectors shows only when it is read, but still before anything is spent.
  if (isFirst && session.problems.hasErrors) throw new AuditError(session.problems.list());

  const workers = await connectIfQueued(session, jobs);
  return collectLive({ ...resources, workers }, { metrics, jobs }, withWords).finally(() => workers?.close());
}

async function connectIfQueued(session: Session, jobs: readonly Job[]): Promise<Workers | undefined> {
  const { queue } = session.options;
  if (queue === undefined) return undefined;
  const { connectWorkers } = await import("../queue/coordinator/index.js");
  return connectWorkers(
    session,
    queue,
    jobs.some(({ provider }) => !provider.definition.saved),
  );
}
