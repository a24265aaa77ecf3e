import { AuditError, EXIT } from "@evenhand/core";
import { runWorker } from "../api.js";
import { printEvent } from "../console.js";
import { runInterruptibly } from "../interaction.js";
import { createEventPrinter } from "../progress.js";
import { queueAddress } from "../queue-address.js";
import type { RunFlags } from "./run.js";

/** Ctrl-C is how a worker is meant to end, so it exits with 0. */
export async function worker(
  target: string,
  { json, queue, ...flags }: Pick<RunFlags, "queue" | "offline" | "mirror" | "json">,
): Promise<number> {
  // The usual error for a missing audit file would print this URL, with its password.
  if (/^rediss?:\/\//i.test(target)) {
    const message = "the queue's address was given in place of the audit file.";
    throw new AuditError([
      { severity: "error", file: process.cwd(), message, fix: "Put --queue before it." },
    ]);
  }
  const onEvent = json ? printEvent : createEventPrinter();
  await runInterruptibly((signal, abandon) =>
    runWorker(target, { ...flags, queue: queueAddress(queue), signal, abandon, onEvent }),
  );
  if (json) printEvent({ type: "done", exitCode: EXIT.ok });
  return EXIT.ok;
}
