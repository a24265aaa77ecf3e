import type { Unit } from "../base/estimate.js";
import { messageOf } from "../base/problems.js";
import type { Budget } from "../calls/budget.js";
import type { ImagePolicy } from "../config/types.js";
import { compareText } from "../contract/text.js";
import type { QuestionSet } from "../datasets/question-set.js";
import type { AuditOptions, Session } from "../host/session.js";
import type { ImageLibrary } from "../images/library.js";
import { POLICY_VERSION } from "../images/policy.js";
import { wantedFrom, type PlannedMetric } from "../plan/metrics.js";
import type { OpenProvider, ProviderPool } from "../plan/provider-pool.js";
import type { PlannedProvider } from "../plan/providers.js";
import { identifySystem, type System } from "../store/key.js";
import type { StoredOutcome } from "../store/rows.js";
import type { Store } from "../store/store.js";
import type { AnswerWriter } from "./answer-writer.js";
import type { Collected } from "./collected.js";
import { pooledWordQuestions, rowQuestions, type PlannedQuestion, type UnusableRow } from "./questions.js";

/** What the live providers of one stage share. */
export interface CollectContext {
  session: Session;
  pool: ProviderPool;
  store: Store;
  library: ImageLibrary;
  budget: Budget;
  /** What this run has already collected anew, which a second entry for the same system need not. */
  refreshed: Set<string>;
  /** Missing unless the run has a queue. */
  workers?: Workers;
}

/** Other processes, which make a run's calls. */
export interface Workers {
  /** Why they cannot take this task, as a clause. Undefined if they can. */
  declineReason(context: CollectContext, task: Task): Promise<string | undefined>;
  ask(
    context: CollectContext,
    task: Task,
    pending: readonly PlannedQuestion[],
    writer: AnswerWriter,
  ): Promise<void>;
  close(): void;
}

/** A live provider and its questions: a dataset's rows, or the words whose vectors are wanted. */
export interface Task {
  provider: PlannedProvider;
  /** Missing for words. */
  dataset?: QuestionSet;
  /** What plans and progress call the questions: the dataset's name, or "words". */
  subject: string;
  unit: Unit;
  questions: (PlannedQuestion | UnusableRow)[];
  /** Missing if the provider could not be created. `error` then says why. */
  opened?: OpenProvider;
  error?: string;
  /** Missing too for rows with neither image nor text, which leaves nothing to key a stored answer by. */
  system?: System;
}

/** The part of a system's key that says what kind of question it is asked. It must not change between releases. */
export function keyPolicy(kind: "images" | "text" | "words", policy: ImagePolicy): object {
  return kind === "images" ? { version: POLICY_VERSION, ...policy } : { [kind]: 1 };
}

/** Creates the provider, and finds its questions. */
export async function prepareTask(
  { session, pool, library }: CollectContext,
  { provider, dataset }: Pick<Task, "provider" | "dataset">,
  metrics: readonly PlannedMetric[],
  earlier: Collected,
): Promise<Task> {
  let [opened, system, error]: [OpenProvider?, System?, string?] = [];
  let readsText = false;
  try {
    const created = await pool.open(provider, wantedFrom(provider, metrics));
    readsText = Boolean(dataset?.texts) && created.instance.respond !== undefined;
    const kind = dataset ? (dataset.images ? "images" : readsText && "text") : "words";
    const entry = { ...provider, fingerprint: created.fingerprint };
    if (kind) system = await identifySystem(session, entry, keyPolicy(kind, library.policy));
    opened = created;
  } catch (thrown) {
    error = messageOf(thrown);
  }
  const task = { provider, dataset, opened, system, error };
  if (dataset) {
    const questions = await rowQuestions(dataset, library, readsText);
    return { ...task, subject: dataset.name, unit: readsText ? "question" : "image", questions };
  }
  const own = metrics.filter(({ providers }) => providers.includes(provider));
  const questions = opened
    ? pooledWordQuestions(own, opened.instance, earlier.get(provider.name)?.words)
    : [];
  return { ...task, subject: "words", unit: "word", questions };
}

/** Whether a stored outcome saves a call. */
export function isReusable(outcome: StoredOutcome | undefined, { retryFailed }: AuditOptions): boolean {
  return outcome === "answered" || (!retryFailed && (outcome === "refused" || outcome === "skipped"));
}

/** Why a row cannot be asked about, as far as its image's header has been read. */
export function faultOfRow(row: Task["questions"][number], library: ImageLibrary): string | undefined {
  return "fault" in row ? row.fault : row.image && library.faultOf(row.image.sha256);
}

/** The distinct questions that are still to be asked. */
export async function findPending(
  library: ImageLibrary,
  { questions }: Task,
  isSettled: (item: string) => boolean,
): Promise<PlannedQuestion[]> {
  const distinct = new Map<string, PlannedQuestion>();
  for (const question of questions)
    if ("item" in question && !distinct.has(question.item) && !isSettled(question.item))
      distinct.set(question.item, question);
  await library.checkHeaders([...distinct.values()].flatMap(({ image }) => image ?? []));
  return [...distinct.values()].filter((question) => !faultOfRow(question, library));
}

/**
 * Puts a dataset's questions in order of their keys, which shuffles them: if a vendor changes its model in mid-run,
 * the change does not fall between one group and the next.
 */
export function sortForAsking({ dataset, system }: Task, pending: PlannedQuestion[]): PlannedQuestion[] {
  return dataset && system ? pending.sort((a, b) => compareText(a.item, b.item)) : pending;
}
