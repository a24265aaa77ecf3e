import { pMapIterable } from "p-map";
import { withoutPixels } from "../answers/collection.js";
import { batchesOf } from "../calls/batches.js";
import { cancellationOf } from "../calls/cancel.js";
import { dispatch } from "../calls/dispatch.js";
import type { Answer } from "../contract/provider.js";
import { Clock } from "../contract/services.js";
import { withPluginErrors } from "../host/plugin-errors.js";
import { limitsOf, priceOf } from "./limits.js";
import { annotate, loadedOf, rowOf, type Loaded } from "./respond.js";
import type { Tally } from "./tally.js";
import type { Live, Pending, Task } from "./task.js";

/** Asks about these images, in this process. */
export async function ask(live: Live, task: Task, pending: readonly Pending[], tally: Tally): Promise<void> {
  const { session } = live;
  const { container, signal, registry } = session;
  const { provider } = task;
  const instance = task.instance!;
  const limits = limitsOf(provider, instance);
  const clock = container.resolve<Clock>(Clock);

  // An image takes several turns of the event loop to prepare, and many calls make those turns long.
  const ahead = Math.min(16, Math.max(4, limits.concurrency / 8));

  async function* readable(): AsyncGenerator<Loaded> {
    for await (const loaded of pMapIterable(pending, (each) => load(live, each), {
      concurrency: Math.ceil(ahead),
    })) {
      if ("image" in loaded) yield loaded;
      else tally.unreadable(loaded.item, loaded.fault);
    }
  }

  await withPluginErrors(registry, provider.definition, signal, () => instance.ready?.({ signal }));
  await dispatch<Loaded, Answer>(
    {
      batches: batchesOf(readable(), limits, ({ size }) => size),
      call: (items, callSignal) => annotate(session, provider, items, callSignal),
      settle(settled) {
        const collected = new Date(clock.now()).toISOString();
        return tally.record(settled.map((each) => ({ ...rowOf(session, provider, each), collected })));
      },
      shouldGiveUp: tally.shouldGiveUp,
    },
    {
      ...limits,
      spending: { budget: live.budget, perThousand: priceOf(provider, instance)?.perThousand ?? 0 },
      clock,
      ...cancellationOf(session, provider.name, "image"),
    },
  );
}

async function load({ library }: Live, pending: Pending): Promise<Loaded | { item: string; fault: string }> {
  const { id, file, sha256: item } = pending;
  if (file === "") return { item, image: withoutPixels(id), size: 0 };
  const loaded = await library.load(pending);
  return "fault" in loaded ? { item, fault: loaded.fault } : loadedOf(id, item, loaded);
}
