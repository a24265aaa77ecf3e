import { constants } from "node:os";
import { createInterface } from "node:readline";
import type { Estimate, MissingPackage } from "@evenhand/core";
import { printError, printEvent, displayPath } from "./console.js";
import { describeEstimate } from "./estimate.js";
import { installPackage } from "./npm.js";
import type { EditorReply } from "./protocol.js";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Under npx one Ctrl-C arrives twice within this time: from the terminal, and passed on by npm. */
const REPEAT_MS = 300;
/** After a second Ctrl-C, the time that the work has to commit what has arrived and to close its providers. */
const EXIT_WITHIN_MS = 3000;

export class Interrupted extends Error {
  constructor(readonly exitCode: number) {
    super("Interrupted. The next run carries on from the answers that are stored.");
  }
}

/** Runs work that Ctrl-C can stop. The first aborts `signal`, and the second `abandon`. An editor can do the same. */
export async function runInterruptibly<Value>(
  work: (signal: AbortSignal, abandon: AbortSignal) => Promise<Value>,
  editor?: { cancelled: AbortSignal; stopped: AbortSignal },
): Promise<Value> {
  const [cancel, abandon] = [new AbortController(), new AbortController()];
  let firstAt: number | undefined;
  let exitTimer: NodeJS.Timeout | undefined;
  const interrupted = (name: (typeof SIGNALS)[number]) => new Interrupted(128 + constants.signals[name]);
  const stopNow = (reason: Interrupted) => {
    cancel.abort(reason);
    abandon.abort(reason);
    exitTimer ??= setTimeout(() => process.exit(reason.exitCode), EXIT_WITHIN_MS);
  };
  const onSignal = (name: (typeof SIGNALS)[number]) => {
    firstAt ??= performance.now();
    if (performance.now() - firstAt > REPEAT_MS) stopNow(interrupted(name));
    else cancel.abort(interrupted(name));
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  editor?.cancelled.addEventListener("abort", () => cancel.abort(interrupted("SIGINT")));
  editor?.stopped.addEventListener("abort", () => stopNow(interrupted("SIGINT")));
  try {
    return await work(cancel.signal, abandon.signal);
  } catch (error) {
    abandon.signal.throwIfAborted();
    cancel.signal.throwIfAborted();
    throw error;
  } finally {
    clearTimeout(exitTimer);
    for (const name of SIGNALS) process.off(name, onSignal);
  }
}

/** Shows what a run will cost. On a terminal it waits for a yes; a script has nobody to ask, and has `budget`. */
export async function askToSpend(
  estimate: Estimate,
  { ask, quiet, signal }: { ask: boolean; quiet: boolean; signal: AbortSignal },
): Promise<boolean> {
  const asks = ask && process.stdin.isTTY;
  if (asks || !quiet) printError(`${describeEstimate(estimate)}\n`);
  return !asks || askYesOrNo("Send them?", signal);
}

/** Asks whether to replace an empty store file with a new store. Without a terminal, the answer is no. */
export async function askToStartStore(
  file: string,
  { ask, signal }: { ask: boolean; signal: AbortSignal },
): Promise<boolean> {
  if (!ask || !process.stdin.isTTY) return false;
  printError(
    `${displayPath(file)} is an empty file, so any answers that it held are gone from it. A backup may have them.`,
  );
  return askYesOrNo("Start a new store, and pay for every answer again?", signal);
}

/** Offers to install what a run lacks. Without a terminal nothing is installed, and the run names `evenhand install`. */
export async function offerToInstall(
  missing: readonly MissingPackage[],
  { ask, signal }: { ask: boolean; signal: AbortSignal },
): Promise<void> {
  if (!ask || !process.stdin.isTTY) return;
  for (const each of missing) {
    printError(`This audit needs ${each.description}. It would go in ${each.folder}.`);
    if (await askYesOrNo("Install it now?", signal)) await installPackage(each, signal);
  }
}

async function askYesOrNo(question: string, signal: AbortSignal): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, signal });
  const reply = await new Promise<string>((resolve) => {
    terminal.once("close", () => resolve("")).question(`${question} [y/N] `, resolve);
  });
  terminal.close();
  return /^y(es)?$/i.test(reply.trim());
}

/** Reads an editor's replies from standard input. Windows has no signals, and a run must not go on spending after its editor has died. */
export function listenToEditor() {
  const [cancel, stop] = [new AbortController(), new AbortController()];
  let answer: ((yes: boolean) => void) | undefined;
  const handleReply = (reply: EditorReply) => {
    if (reply === "cancel") cancel.abort();
    if (reply === "stop") stop.abort();
    answer?.(reply === "yes");
  };
  createInterface({ input: process.stdin })
    .on("line", (line) => handleReply(line.trim() as EditorReply))
    .on("close", () => handleReply("cancel"));
  return {
    cancelled: cancel.signal,
    stopped: stop.signal,
    confirm(estimate: Estimate): Promise<boolean> | false {
      if (cancel.signal.aborted || stop.signal.aborted) return false;
      printEvent({ type: "confirm", ...estimate, text: describeEstimate(estimate) });
      return new Promise((resolve) => (answer = resolve));
    },
  };
}
