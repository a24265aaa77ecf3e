import type { EngineEvent } from "@evenhand/cli/protocol";
import { grouped } from "@evenhand/core/results";

/** A line for the progress notification, and the share of the current step that is done. */
export function statusOf(event: EngineEvent): { message: string; share?: number } | undefined {
  switch (event.type) {
    case "download":
      return { message: `Fetching ${event.path}` };
    case "log":
      return event.level === "info" ? { message: event.message } : undefined;
    case "result":
      return { message: `Measured ${event.id}` };
    case "images":
    case "progress": {
      const { done, total, failed, secondsLeft = 0 } = event;
      const subject =
        event.type === "progress" ? event.provider : event.step === "download" ? "Downloading" : "Reading";
      const left =
        secondsLeft > 90
          ? `${Math.round(secondsLeft / 60)} min left`
          : secondsLeft > 0 && `${Math.ceil(secondsLeft)} s left`;
      return {
        message: [
          `${subject}: ${grouped(done)} of ${grouped(total)}`,
          left,
          failed > 0 && `${grouped(failed)} failed`,
        ]
          .filter(Boolean)
          .join(", "),
        share: total ? done / total : 1,
      };
    }
    default:
      return undefined;
  }
}
