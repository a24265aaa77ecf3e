import type { Unit } from "../base/estimate.js";
import type { CancelState } from "../base/events.js";
import { counted } from "../contract/text.js";
import type { Session } from "../host/session.js";

/** The two steps of a cancel, as the code that makes calls sees them. */
export interface Cancellation {
  /** Once aborted, no call or retry starts. Calls under way run to their answer or their deadline. */
  signal: AbortSignal;
  /** Once aborted, calls under way are cut short. It never aborts without `signal`. */
  abandon?: AbortSignal;
  /** Called with `waiting` if a cancel finds calls under way, and again with how the wait ended. */
  onCancel?(state: CancelState, items: number): void;
}

/** Who makes the calls: this run, the workers of this run, or this worker. */
type Caller = "run" | "queue" | "worker";

/** A session's cancellation, which tells the user what becomes of the calls under way. */
export function createCancellation(
  { signal, abandon, emit }: Pick<Session, "signal" | "abandon" | "emit">,
  source: string,
  unit: Unit,
  caller: Caller = "run",
): Required<Cancellation> {
  return {
    signal,
    abandon,
    onCancel(state, items) {
      const message = describeCancel(state, counted(items, unit), caller);
      emit({ type: "cancel", source, state, items, unit, message });
    },
  };
}

function describeCancel(state: CancelState, items: string, caller: Caller): string {
  switch (state) {
    case "waiting":
      // A run does not know which of its jobs the workers have started.
      return `No new call will start. Waiting for ${
        caller === "queue" ? "the workers' calls under way" : `the calls under way, about ${items}`
      }, so that their answers are kept.`;
    case "finished":
      return `The calls under way have ended, and their answers are ${caller === "worker" ? "on the queue" : "stored"}.`;
    case "lost":
      return `The calls under way have ended, but ${items} got no answer that could be stored, and may be billed again.`;
    case "abandoned":
      return caller === "queue"
        ? `Stopped waiting. The workers leave their answers on the queue for the next run. If they stop too, up to ${items} may be billed again.`
        : `Abandoned the calls under way: ${items} may be billed again.`;
  }
}
