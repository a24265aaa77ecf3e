import { expect, it } from "vitest";
import { folderWith } from "#support";
import { fakeProvider, gallery } from "#support/images";
import { describeRedis, freePort, runOn, startRedis, workerOn } from "#support/queue";

const { files } = await gallery(4);
const { plugins } = fakeProvider();
const folder = () => folderWith(files({ use: "fake" }));

describeRedis("a queue's server", () => {
  it.each([
    ["allkeys-lru", true],
    ["noeviction", false],
  ])("with the policy %s is warned of: %s", async (policy, warns) => {
    const redis = await startRedis({ settings: ["--maxmemory-policy", policy] });
    const [worker, run] = [workerOn(redis, folder(), { plugins }), runOn(redis, folder(), { plugins })];
    expect((await run.ended).exitCode).toBe(0);
    for (const { log } of [worker, run]) expect(log.join().includes("noeviction")).toBe(warns);
  });

  it("is refused in plain words if it is a cluster", async () => {
    const redis = await startRedis({
      settings: ["--cluster-enabled", "yes", "--cluster-port", String(await freePort())],
    });
    const [worker, run] = [workerOn(redis, folder(), { plugins }), runOn(redis, folder(), { plugins })];
    for (const ended of [await worker.ended, await run.ended])
      expect(ended.message ?? ended.coverage[0].error).toMatch(/is a cluster.*single Redis/);
  });
});
