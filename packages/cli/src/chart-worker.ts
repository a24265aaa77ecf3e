/** Becomes chart-worker.js, the script of the thread that chart-thread.ts starts. */
import { on } from "node:events";
import { parentPort } from "node:worker_threads";
import { drawChart, loadChartLibrary, type DrawChart } from "@evenhand/report/draw";
import type { ChartReply } from "./chart-thread.js";

await loadChartLibrary();
for await (const [request] of on(parentPort!, "message")) {
  const reply: ChartReply = await drawChart(...(request as Parameters<DrawChart>)).then(
    (layouts) => ({ layouts }),
    (error: Error) => ({ error: error.message }),
  );
  parentPort!.postMessage(reply);
}
