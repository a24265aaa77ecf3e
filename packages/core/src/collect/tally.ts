import type { Progress } from "../host/progress.js";
import type { NewRow } from "../store/rows.js";
import type { AnswerWriter } from "./answer-writer.js";
import { MAX_FAILED } from "./limits.js";
import type { Task } from "./task.js";

/** Takes what becomes of each of a task's pending images, wherever it was asked about. */
export class Tally {
  /** By checksum, why an image turned out to be unreadable. */
  readonly faults = new Map<string, string>();

  constructor(
    private readonly task: Task,
    private readonly writer: AnswerWriter,
    private readonly progress: Progress,
    private unasked: number,
  ) {}

  unreadable(item: string, cause: string): void {
    this.faults.set(item, cause);
    this.unasked--;
    this.progress.add(1, 1);
  }

  async record(rows: readonly NewRow[]): Promise<void> {
    this.unasked -= rows.length;
    await this.writer.record(rows);
    const failed = rows.filter(({ outcome }) => outcome === "skipped" || outcome === "failed");
    this.progress.add(rows.length, failed.length);
  }

  /** A few images that always fail are no reason to lose the results of all the others. */
  readonly shouldGiveUp = (): boolean => {
    const { provider, dataset } = this.task;
    return this.unasked > (provider.settings.host?.maxFailed ?? MAX_FAILED) * dataset.ids.length;
  };
}
