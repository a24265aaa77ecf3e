import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { Queue } from "bullmq";
import { runAudit } from "evenhand";
import { ProviderError } from "evenhand/plugin";
import { fakeClock } from "evenhand/testing";
import { describe, expect, it, onTestFinished } from "vitest";
import { csv, folderWith, serve, times } from "#support";
import { fakeProvider, gallery, picture, sha256, simulatedLabels } from "#support/images";
import { describeRedis, runOn, startRedis, until, workerOn } from "#support/queue";
import { query } from "#support/store";
import { aliasOf } from "../src/queue/identity.js";
import { readReply } from "../src/queue/messages.js";

const IMAGES = 24;
const { files } = await gallery(IMAGES);
const usual = ({ id }) => ({ labels: simulatedLabels(Number(id.slice(1))) });
const definition = { options: { type: "object", properties: { size: { type: "number" } } } };
const ROWS = "SELECT item, outcome, destination, sent, answer, raw FROM answers ORDER BY item";

/** Work that `stopNow` ends without waiting for its calls, as the end of the test does. */
function abandonable(start) {
  const controller = new AbortController();
  const work = start(controller.signal);
  const stopNow = () => (controller.abort(new Error("Abandoned")), work.ended);
  onTestFinished(stopNow);
  return { ...work, stopNow };
}

/** A run and workers of the provider `fake`, in this process, each with a folder of its own. */
async function project({ provider = {}, top = {}, traits = {}, change = {} } = {}) {
  const redis = await startRedis();
  const all = { ...files({ use: "fake", ...provider }, top), ...change };
  const cwd = folderWith(all);
  const own = fakeProvider({ definition, ...traits });
  return {
    redis,
    cwd,
    own,
    copy: () => folderWith(all),
    run: (options = {}) =>
      abandonable((abandon) => runOn(redis, cwd, { plugins: own.plugins, ...options, abandon })),
    worker(more = {}, folder = folderWith(all)) {
      const { asked, plugins } = fakeProvider({ definition, ...traits, ...more });
      return { ...abandonable((abandon) => workerOn(redis, folder, { plugins, abandon })), asked };
    },
    async expectAsLocal(running) {
      const { results, coverage } = await running.ended;
      const folder = folderWith(all);
      const local = await runAudit(folder, {
        out: false,
        plugins: fakeProvider({ definition, ...traits }).plugins,
      });
      expect(JSON.stringify([results, coverage])).toBe(JSON.stringify([local.results, local.coverage]));
      expect([query(cwd, ROWS), own.asked]).toEqual([query(folder, ROWS), []]);
      return coverage[0];
    },
  };
}

/** Answers that are held back until `open` is called. */
function gate(answer = usual) {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, answer: (image) => opened.then(() => answer(image)) };
}

/** A clock on which a minute passes at every look. */
const hurried = (time = Date.now()) => ({
  clock: { now: () => (time += 60_000), sleep: () => setImmediate() },
});

/** The time in milliseconds by Redis's clock, which is the one that paces the workers. */
const timeOn = ({ client }) => client.time().then(([seconds, micros]) => 1000 * seconds + micros / 1000);

const noticeOf = async ({ client }) =>
  JSON.parse(await until(async () => (await client.hvals("evenhand:rounds"))[0]));

describeRedis("calls through a queue", () => {
  it("are retried, halved, packed, refused and failed as in one process", async () => {
    let flaky = 0;
    const answer = (image) => {
      if (image.id === "i3") throw new ProviderError("skip", "Not an image");
      if (image.id === "i4") return { error: "No people", refused: true };
      if (image.id === "i5") return { error: "Unknown" };
      if (image.id === "i6" && flaky++ === 0)
        return { error: new ProviderError("retry", "Busy", { retryAfter: 0.01 }) };
      return { ...usual(image), model: "v1", raw: { seen: image.width } };
    };
    const whole = await picture(8);
    const { run, worker, expectAsLocal } = await project({
      provider: { host: { maxFailed: 0.5 } },
      traits: { answer, limits: { batch: 8, batchBytes: 3.5 * whole.length } },
      change: { "images/i8.png": whole.subarray(0, -40), "images/i9.png": await picture(10) },
    });
    const workers = [worker(), worker()];
    const running = run();
    expect(await expectAsLocal(running)).toMatchObject({ answered: IMAGES - 4 });
    expect(Math.max(...workers.flatMap(({ asked }) => asked.map((ids) => ids.length)))).toBe(3);
    expect(running.log.join()).not.toContain("left out");
  });

  it("keep to one rate limit over all workers, retries included", async () => {
    const starts = [];
    const { redis, run, worker } = await project({ provider: { perSecond: 25, concurrency: 1 } });
    const answer = async (image) => {
      const call = starts.push(await timeOn(redis));
      // The first call keeps its worker busy, so the second must be another's.
      if (call === 1) await until(() => starts.length > 1);
      return call % 6 === 0 ? { error: new ProviderError("retry", "Busy") } : usual(image);
    };
    const workers = times(3, () => worker({ answer }));
    for (const each of workers) await each.says("Ready to run");
    const before = await timeOn(redis);
    expect((await run({ services: { clock: fakeClock(Date.now()) } }).ended).coverage[0].answered).toBe(
      IMAGES,
    );
    expect(starts.length).toBeGreaterThan(IMAGES);
    // A busy machine can only make a call later.
    expect(starts.filter((time, at) => time - before < 40 * (at - 1))).toEqual([]);
    expect(workers.filter(({ asked }) => asked.length).length).toBeGreaterThan(1);
  });

  it("all pause and slow down when one worker is throttled", async () => {
    const { redis, run, worker } = await project({ provider: { perSecond: 1000, concurrency: 1 } });
    const [held, later] = [gate(), []];
    let throttledAt;
    const steady = worker({
      async answer(image) {
        if (throttledAt) later.push(await timeOn(redis));
        return held.answer(image);
      },
    });
    const running = run();
    await until(() => steady.asked.length);
    const throttled = worker({
      async answer(image) {
        if (throttledAt) return held.answer(image);
        throttledAt = await timeOn(redis);
        throw new ProviderError("retry", "Too many", { retryAfter: 0.7, throttled: true });
      },
    });
    const share = async () => redis.client.hget((await redis.client.keys("evenhand:pace:*"))[0], "share");
    expect(Number(await until(share))).toBeCloseTo(0.7);
    held.open();
    expect([(await running.ended).coverage[0].answered, throttled.asked.length > 0]).toEqual([IMAGES, true]);
    expect(Math.min(...later) - throttledAt).toBeGreaterThanOrEqual(699);
  });

  it("stop at the budget, leave no job behind, and carry on in the next run", async () => {
    const { redis, run, worker } = await project({ provider: { price: 100 }, top: { budget: 1.5 } });
    const workers = [worker(), worker()];
    const calls = () => workers.flatMap(({ asked }) => asked).length;
    const first = await run().ended;
    expect([first.exitCode, first.coverage[0].error, calls()]).toEqual([
      1,
      expect.stringContaining("budget of $1.50"),
      15,
    ]);
    expect(await redis.client.keys("evenhand:jobs:*")).toEqual([]);
    expect([(await run().ended).exitCode, calls()]).toEqual([0, IMAGES]);
  });

  it("are a window of the images, and on a cancel only those under way are made and stored", async () => {
    const { redis, cwd, run, worker } = await project({ provider: { concurrency: 1 } });
    const held = gate();
    const { asked, says } = worker(held);
    const running = run();
    const { round } = await noticeOf(redis);
    const jobs = () => redis.client.keys(`evenhand:jobs:${round}:*-*[0-9]`);
    await until(async () => asked.length === 1 && (await jobs()).length === 6);
    const stopped = running.stop();
    await until(async () => (await redis.client.keys("evenhand:jobs:*")).length === 0);
    held.open();
    expect((await stopped).message).toBe("Cancelled");
    await says("Answered for 1 image.");
    expect([asked.length, query(cwd, ROWS).length]).toEqual([1, 1]);
  });

  it("that a cancelled worker has under way are answered before it leaves", async () => {
    const { redis, run, worker, expectAsLocal } = await project({ provider: { concurrency: 1 } });
    const held = gate();
    const leaving = worker(held);
    const running = run();
    await until(() => leaving.asked.length === 1);
    const { round } = await noticeOf(redis);
    const left = leaving.stop();
    await until(async () => !(await redis.client.hexists("evenhand:rounds", round)));
    const other = worker();
    await until(() => other.asked.length === IMAGES - 1);
    held.open();
    await Promise.all([left, expectAsLocal(running)]);
    expect([leaving.asked.length, other.asked.length]).toEqual([1, IMAGES - 1]);
  });

  it("are not waited for after a cancel while Redis is away", async () => {
    const { redis, run, worker } = await project();
    const { asked } = worker(gate());
    const running = run();
    await until(() => asked.length > 0);
    await redis.kill();
    expect((await running.stop()).message).toBe("Cancelled");
  });

  it("are not paid for twice when Redis is emptied in mid-call", async () => {
    const { redis, run, worker, expectAsLocal } = await project({ provider: { concurrency: 1 } });
    const held = gate();
    const { asked } = worker(held);
    const running = run();
    await until(() => asked.length === 1);
    const { round } = await noticeOf(redis);
    await redis.client.flushall();
    await until(async () => (await noticeOf(redis)).round !== round);
    held.open();
    await expectAsLocal(running);
    expect(asked).toHaveLength(IMAGES);
  });

  it.each([
    ["a plain run takes them", [{}], 1],
    ["a refresh does not", [{ refresh: true }], 0],
    ["nor does a run after a refresh that had no queue", [{ refresh: true, queue: undefined }, {}], 0],
  ])("leave late answers in Redis, and %s", async (_, runs, kept) => {
    const stop = { answer: () => Promise.reject(new ProviderError("stop", "Not here")) };
    const { redis, cwd, run, worker } = await project({ traits: stop });
    const first = run();
    const { mailbox } = await noticeOf(redis);
    await first.stop();
    await redis.client.hset(`evenhand:replies:${mailbox}`, {
      late: `${Date.now() - 40 * 86_400_000} ${replyWith({ item: sha256(await picture(0)) })}`,
      malformed: "1 {}",
    });
    worker({ answer: usual });
    for (const options of runs) await run(options).ended;
    const old = query(cwd, "SELECT answer FROM answers WHERE collected < datetime('now', '-39 days')");
    expect([old, query(cwd, ROWS).length]).toEqual([times(kept, () => ({ answer: ROW.answer })), IMAGES]);
  });

  it("that an earlier run left under way are waited for, and one that Redis only remembers is not", async () => {
    const { redis, run, worker, expectAsLocal } = await project({ provider: { concurrency: 1 } });
    const held = gate();
    const { asked } = worker(held);
    const first = run();
    await until(() => asked.length === 1);
    const started = `evenhand:started:${(await noticeOf(redis)).mailbox}`;
    await redis.client.hset(started, "restored", (await redis.client.hvals(started))[0]);
    await first.stopNow();
    const second = run();
    await second.says("Waiting for the calls that an earlier run left");
    held.open();
    await expectAsLocal(second);
    expect(asked).toHaveLength(IMAGES);
  });

  it("go offline only for a provider with no destination", async () => {
    const { run, worker, expectAsLocal } = await project();
    const { asked } = worker();
    const remote = fakeProvider({ definition, destination: "a vendor" });
    const { coverage } = await run({ offline: true, plugins: remote.plugins }).ended;
    expect([coverage[0].error, asked]).toEqual([expect.stringContaining("The run is offline"), []]);
    await expectAsLocal(run({ offline: true }));
  });

  it("find images at URLs by each worker's own download, and send no URL as an id", async () => {
    const site = await serve(async ({ url }, response) => response.end(await picture(Number(url.slice(1)))));
    const people = csv(times(6, (at) => ({ image: `${site}/${at}`, group: "AB"[at % 2] })));
    const { redis, run, worker, expectAsLocal } = await project({
      change: { "people.csv": people },
      traits: { answer: ({ id }) => ({ labels: simulatedLabels(Number(id.at(-1))) }) },
    });
    const running = run();
    const [job] = await until(async () => {
      const keys = await redis.client.keys("evenhand:jobs:*-1");
      return keys.length && keys;
    });
    expect(await redis.client.hget(job, "data")).toMatch(
      /^{"system":"\w{64}","questions":\[{"alias":"\w{24}","sha256":"\w{64}"}\]}$/,
    );
    worker();
    expect(await expectAsLocal(running)).toMatchObject({ answered: 6 });
  });

  it("are made by the run itself for a dataset that names no images", async () => {
    const { cwd, own, run } = await project();
    const audit = join(cwd, "audit.yaml");
    writeFileSync(audit, readFileSync(audit, "utf8").replace("image: image", ""));
    const running = run();
    expect([(await running.ended).exitCode, own.asked.length]).toEqual([0, IMAGES]);
    expect(running.log).toEqual([expect.stringContaining("not through the queue, since d names no images")]);
  });
});

describeRedis("a worker", () => {
  it("takes no job for another system, and both sides say why", async () => {
    const { run, worker } = await project();
    const others = {
      "its options for fake differ": worker({}, folderWith(files({ use: "fake", size: 2 }))),
      "its `images` policy differs": worker(
        {},
        folderWith(files({ use: "fake" }, { images: { maxSide: 900 } })),
      ),
      "its model, script or endpoint differs": worker({ fingerprint: () => "other" }),
    };
    const running = run();
    for (const [why, other] of Object.entries(others)) {
      await running.says(`cannot take these jobs: ${why}.`);
      await other.says(`cannot serve a run: ${why}.`);
    }
    expect(running.log.join()).toContain("Waiting for a worker");
    expect(Object.values(others).flatMap(({ asked }) => asked)).toEqual([]);
  });

  it("refuses foreign and malformed jobs, and carries on", async () => {
    const { redis, run, worker, expectAsLocal } = await project();
    const running = run();
    const { round, run: id, identity } = await noticeOf(redis);
    const image = { alias: aliasOf("i0"), sha256: sha256(await picture(0)) };
    const good = { system: identity.key, questions: [image] };
    const queue = new Queue(round, { connection: redis.client, prefix: "evenhand:jobs" });
    const jobs = [
      "text",
      { ...good, questions: [] },
      { ...good, command: ["node", "tagger.js"] },
      { ...good, questions: [{ ...image, path: "images/i1.png" }] },
      { ...good, questions: [{ ...image, alias: "images/i1.png" }] },
      { ...good, system: "0".repeat(64) },
    ];
    await queue.addBulk(
      jobs.map((data, at) => ({ name: "ask", data, opts: { jobId: `${id}-${9000 + at}` } })),
    );
    await queue.add("ask", good, { jobId: "of-another-run" });
    await queue.close();
    const { asked, log } = worker();
    await expectAsLocal(running);
    expect(asked).toHaveLength(IMAGES);
    expect(log.filter((line) => line.startsWith("Refused")).sort()).toEqual([
      "Refused a job that is for another system.",
      ...times(6, () => "Refused a job that is malformed."),
    ]);
  });

  it.each([
    ["lacks a file", (file) => rmSync(file), "The file does not exist"],
    ["holds another file", async (file) => writeFileSync(file, await picture(99)), "Its file differs"],
  ])("that %s is left out, and the image is not failed", async (_, spoil, cause) => {
    const { copy, run, worker, expectAsLocal } = await project();
    const folder = copy();
    await spoil(join(folder, "images/i5.png"));
    const bad = worker({}, folder);
    const running = run();
    await running.says(`is left out of this run: It has no good copy of the image "i5". ${cause}`);
    await bad.says("it has been left out");
    worker();
    expect(await expectAsLocal(running)).toMatchObject({ answered: IMAGES });
    expect(bad.asked.flat()).not.toContain("i5");
  });

  it("whose calls fail while others' succeed is left out", async () => {
    const { run, worker, expectAsLocal } = await project({
      provider: { concurrency: 2, host: { retries: 50 } },
    });
    const bad = worker({
      answer: () => ({ error: new ProviderError("retry", "No route", { retryAfter: 0.05 }) }),
    });
    const running = run();
    await until(() => new Set(bad.asked.flat()).size >= 8);
    const held = gate();
    let answers = 0;
    worker({ answer: (image) => (answers++ < 10 ? usual(image) : held.answer(image)) });
    await running.says("Its calls fail while others' succeed. No route.");
    held.open();
    await expectAsLocal(running);
  });

  it("stops if its model has changed since it started, and a run that is left with none gives up", async () => {
    const { cwd, run, worker } = await project({ traits: { fingerprint: () => "old" } });
    let version = "old";
    const stale = worker({ fingerprint: () => version });
    await stale.says("Ready to run");
    version = "new";
    const { exitCode, coverage } = await run({ services: hurried() }).ended;
    expect((await stale.ended).message).toContain("has changed since the worker started");
    expect([exitCode, coverage[0].error]).toEqual([
      1,
      expect.stringMatching(/^No worker is left.*has changed/),
    ]);
    expect([stale.asked, query(cwd, ROWS)]).toEqual([[], []]);
  });

  it("does not start without its credentials, or with nothing to run", async () => {
    const { worker } = await project();
    const keyless = worker({ check: () => Promise.reject(new Error("Set FAKE_KEY.")) });
    expect((await keyless.ended).message).toContain('"p": Set FAKE_KEY.');
    const saved = { ...files({ use: "recorded", file: "labels.csv" }), "labels.csv": "id,label\ni0,a\ni1,b" };
    expect((await worker({}, folderWith(saved)).ended).problems[0].message).toContain("nothing to do");
  });

  it("whose reply is about another image stops the provider, and nothing of it is stored", async () => {
    const { redis, cwd, run } = await project();
    const running = run();
    const { mailbox, run: id } = await noticeOf(redis);
    await until(async () => (await redis.client.keys("evenhand:jobs:*-1")).length);
    await redis.client.hset(`evenhand:replies:${mailbox}`, `${id}-1`, `1 ${replyWith({})}`);
    const { exitCode, coverage } = await running.ended;
    expect([exitCode, coverage[0].error, query(cwd, ROWS)]).toEqual([
      1,
      expect.stringContaining("malformed"),
      [],
    ]);
  });
});

const ROW = {
  item: "0".repeat(64),
  outcome: "answered",
  destination: null,
  sent: '{"format":"png","width":100,"height":120,"steps":[]}',
  answer: '{"labels":[{"name":"late","score":0.5}]}',
  raw: null,
};
const replyWith = (change) =>
  JSON.stringify({ worker: "0".repeat(24), tried: [{ row: { ...ROW, ...change } }], lacking: [] });

describe("a reply", () => {
  it.each([
    [{}, true],
    [{ outcome: "refused", answer: '{"error":"No","refused":true}' }, true],
    [{ answer: "{}" }, false],
    [{ answer: "{" }, false],
    [{ answer: '{"labels":[{"name":"a","score":97}]}' }, false],
    [{ answer: '{"error":"No"}' }, false],
    [{ outcome: "skipped" }, false],
    [{ sent: '{"steps":["other"]}' }, false],
    [{ collected: "2020" }, false],
  ])("with a row of %j is accepted: %s", (change, accepted) => {
    expect(readReply(replyWith(change)) !== undefined).toBe(accepted);
  });
});
