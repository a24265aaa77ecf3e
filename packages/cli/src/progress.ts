import type { RunEvent } from "@evenhand/core";
import { counted, grouped } from "@evenhand/core/results";
import { plainText } from "@evenhand/report";
import { printError } from "./console.js";

type Progress = Extract<RunEvent, { done: number }>;

/** How often progress is printed when standard error is not a terminal. A terminal's bar is redrawn at every event. */
const LOG_EVERY_MS = 15_000;
/** How many downloads get a line of their own. An audit may list hundreds. */
const NAMED_DOWNLOADS = 3;
const BAR_WIDTH = 20;
const CLEAR_LINE = "\r\x1b[K";

/** Shows a run's events on standard error. */
export function createEventPrinter(): (event: RunEvent) => void {
  const { stderr } = process;
  const isTerminal = stderr.isTTY && process.env.TERM !== "dumb";
  let lastLoggedAt = Date.now();
  let downloads = 0;
  const printLine = (text: string) => {
    if (isTerminal) stderr.write(CLEAR_LINE);
    printError(text);
    lastLoggedAt = Date.now();
  };
  return (event) => {
    if (event.type === "download") {
      if (++downloads <= NAMED_DOWNLOADS) printLine(`Fetching ${event.path} from ${event.from}`);
      else if (downloads === NAMED_DOWNLOADS + 1) printLine("Fetching the audit's other downloads");
      else if (Date.now() - lastLoggedAt > LOG_EVERY_MS) printLine(`Fetching file ${grouped(downloads)}`);
    }
    if (event.type === "log" && (event.level === "info" || process.env.EVENHAND_DEBUG))
      printLine(`${event.source}: ${event.message}`);
    if (event.type === "cancel")
      printLine(
        `${event.source}: ${event.message}${event.state === "waiting" ? " Press Ctrl-C again to stop now." : ""}`,
      );
    if (event.type !== "progress" && event.type !== "images") return;
    if (event.ended) printLine(formatSummary(event));
    else if (isTerminal) stderr.write(CLEAR_LINE + plainText(statusOf(event, stderr.columns || 80)));
    else if (Date.now() - lastLoggedAt > LOG_EVERY_MS) printLine(statusOf(event));
  };
}

function subjectOf(event: Progress): string {
  return event.type === "progress" ? event.provider : event.step === "download" ? "Downloading" : "Reading";
}

function formatSummary(event: Progress): string {
  const { done, total, stored, failed, dataset } = event;
  const whole =
    event.type === "progress" && event.unit === "word"
      ? counted(total, "word")
      : `${counted(total, event.type === "progress" ? event.unit : "image")} of ${dataset}`;
  const images = done < total ? `${grouped(done)} of ${whole}` : whole;
  return `${subjectOf(event)}: ${images}, ${stored ? `${grouped(stored)} from the store, ` : ""}${grouped(failed)} failed`;
}

/** A line of progress. Given a `width`, the line has a bar and is cut to fit. */
export function statusOf(event: Progress, width?: number): string {
  const { done, total, failed, rate, secondsLeft } = event;
  const speed = `${rate >= 10 ? Math.round(rate) : rate.toFixed(1)}/s`;
  const left = secondsLeft === undefined ? "" : `, ${formatDuration(secondsLeft)} left`;
  const text = `${grouped(done)} of ${grouped(total)}, ${speed}${left}, ${grouped(failed)} failed`;
  if (width === undefined) return `${subjectOf(event)}: ${text}`;
  const size = Math.max(0, Math.min(BAR_WIDTH, width - subjectOf(event).length - text.length - 5));
  const filled = Math.floor((size * done) / total);
  return `${subjectOf(event)} [${"#".repeat(filled)}${"-".repeat(size - filled)}] ${text}`.slice(
    0,
    width - 1,
  );
}

export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
