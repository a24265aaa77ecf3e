import { faceLabels, isFailure } from "../answers/collection.js";
import { SCORE_UNIT } from "../answers/label-columns.js";
import { AuditError, messageOf, type Problem } from "../base/problems.js";
import { suggest } from "../base/suggest.js";
import { answersOf, NOT_ASKED } from "../collect/assemble.js";
import { accountOf, withTasks } from "../collect/collect.js";
import { wordProviders } from "../collect/lexicon.js";
import { savedAnswers } from "../collect/saved.js";
import { pendingOf, type Live } from "../collect/task.js";
import { readStoredWords, type WordTask } from "../collect/words.js";
import type { Row } from "../contract/output.js";
import type { Answer } from "../contract/provider.js";
import { quoted } from "../contract/text.js";
import { openSession, type AuditOptions, type Session } from "../host/session.js";
import type { Job, Plan } from "../plan/plan.js";
import { withPlan } from "./prepare.js";
import { uncodedLabels, type UncodedLabel } from "./uncoded.js";

export interface ExportOptions extends AuditOptions {
  /** Default: every provider that a metric uses. */
  provider?: string;
  dataset?: string;
  /** The answers as they stood at this time. Default: now. */
  asOf?: Date;
  /** Also list the uncoded labels: always, or only if a metric uses a coder. */
  uncoded?: { suggester: string; always: boolean };
}

export const EXPORT_COLUMNS = [
  "id",
  "label",
  "score",
  "feature",
  "status",
  "capped",
  "error",
  "model",
  "collected",
];

/** One provider's answers about one dataset, as a table that `recorded` reads. Every image has a row. */
export interface ExportedTable {
  provider: string;
  dataset: string;
  columns: readonly string[];
  rows: Row[];
  /** With `word`, it is a table of vectors that `vectors` reads, and `dataset` names the language. */
  unit: "image" | "word";
  items: number;
  failed: number;
  /** Those of the failed images that have never been asked about. */
  uncollected: number;
  /** The provider's own, which the table has not been cut to. */
  minScore?: number;
}

export interface Export {
  tables: ExportedTable[];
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
  return withPlan(session, { network: false }, (plan) => {
    const jobs = chosenJobs(session, plan, options);
    return withTasks(
      session,
      { ...plan, jobs },
      { ...accountOf(plan.audit), collecting: false },
      async (live, tasks, wordTasks) => {
        const chosen = ({ provider }: WordTask) =>
          options.dataset === undefined && (options.provider ?? provider.name) === provider.name;
        const tables = wordTasks.filter(chosen).flatMap((task) => vectorTables(live, task, options.asOf));
        for (const task of tasks) {
          if (!task.instance)
            throw new Error(session.secrets.mask(`${task.provider.title}: ${task.obstacle}`));
          const outcomes = task.system && live.store.outcomes(task.system);
          await pendingOf(live, task, (item) => outcomes?.has(item) === true);
          const read = answersOf(live, task, { asOf: options.asOf?.toISOString() });
          const answers = Array.from(read, ({ answer, stored }) => ({
            answer,
            collected: stored?.collected,
          }));
          tables.push(tableOf(session, task, answers));
        }
        for (const job of jobs.filter(({ provider }) => provider.definition.saved)) {
          const answers: { answer: Answer }[] = [];
          await savedAnswers(session, job, (_, answer) => answers.push({ answer }));
          tables.push(tableOf(session, job, answers));
        }
        const uncoded = options.uncoded ? await uncodedLabels(session, plan, tables, options.uncoded) : null;
        const { source, files, problems } = session;
        const inputs = [source.file, ...files.inputs().map(({ path }) => files.resolve(path))];
        return { tables, uncoded, problems: problems.list(), file: source.file, inputs };
      },
    );
  });
}

function vectorTables(live: Live, task: WordTask, asOf: Date | undefined): ExportedTable[] {
  if (!task.system) throw new Error(live.session.secrets.mask(`${task.provider.title}: ${task.obstacle}`));
  readStoredWords(live, task, asOf?.toISOString());
  return task.requests
    .filter(({ replicate }) => replicate === 0)
    .map(
      ({
        language,
        words,
        lexicon: {
          runs: [vectors],
        },
      }) => {
        const rows = words.flatMap((word) => {
          const vector = vectors!.get(word);
          // Nine digits give back exactly the 32-bit number that a model computes in.
          const cells =
            vector &&
            [...vector].map((value, at) => [
              `d${at + 1}`,
              Math.fround(value) === value ? Number(value.toPrecision(9)) : value,
            ]);
          return cells ? [{ word, ...Object.fromEntries(cells) } as Row] : [];
        });
        const uncollected = words.filter((word) => !vectors!.has(word)).length;
        // A table with gaps would pass for a model that lacks those words.
        const failed = uncollected || rows.length === 0 ? words.length : 0;
        return {
          provider: task.provider.name,
          dataset: language,
          columns: Object.keys(rows[0] ?? {}),
          rows,
          unit: "word",
          items: words.length,
          failed,
          uncollected,
        };
      },
    );
}

function chosenJobs({ source }: Session, { jobs, metrics }: Plan, options: ExportOptions): Job[] {
  let chosen = jobs;
  for (const key of ["provider", "dataset"] as const) {
    const name = options[key];
    if (name === undefined) continue;
    const ofWords =
      key === "provider" ? wordProviders(metrics).filter(({ definition }) => !definition.saved) : [];
    const names = [...new Set([...chosen.map((job) => job[key]), ...ofWords].map((each) => each.name))];
    chosen = chosen.filter((job) => job[key].name === name);
    if (names.includes(name)) continue;
    const message = `no metric uses a ${key} named ${quoted(name)}.`;
    throw new AuditError([
      { severity: "error", file: source.file, message, fix: suggest(name, names, `${key}s`) },
    ]);
  }
  return chosen;
}

function tableOf(
  { secrets }: Session,
  { provider, dataset }: Job,
  answers: { answer: Answer; collected?: string }[],
): ExportedTable {
  const failures = answers.flatMap(({ answer }) =>
    isFailure(answer) && !answer.refused ? [answer.error] : [],
  );
  const rows = answers.flatMap(({ answer, collected = null }, row): Row[] => {
    const image = {
      ...{ id: secrets.maskCredentials(dataset.ids[row]!), label: null, score: null, feature: null },
      ...{ status: "answered", capped: false, error: null, model: answer.model ?? null, collected },
    };
    if (isFailure(answer))
      return [
        {
          ...image,
          status: answer.refused ? "refused" : "failed",
          error: secrets.mask(messageOf(answer.error)),
        },
      ];
    const lists = {
      labels: answer.labels,
      objects: answer.objects,
      faces: answer.faces?.flatMap(faceLabels),
    };
    return Object.entries(lists).flatMap(([feature, list]): Row[] => {
      const own = {
        ...image,
        feature,
        status: answer.absent ? "absent" : "answered",
        capped: answer.capped === true,
      };
      if (!list?.length) return list ? [own] : [];
      return list.map(({ name, score }) => ({
        ...own,
        label: name,
        score: typeof score === "number" ? Math.round(score * SCORE_UNIT) / SCORE_UNIT : null,
      }));
    });
  });
  return {
    provider: provider.name,
    dataset: dataset.name,
    columns: EXPORT_COLUMNS,
    rows,
    unit: "image",
    items: answers.length,
    minScore: provider.settings.minScore,
    failed: failures.length,
    uncollected: failures.filter((error) => error === NOT_ASKED).length,
  };
}
