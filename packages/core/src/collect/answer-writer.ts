import type { Session } from "../host/session.js";
import type { System } from "../store/key.js";
import type { NewRow, StoredRow } from "../store/rows.js";
import type { Store } from "../store/store.js";

/** Enough to tell a wrong setting from a run of bad images. */
const ALL_REJECTED_AFTER = 20;

/**
 * Takes one task's outcomes to the store. Until the system has answered something, a rejection may
 * be the fault of a setting and not of the image, so it is held back, and a refresh retires nothing.
 */
export class AnswerWriter {
  /** Outcomes of this run that the store does not hold. */
  readonly unsaved = new Map<string, NewRow>();

  constructor(
    private readonly store: Store,
    private readonly system: System | undefined,
    private proven: boolean,
  ) {}

  async record(rows: readonly NewRow[]): Promise<void> {
    this.proven ||= rows.some(({ outcome }) => outcome === "answered" || outcome === "refused");
    for (const row of rows) this.unsaved.set(row.item, row);
    if (!this.proven) return this.stopIfAllRejected();
    if (!this.system) return;
    const ready = [...this.unsaved.values()];
    this.unsaved.clear();
    await this.store.save(this.system, ready);
  }

  private stopIfAllRejected(): void {
    const rejected = [...this.unsaved.values()].filter(({ outcome }) => outcome === "skipped");
    if (rejected.length < ALL_REJECTED_AFTER) return;
    const { error } = JSON.parse(rejected[0]!.answer) as { error: string };
    throw new Error(
      `It rejected every image that it was sent, so a setting is probably wrong. It said: ${error}`,
    );
  }
}

/** A response as JSON, with no secret in it. One that JSON cannot hold must not cost its answer. */
export function rawJson(raw: unknown, { secrets }: Session): StoredRow["sent"] {
  if (raw === undefined) return null;
  try {
    return secrets.mask(
      JSON.stringify(raw, (_, value: unknown) => (typeof value === "bigint" ? String(value) : value)),
    );
  } catch {
    return null;
  }
}
