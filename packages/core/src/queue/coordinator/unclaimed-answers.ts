import { setTimeout } from "node:timers/promises";
import type { NewRow } from "../../store/rows.js";
import type { ReplyStore } from "./reply-store.js";
import type { WorkerMonitor } from "./worker-monitor.js";

const POLL_MS = 200;

/**
 * The answers that workers finished after an earlier run had ended, by checksum, with the jobs that hold
 * them. It first waits for that run's calls that are still under way, which would otherwise be paid for twice.
 * @param now The time by this machine's clock, since Redis's may differ.
 */
export async function fetchUnclaimedAnswers(
  replies: ReplyStore,
  monitor: WorkerMonitor,
  { signal, now, onWait }: { signal: AbortSignal; now: () => number; onWait: () => void },
): Promise<{ rows: Map<string, NewRow>; jobs: string[] }> {
  for (let polls = 0; ; polls++) {
    await monitor.refresh();
    const started = await replies.started();
    if (![...started.values()].some((mark) => monitor.isUnderWay(mark))) {
      replies.discardStarts([...started.keys()]);
      break;
    }
    if (polls === 0) onWait();
    await setTimeout(POLL_MS, undefined, { signal });
  }

  const jobs = await replies.repliedJobs();
  const found = await Promise.all(jobs.map((job) => replies.read(job)));
  const [redisNow, localNow] = [await replies.now(), now()];
  const rows = new Map<string, NewRow>();
  for (const { time, reply } of found.filter((each) => each !== undefined)) {
    for (const { row, whole } of reply?.tried ?? []) {
      // A failure that the run would have retried, or a batch that it would have split, is no final answer.
      if (row.outcome === "failed" || (whole && reply!.tried.length > 1)) continue;
      rows.set(row.item, {
        ...row,
        collected: new Date(localNow - Math.max(0, redisNow - time)).toISOString(),
      });
    }
  }
  return { rows, jobs };
}
