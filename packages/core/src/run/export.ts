import { AuditError, type Problem } from "../base/problems.js";
import { suggest } from "../base/suggest.js";
import { createResources, withTasks } from "../collect/collect.js";
import { wordProviders } from "../collect/collected.js";
import { readSavedRows } from "../collect/saved.js";
import { readAnswers, type StoredAnswer } from "../collect/stored-answers.js";
import { findPending, type Task } from "../collect/task.js";
import { quoted } from "../contract/text.js";
import { openSession, type AuditOptions } from "../host/session.js";
import type { Job, Plan } from "../plan/plan.js";
import type { PlannedProvider } from "../plan/providers.js";
import { exportModel, findTrainers, type ExportedModel } from "./export-models.js";
import { answerTable, vectorTables, type ExportedTable } from "./export-tables.js";
import { withPlan } from "./prepare.js";
import { uncodedLabels, type UncodedLabel } from "./uncoded.js";

export interface ExportOptions extends AuditOptions {
  /** Default: every provider that a metric uses. */
  provider?: string;
  dataset?: string;
  /** The answers as they stood at this time. Default: now. */
  asOf?: Date;
  /** Also give the models that providers train. One that is not stored is trained first. */
  models?: boolean;
  /** Also list the uncoded labels: always, or only if a metric uses a coder. */
  uncoded?: { suggester: string; always: boolean };
}

export interface Export {
  tables: ExportedTable[];
  models: ExportedModel[];
  /** The labels that no coder settles, as the rows of a codebook. Null if they were not asked for. */
  uncoded: UncodedLabel[] | null;
  problems: Problem[];
  /** The absolute paths of the audit file, and of the files that it reads. */
  file: string;
  inputs: string[];
}

/** Reads answers from the store, or from saved results. It asks no provider. */
export async function exportAudit(target: string, options: ExportOptions): Promise<Export> {
  const session = await openSession(target, options);
  const { source, files, problems, secrets } = session;
  return withPlan(session, { network: false }, async ({ plan, pool }) => {
    const trainers = await findTrainers(pool, wordProviders(plan.metrics));
    const jobs = chooseJobs(
      source.file,
      plan,
      trainers.map(({ provider }) => provider),
      options,
    );
    return withTasks(
      createResources(session, pool, plan.audit),
      { ...plan, jobs },
      { collecting: false },
      async (context, tasks) => {
        const isChosen = ({ provider, dataset }: Pick<Task, "provider" | "dataset">) =>
          dataset ?? (options.dataset === undefined && (options.provider ?? provider.name) === provider.name);
        const tables: ExportedTable[] = [];
        for (const task of tasks.filter(isChosen)) {
          const { provider, dataset, system, error } = task;
          if (error !== undefined) throw new Error(secrets.mask(`${provider.title}: ${error}`));
          // Reading the headers of the images that have no answer tells the unusable from the unasked.
          const outcomes = system && context.store.outcomes(system);
          await findPending(context.library, task, (item) => outcomes?.has(item) === true);
          const answers = [...readAnswers(context, task, { asOf: options.asOf?.toISOString() })];
          tables.push(
            ...(dataset
              ? [answerTable({ provider, dataset }, answers, secrets)]
              : vectorTables(task, answers)),
          );
        }
        for (const job of jobs.filter(({ provider }) => provider.definition.saved)) {
          const answers: StoredAnswer[] = [];
          const { instance } = await pool.open(job.provider, []);
          await readSavedRows(session, job, instance, (_, answer) => answers.push({ answer }));
          tables.push(answerTable(job, answers, secrets));
        }
        const models: ExportedModel[] = [];
        for (const { provider, instance } of options.models ? trainers : [])
          if (isChosen({ provider, dataset: undefined }))
            models.push(await exportModel(session, provider, instance));
        const uncoded = options.uncoded ? await uncodedLabels(session, plan, tables, options.uncoded) : null;
        const inputs = [source.file, ...files.inputs().map(({ path }) => files.resolve(path))];
        return { tables, models, uncoded, problems: problems.list(), file: source.file, inputs };
      },
    );
  });
}

function chooseJobs(
  file: string,
  { jobs, metrics }: Plan,
  trainers: readonly PlannedProvider[],
  options: ExportOptions,
): Job[] {
  let chosen = jobs;
  for (const key of ["provider", "dataset"] as const) {
    const name = options[key];
    if (name === undefined) continue;
    const ofWords =
      key === "provider"
        ? [...wordProviders(metrics).filter(({ definition }) => !definition.saved), ...trainers]
        : [];
    const names = [...new Set([...chosen.map((job) => job[key]), ...ofWords].map((each) => each.name))];
    chosen = chosen.filter((job) => job[key].name === name);
    if (names.includes(name)) continue;
    const message = `no metric uses a ${key} named ${quoted(name)}.`;
    throw new AuditError([{ severity: "error", file, message, fix: suggest(name, names, `${key}s`) }]);
  }
  return chosen;
}
