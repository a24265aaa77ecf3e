/** Loading Vega and drawing charts take as long as a small audit, so `evenhand run` does both on another thread. */
import { Worker } from "node:worker_threads";
import type { DrawChart } from "@evenhand/report/draw";

/** The thread answers each request, in order. */
export type ChartReply = { layouts: string[] } | { error: string };

/**
 * Starts a thread that lasts as long as the process, but keeps it alive only while a chart is being drawn.
 * @param script The bundle of chart-worker.ts.
 */
export function startChartThread(script: URL): DrawChart {
  // Node's default would let the thread's garbage take 48 MB.
  const worker = new Worker(script, { resourceLimits: { maxYoungGenerationSizeMb: 6 } });
  const waiting: ((reply: ChartReply) => void)[] = [];
  let failure: ChartReply | undefined;
  worker.on("message", (reply: ChartReply) => {
    waiting.shift()!(reply);
    if (waiting.length === 0) worker.unref();
  });
  worker.on("error", ({ message }) => {
    failure = { error: message };
    for (const answer of waiting.splice(0)) answer(failure);
  });
  worker.unref();

  return async (...request) => {
    const reply =
      failure ??
      (await new Promise<ChartReply>((resolve) => {
        worker.postMessage(request);
        worker.ref();
        waiting.push(resolve);
      }));
    if ("error" in reply) throw new Error(reply.error);
    return reply.layouts;
  };
}
