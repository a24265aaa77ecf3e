import { spawnSync, type ChildProcessWithoutNullStreams } from "node:child_process";
import { createInterface } from "node:readline";
import spawn from "cross-spawn";
import { ProviderError, quoted, type Logger } from "evenhand/plugin";
import { isRecord } from "../../shared/responses/json.js";

type Message = Record<string, unknown>;

interface Running {
  child: ChildProcessWithoutNullStreams;
  waiting: Map<number, { resolve(answer: Message): void; reject(error: Error): void }>;
  ended: Promise<void>;
  /** Once it has been killed, its id may pass to another process. */
  isKilled?: boolean;
}

const EXIT_WAIT_MS = 2000;
const LINES_QUOTED = 3;
/**
 * A terminal sends Ctrl-C to a whole process group, which would end the program in the middle of an answer.
 * So it gets a group of its own, or on Windows a hidden console of its own.
 */
const OWN_GROUP = process.platform !== "win32";

/** A user's program. It is started when first asked, and again after it crashes or hangs. */
export class Program {
  private running?: Running;
  private requests = 0;
  /** Whether the program has reported ready or answered. A crash before that is not caused by an image. */
  private hasStarted = false;

  constructor(
    private readonly words: readonly string[],
    private readonly context: { cwd: string; env?: Record<string, string>; logger: Logger },
  ) {}

  ask(request: Message, signal: AbortSignal): Promise<Message> {
    signal.throwIfAborted();
    const running = (this.running ??= this.start());
    const id = ++this.requests;
    signal.addEventListener("abort", () =>
      this.stop(running, new ProviderError("retry", "The program was restarted")),
    );
    return new Promise((resolve, reject) => {
      running.waiting.set(id, { resolve, reject });
      running.child.stdin.write(`${toAsciiJson({ id, ...request })}\n`);
    });
  }

  /** Closes the program's input, which tells it to exit. */
  async close(): Promise<void> {
    const { running } = this;
    if (!running) return;
    running.child.stdin.end();
    const timer = setTimeout(() => this.stop(running, new Error("The program was closed")), EXIT_WAIT_MS);
    await running.ended;
    clearTimeout(timer);
  }

  private start(): Running {
    const { cwd, env, logger } = this.context;
    const [file, ...args] = this.words;
    // Python would otherwise hold its answers in a buffer, and the run would wait for ever.
    const child = spawn(file!, args, {
      cwd,
      env: { ...process.env, PYTHONUNBUFFERED: "1", ...env },
      detached: OWN_GROUP,
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams;
    const killOnExit = () => kill(child);
    process.on("exit", killOnExit);
    const ended = new Promise<void>((resolve) =>
      child.once("exit", () => resolve()).once("error", () => resolve()),
    );
    const running: Running = { child, waiting: new Map(), ended };
    const said: string[] = [];
    const note = (line: string) => {
      if (line.trim() === "") return;
      logger.debug(line);
      if (said.push(line.trim()) > LINES_QUOTED) said.shift();
    };
    createInterface({ input: child.stderr }).on("line", note);
    createInterface({ input: child.stdout }).on(
      "line",
      (line) => this.handleLine(running, line) || note(line),
    );
    // A broken pipe is reported as the exit that caused it.
    child.stdin.on("error", () => undefined);
    child.on("error", ({ code, message }: NodeJS.ErrnoException) => {
      const cause =
        code === "ENOENT" ? "it was not found" : code === "EACCES" ? "it is not executable" : message;
      this.stop(running, new Error(`The program ${quoted(file!)} could not be started: ${cause}.`));
    });
    child.on("close", (code, signal) => {
      process.off("exit", killOnExit);
      const how = `The program ended (${signal ?? `exit code ${code}`})${this.hasStarted ? "" : " before its first answer"}`;
      this.stop(
        running,
        new ProviderError(
          this.hasStarted ? "retry" : "stop",
          said.length ? `${how}. It last said: ${said.join(" | ")}` : how,
        ),
      );
    });
    return running;
  }

  /** Handles one line of output. False if it is not part of the protocol, such as a library's log line. */
  private handleLine(running: Running, output: string): boolean {
    // Log output with no line end of its own runs into the answer.
    const line = output.trimStart().startsWith("{") ? output : /\{\s*"(id|ready|labels)".*/.exec(output)?.[0];
    if (!line) return false;
    let message: unknown;
    try {
      message = JSON.parse(line);
    } catch {
      if (!/["']id["']/.test(line)) return false;
      this.stop(running, new Error(`The program wrote a line that is not JSON: ${quoted(line)}.`));
    }
    if (!isRecord(message)) return true;
    if (message.ready === true) return (this.hasStarted = true);
    if (!["id", "labels", "objects", "faces", "vectors"].some((key) => key in message)) return false;
    const waiter = running.waiting.get(Number(message.id));
    running.waiting.delete(Number(message.id));
    if (waiter) this.hasStarted = true;
    if (waiter) waiter.resolve(message);
    else
      this.stop(
        running,
        new Error(`The program's answer does not repeat the \`id\` of a request: ${quoted(line)}.`),
      );
    return true;
  }

  private stop(running: Running, reason: Error): void {
    if (this.running === running) this.running = undefined;
    running.child.stdin.destroy();
    if (!running.isKilled) kill(running.child);
    running.isKilled = true;
    for (const waiter of running.waiting.values()) waiter.reject(reason);
    running.waiting.clear();
  }
}

/** JSON that reads the same in any encoding, since Python on Windows does not take its input for UTF-8. */
function toAsciiJson(message: Message): string {
  return JSON.stringify(message).replace(
    /[\u0080-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Ends a program with the processes that it started, as a wrapper script does. They may have outlived it. */
function kill({ pid, exitCode }: ChildProcessWithoutNullStreams): void {
  if (pid === undefined) return;
  try {
    if (OWN_GROUP) process.kill(-pid, "SIGKILL");
    else if (exitCode === null)
      spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
  } catch {
    // It has just ended.
  }
}
