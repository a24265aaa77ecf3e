import type { EngineEvent } from "@evenhand/cli/protocol";
import * as vscode from "vscode";
import { escapeLinks } from "../engine/engines.js";
import type { EngineProcess } from "../engine/process.js";

export type Command = "run" | "plan" | "install";

type CancelEvent = Extract<EngineEvent, { type: "cancel" }>;

/** "Stop now" is offered after this long even if the engine is too busy to say what it is waiting for. */
const OFFER_AFTER_MS = 3000;
/** How long the engine has to end after "Stop now". Its store survives a kill. */
const KILL_AFTER_MS = 5000;

/** The two steps by which a user ends one engine process: Cancel waits for the calls under way, and "Stop now" does not. */
export class Cancellation {
  isRequested = false;
  private isStopping = false;
  private hasOffered = false;
  private hasEnded = false;
  private child?: EngineProcess;
  private lastEvent?: CancelEvent;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly command: Command,
    private readonly onRequest: () => void,
  ) {}

  /** Also passes on a cancel that came before the process started. */
  attach(child: EngineProcess): void {
    this.child = child;
    const end = () => {
      this.hasEnded = true;
      clearTimeout(this.timer);
    };
    child.done.then(end, end);
    if (this.isRequested) this.signalEngine();
  }

  cancel(): void {
    if (this.isRequested) return;
    this.isRequested = true;
    this.onRequest();
    this.signalEngine();
  }

  stopNow(): void {
    if (this.isStopping || this.hasEnded) return;
    this.isRequested = this.isStopping = true;
    this.signalEngine();
  }

  handleEvent(event: CancelEvent): void {
    this.lastEvent = event;
    if (event.state === "waiting") this.offerToStop(event.message);
  }

  /** Says how the run ended. Only the engine knows what became of its calls, so its words are passed on. */
  report({ exitedCleanly }: { exitedCleanly: boolean }): void {
    if (this.command !== "run") return;
    const { state, message } = this.lastEvent ?? {};
    const isUnknown = state === "waiting" || (state === undefined && !exitedCleanly);
    const calls = isUnknown ? "Any calls that were under way may be billed again." : message;
    const text = escapeLinks(
      ["The run was cancelled.", calls, "The next run carries on from the answers that are stored."]
        .filter(Boolean)
        .join(" "),
    );
    if (isUnknown || state === "lost" || state === "abandoned") void vscode.window.showWarningMessage(text);
    else void vscode.window.showInformationMessage(text);
  }

  private signalEngine(): void {
    const { child } = this;
    if (!child || this.hasEnded) return;
    // Only a run has calls to wait for. An install must be left to end npm and remove what it had written.
    if (this.command !== "run") return child.kill(this.command === "install" ? "SIGTERM" : "SIGKILL");
    clearTimeout(this.timer);
    // An earlier release of the engine knows only `cancel`.
    child.reply("cancel");
    if (this.isStopping) child.reply("stop");
    this.timer = this.isStopping
      ? setTimeout(() => child.kill(), KILL_AFTER_MS)
      : setTimeout(() => this.offerToStop("The run is finishing the work in hand."), OFFER_AFTER_MS);
  }

  private offerToStop(message: string): void {
    if (this.hasOffered || this.isStopping) return;
    this.hasOffered = true;
    void vscode.window
      .showWarningMessage(escapeLinks(`${message} Calls that you stop now may be billed again.`), "Stop now")
      .then((choice) => choice && this.stopNow());
  }
}
