import { runAudit } from "evenhand";
import { expect, it, onTestFinished } from "vitest";
import { csv, folderWith, times } from "#support";
import { picture } from "#support/images";
import { describeRedis, freePort, runOn, startRedis, until, workerOn } from "#support/queue";
import { query } from "#support/store";
import { isJobData, readReply } from "../src/queue/messages.js";

const ROWS = "SELECT system, item, outcome, sent, answer FROM answers ORDER BY system, item";
const WORDS = { en: ["he", "she", "nurse", "unknown"], de: ["er", "sie"] };
const PEOPLE = times(6, (at) => ({ id: `r${at}`, prompt: `Describe café ${at}`, image: `${at % 2}.png` }));

/** A simulated provider of text and vectors, with metrics that only ask for them. */
function simulated(traits = {}) {
  const calls = [];
  const answer = ({ id, text, image, language, repeat }) => {
    if (language) return { vector: text === "unknown" ? null : [text.length, language.charCodeAt(0)] };
    if (id === "r3") return { error: "No comment", refused: true };
    return { text: `${id}: ${text}`, values: { width: image?.width ?? null, repeat } };
  };
  const respond = async (questions) => {
    calls.push(questions);
    await traits.before?.(questions);
    return questions.map(answer);
  };
  const metric = (id, needs) => ({ id, needs: () => needs, create: () => ({ run: () => ({ tables: {} }) }) });
  const plugin = {
    name: "simulated",
    apiVersion: 1,
    providers: [{ id: "model", capabilities: ["text", "vectors"], create: () => ({ respond, ...traits }) }],
    metrics: [
      metric("rows", { capability: "text" }),
      metric("words", { capability: "vectors", words: WORDS }),
    ],
  };
  return { calls, plugins: [plugin] };
}

async function project(dataset, metrics) {
  const audit = {
    ...(dataset && { datasets: { d: { file: "rows.csv", ...dataset } } }),
    providers: { p: { use: "model" } },
    metrics: Object.fromEntries(metrics.map((use) => [use, { use }])),
  };
  const files = { "rows.csv": csv(PEOPLE), "0.png": await picture(0), "1.png": await picture(1) };
  return folderWith({ ...files, "audit.yaml": JSON.stringify(audit) });
}

async function expectAsLocal(running, cwd, local, rows) {
  expect(await running.ended).toMatchObject({ exitCode: 0 });
  await runAudit(local, { out: false, plugins: simulated().plugins });
  expect(query(cwd, ROWS)).toHaveLength(rows);
  expect(query(cwd, ROWS)).toEqual(query(local, ROWS));
}

async function startWorker(redis, folder, options) {
  const worker = workerOn(redis, folder, options);
  const started = until(() => redis.client.hlen("evenhand:workers"));
  expect(await Promise.race([started, worker.ended])).toBe(1);
}

const TEXT = { text: "prompt" };

describeRedis("questions through a queue", () => {
  it.each([
    ["text", TEXT, ["rows"], 6],
    ["two images, each with three texts", { ...TEXT, image: "image" }, ["rows"], 6],
    ["words", undefined, ["words"], 6],
    ["text and words for one provider", TEXT, ["rows", "words"], 12],
  ])("of %s are asked once by a worker, and stored as in one process", async (_, dataset, metrics, rows) => {
    const redis = await startRedis();
    const [cwd, copy, local] = await Promise.all(times(3, () => project(dataset, metrics)));
    const own = simulated({ check: () => Promise.reject(new Error("Only the worker has the key.")) });
    const remote = simulated();
    await startWorker(redis, copy, { plugins: remote.plugins });
    await expectAsLocal(runOn(redis, cwd, { plugins: own.plugins }), cwd, local, rows);
    await expectAsLocal(runOn(redis, cwd, { plugins: own.plugins }), cwd, local, rows);
    expect([own.calls, remote.calls.flat().length]).toEqual([[], rows]);
    for (const call of remote.calls) expect(new Set(call.map(({ language }) => language)).size).toBe(1);
  });

  it("of words are asked by the run when no worker offers their system, or Redis is down", async () => {
    const redis = await startRedis();
    const other = simulated({ fingerprint: () => "another model" });
    await startWorker(redis, await project(undefined, ["words"]), { plugins: other.plugins });
    const down = { url: `redis://127.0.0.1:${await freePort()}` };
    for (const [queue, why] of [
      [redis, "no worker offers"],
      [down, "the queue is not available"],
    ]) {
      const [cwd, local] = await Promise.all(times(2, () => project(undefined, ["words"])));
      const running = runOn(queue, cwd, { plugins: simulated().plugins });
      await expectAsLocal(running, cwd, local, 6);
      expect(running.log).toEqual([expect.stringContaining(`not through the queue, since ${why}`)]);
    }
    expect(other.calls).toEqual([]);
  });

  it("of words are finished by the run when their last worker goes", async () => {
    const redis = await startRedis();
    const [cwd, copy, local] = await Promise.all(times(3, () => project(undefined, ["words"])));
    const controller = new AbortController();
    onTestFinished(() => controller.abort());
    const remote = simulated({ before: ([{ language }]) => language === "de" && new Promise(() => {}) });
    await startWorker(redis, copy, { plugins: remote.plugins, abandon: controller.signal });
    const own = simulated();
    const running = runOn(redis, cwd, { plugins: own.plugins });
    await until(() => remote.calls.length === 2 && query(cwd, ROWS).length === WORDS.en.length);
    controller.abort();
    await expectAsLocal(running, cwd, local, 6);
    expect(own.calls.flat().map(({ text }) => text)).toEqual(WORDS.de);
  });

  it("carry their repeat to the worker's provider, and back to the row", async () => {
    const redis = await startRedis();
    const [cwd, copy] = await Promise.all(times(2, () => project(TEXT, ["rows"])));
    runOn(redis, cwd, { plugins: simulated().plugins });
    // The run's first job is made a third repeat before any worker takes it.
    const key = await until(async () => (await redis.client.keys("evenhand:jobs:*-1"))[0]);
    const data = JSON.parse(await redis.client.hget(key, "data"));
    data.questions[0].repeat = 2;
    await redis.client.hset(key, "data", JSON.stringify(data));
    const remote = simulated();
    workerOn(redis, copy, { plugins: remote.plugins });
    await until(() => query(cwd, ROWS).length === 6);
    const { item, text } = data.questions[0];
    expect(remote.calls.flat().filter(({ repeat }) => repeat === 2)).toMatchObject([{ text }]);
    expect(JSON.parse(query(cwd, ROWS).find((row) => row.item === item).sent)).toEqual({ text, repeat: 2 });
  });
});

const KEY = "0".repeat(64);
const WORD = '["en",0,"he"]';

it.each([
  [{ id: "r0", item: KEY, text: "Hello", repeat: 1 }, true],
  [{ alias: "0".repeat(24), sha256: KEY, item: KEY, text: "Hello", repeat: 1 }, true],
  [{ id: "he", item: WORD, text: "he", repeat: 0, language: "en", replicate: 0 }, true],
  [{ id: "r0", item: KEY, repeat: 0 }, false],
  [{ id: "r0", item: KEY, text: "Hello", repeat: -1 }, false],
  [{ id: "r0", item: KEY, text: "Hello", repeat: 0, image: { file: "0.png" } }, false],
])("a job with the question %j is accepted: %s", (question, accepted) => {
  expect(isJobData({ system: KEY, questions: [question] })).toBe(accepted);
});

it.each([
  [KEY, '{"text":"Hello"}', '{"text":"Hi"}', true],
  [WORD, null, '{"vector":[1,2]}', true],
  [WORD, null, '{"vector":["1"]}', false],
  [WORD, null, '{"text":"Hi"}', false],
  [KEY, null, '{"vector":[1,2]}', false],
  [KEY, "{}", '{"text":"Hi"}', false],
])("a reply about %s, sent as %s, with %s is accepted: %s", (item, sent, answer, accepted) => {
  const row = { item, outcome: "answered", destination: null, sent, answer, raw: null };
  const reply = { worker: "0".repeat(24), tried: [{ row }], lacking: [] };
  expect(readReply(JSON.stringify(reply)) !== undefined).toBe(accepted);
});
