import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { EditorReply, EngineEvent } from "@evenhand/cli/protocol";

export type Done = Extract<EngineEvent, { type: "done" }>;

export interface LaunchOptions {
  node: string;
  script: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  log(line: string): void;
}

export interface EngineProcess {
  /** The engine's `done` event. Rejects if the process ends without one. */
  done: Promise<Done>;
  reply(reply: EditorReply): void;
  kill(signal?: NodeJS.Signals): void;
}

/** Starts a script that prints events as JSON Lines. Whatever else it prints, as a plugin may, goes to the log. */
export function startEngine<Event extends { type: string } = EngineEvent>(
  { node, script, cwd, env, ...launch }: LaunchOptions,
  args: readonly string[],
  onEvent: (event: Event) => void,
  input?: string,
): EngineProcess {
  const child = spawn(node, [script, ...args], {
    cwd,
    env: { ...env, ELECTRON_RUN_AS_NODE: "1" },
    windowsHide: true,
  });
  let last: Done | undefined;
  createInterface({ input: child.stderr }).on("line", (line) => launch.log(line));
  createInterface({ input: child.stdout }).on("line", (line) => {
    const event = parseEvent(line);
    if (!event) launch.log(line);
    else if (event.type === "done") last = event as Done;
    else onEvent(event as Event);
  });
  // A write to a process that has ended fails, and `close` then says why it ended.
  child.stdin.on("error", () => undefined);
  if (input !== undefined) child.stdin.end(input);
  return {
    done: new Promise((resolve, reject) => {
      child.on("error", ({ message }) =>
        reject(new Error(`The Evenhand engine could not be started: ${message}.`)),
      );
      child.on("close", (code, signal) =>
        last
          ? resolve(last)
          : reject(new Error(`The Evenhand engine stopped unexpectedly (${signal ?? `exit code ${code}`}).`)),
      );
    }),
    reply: (reply) => void child.stdin.write(`${reply}\n`),
    kill: (signal = "SIGKILL") => void child.kill(signal),
  };
}

function parseEvent(line: string): { type: string } | undefined {
  try {
    // A plugin may have printed text with no newline before the event.
    const event = JSON.parse(line.slice(Math.max(0, line.indexOf('{"type":')))) as { type?: unknown } | null;
    return typeof event?.type === "string" ? (event as { type: string }) : undefined;
  } catch {
    return undefined;
  }
}
