/** What an editor and the command line say to each other. It holds no code but one number, so an editor may bundle it. */
import type { Estimate, Inspection, Problem, RunEvent } from "@evenhand/core";

/**
 * The protocol's version. It goes up when an editor built for the last version could no longer drive this engine. The package's manifest
 * repeats it as `evenhand.editorProtocol`, so that an editor can tell without running anything.
 */
export const EDITOR_PROTOCOL = 1;

/** `store` is set if the problem is that the store cannot be used, and says why. */
export type EngineProblem = Problem & { store?: "damaged" | "empty" | "newer" };

/** A line of standard output under `--json`. */
export type EngineEvent =
  | Exclude<RunEvent, { type: "plan" }>
  | ({ type: "plan"; text?: string } & Estimate)
  | ({ type: "confirm"; text: string } & Estimate)
  | ({ type: "problem" } & EngineProblem)
  | ({ type: "inspection" } & Inspection)
  | { type: "done"; exitCode: number; out?: string; results?: string; report?: string; error?: string };

/** A line of standard input under `run --editor`. `cancel`, or the end of input, waits for the calls under way; `stop` abandons them. */
export type EditorReply = "yes" | "no" | "cancel" | "stop";

export type { ColumnOutline, Inspection, Problem } from "@evenhand/core";
