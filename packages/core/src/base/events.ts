import type { Estimate, Unit } from "./estimate.js";

export interface ProgressEvent {
  /** With those that failed, and those that were in the store. */
  done: number;
  failed: number;
  total: number;
  stored: number;
  /** Per second, lately. */
  rate: number;
  secondsLeft?: number;
  /** The last event for this work, whether or not all was done. */
  ended: boolean;
}

/**
 * A cancel that finds calls under way is `waiting` for them. Then they have `finished`, with every answer kept;
 * or some were `lost`, to a deadline or a failed write; or they were `abandoned`.
 */
export type CancelState = "waiting" | "finished" | "lost" | "abandoned";

/** What a run reports while it works. With `--json`, each is a line of standard output. */
export type RunEvent =
  | { type: "download"; path: string; from: string }
  | ({ type: "images"; step: "download" | "read"; dataset: string } & ProgressEvent)
  | ({ type: "plan" } & Estimate)
  | ({ type: "progress"; provider: string; dataset: string; unit: Unit } & ProgressEvent)
  | { type: "result"; id: string; status: "ok" | "failed" }
  | {
      type: "cancel";
      /** The provider's name, or "worker". */
      source: string;
      state: CancelState;
      /** While `waiting`, the images or words under way. After that, those that may be billed again. */
      items: number;
      unit: Unit;
      message: string;
    }
  | { type: "log"; level: "debug" | "info"; source: string; message: string };

export type Emit = (event: RunEvent) => void;
