import type { Unit } from "../base/estimate.js";
import type { QuestionSet } from "../datasets/question-set.js";
import type { Progress } from "../host/progress.js";
import type { PlannedProvider } from "../plan/providers.js";
import type { System } from "../store/key.js";
import type { NewRow } from "../store/rows.js";
import type { SaveOptions, Store } from "../store/store.js";
import { maxFailedOf } from "./limits.js";

/** Enough to tell a wrong setting from a run of bad questions. */
const ALL_REJECTED_AFTER = 20;

/**
 * Takes what becomes of each of a task's pending questions to the store, wherever it was asked. Until the
 * system has answered something, a rejection may be the fault of a setting and not of the question, so it
 * is held back, and a refresh retires nothing.
 */
export class AnswerWriter {
  /** By key, the outcomes of this run that the store does not hold. */
  readonly unsaved = new Map<string, NewRow>();
  /** By key, why a question's image turned out to be unreadable. */
  readonly faults = new Map<string, string>();

  /** @param hasAnswered The system has answered something, in this run or an earlier one. */
  constructor(
    private readonly store: Store,
    private readonly task: { provider: PlannedProvider; dataset?: QuestionSet; system?: System; unit: Unit },
    private readonly progress: Progress,
    private unasked: number,
    private hasAnswered: boolean,
  ) {}

  unreadable(item: string, cause: string): void {
    this.faults.set(item, cause);
    this.unasked--;
    this.progress.add(1, 1);
  }

  async record(rows: readonly NewRow[], options?: SaveOptions): Promise<void> {
    const failed = rows.filter(({ outcome }) => outcome === "skipped" || outcome === "failed");
    this.unasked -= rows.length;
    this.hasAnswered ||= failed.length < rows.length;
    for (const row of rows) this.unsaved.set(row.item, row);
    if (!this.hasAnswered) this.stopIfAllRejected();
    else if (this.task.system) {
      const ready = [...this.unsaved.values()];
      this.unsaved.clear();
      await this.store.save(this.task.system, ready, options);
    }
    this.progress.add(rows.length, failed.length);
  }

  /** A few rows that always fail are no reason to lose the results of all the others. One word is. */
  readonly shouldGiveUp = (): boolean => {
    const { provider, dataset } = this.task;
    return this.unasked > maxFailedOf(provider) * (dataset?.ids.length ?? 0);
  };

  private stopIfAllRejected(): void {
    const rejected = [...this.unsaved.values()].filter(({ outcome }) => outcome === "skipped");
    if (rejected.length < ALL_REJECTED_AFTER) return;
    const { error } = JSON.parse(rejected[0]!.answer) as { error: string };
    throw new Error(
      `It rejected every ${this.task.unit} that it was sent, so a setting is probably wrong. It said: ${error}`,
    );
  }
}
