import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runAudit } from "evenhand";
import { describe, expect, it } from "vitest";
import { cli, folderWith, readJson } from "#support";
import { gallery, simulatedLabels } from "#support/images";
import { describeRedis, freePort, runOn, started, startRedis, until, workerOn } from "#support/queue";
import { filesHolding, query } from "#support/store";
import { azure, CREDENTIALS, KEY } from "#support/vendors";

const IMAGES = 40;
const CONCURRENCY = 2;
const PASSWORD = "dummy/pass@41c7";
const { files, numberOf } = await gallery(IMAGES);
const see = (bytes) => (numberOf(bytes) === 7 ? "bad" : { labels: simulatedLabels(numberOf(bytes)) });

/** A run and its workers, each in a folder of its own. Only the workers have the vendor's key. */
async function project(redis) {
  const server = await azure(see);
  const all = files({
    use: "azure-vision",
    endpoint: server.endpoint,
    perSecond: 1000,
    concurrency: CONCURRENCY,
  });
  const cwd = folderWith(all);
  return {
    server,
    cwd,
    copy: () => folderWith(all),
    run: () => started(["run", "--out", "out", "--queue", redis.url], { cwd }),
    worker: (env = {}, folder = folderWith(all)) =>
      started(["worker"], { cwd: folder, env: { ...CREDENTIALS, EVENHAND_QUEUE: redis.url, ...env } }),
    /** Calls `act` as the vendor receives this call. What it returns is the call's fault. */
    at: (call, act) => void (server.fault = (number) => (number === call ? act() : undefined)),
  };
}

const ROWS = "SELECT item, outcome, sent, answer, raw FROM answers ORDER BY item";
const local = await project(undefined).then(async ({ cwd }) => {
  const { results } = await runAudit(cwd, { out: false, env: CREDENTIALS });
  return { results: JSON.stringify(results), rows: query(cwd, ROWS) };
});

/** The same results, byte for byte, from one stored row for each image. */
function expectAsLocal(cwd, { results } = readJson(join(cwd, "out/results.json"))) {
  expect(JSON.stringify(results)).toBe(local.results);
  expect(query(cwd, ROWS)).toEqual(local.rows);
  expect(local.rows).toHaveLength(IMAGES);
}

describeRedis("a run with worker processes", () => {
  it("waits for workers, gives a local run's results, and sends no secret or path through Redis", async () => {
    const redis = await startRedis({ password: PASSWORD, settings: ["--appendonly", "yes"] });
    const { server, cwd, copy, run, worker } = await project(redis);
    const running = run();
    await running.says(`Waiting for a worker`);
    const theirs = copy();
    const workers = [worker({}, theirs), worker()];
    const { code, stdout, stderr } = await running;
    expect([code, server.calls]).toEqual([0, IMAGES]);
    expect(stderr).toContain(`evenhand worker --queue redis://127.0.0.1:${redis.port} (add the password)`);
    expectAsLocal(cwd);

    for (const each of workers) await each.says("Ready to run");
    for (const { child } of workers) child.kill("SIGINT");
    const ends = await Promise.all(workers);
    expect(ends.map((end) => end.code)).toEqual([0, 0]);
    expect(existsSync(join(theirs, ".evenhand"))).toBe(false);
    expect((await redis.client.keys("*")).filter((key) => !key.startsWith("evenhand:pace:"))).toEqual([]);

    // The append-only file holds everything that was ever written.
    const [, dir] = await redis.client.config("GET", "dir");
    expect(filesHolding(dir, local.rows[0].item)).not.toEqual([]);
    for (const text of [KEY, "41c7", "images/", ".png", "people.csv", cwd, theirs])
      expect(filesHolding(dir, text), text).toEqual([]);
    expect(filesHolding(cwd, "41c7")).toEqual([]);
    expect(stdout + stderr + ends.map((end) => end.stderr).join()).not.toContain("41c7");
  });

  it("survives a killed worker, and pays again only for its calls", async () => {
    const redis = await startRedis();
    const { server, cwd, copy, worker, at } = await project(redis);
    const victim = worker();
    at(10, () => (victim.child.kill("SIGKILL"), "hang"));
    const running = runOn(redis, cwd);
    expect((await victim).code).toBe(null);
    workerOn(redis, copy(), { env: CREDENTIALS });
    expectAsLocal(cwd, await running.ended);
    expect(server.calls).toBeGreaterThan(IMAGES);
    expect(server.calls).toBeLessThanOrEqual(IMAGES + CONCURRENCY);
  });

  it("survives a killed coordinator, and pays for nothing twice", async () => {
    const redis = await startRedis();
    const { server, cwd, copy, run, at } = await project(redis);
    const worker = workerOn(redis, copy(), { env: CREDENTIALS });
    const first = run();
    at(10, () => void first.child.kill("SIGKILL"));
    expect((await first).code).toBe(null);
    await worker.says("Answered for");
    expect(server.calls).toBeLessThanOrEqual(10 + 3 * (CONCURRENCY + 1));

    const second = runOn(redis, cwd);
    expectAsLocal(cwd, await second.ended);
    expect(second.log.join()).toMatch(/Picked up \d+ answers? that an earlier run left/);
    expect(server.calls).toBe(IMAGES);
    expect(await redis.client.keys("evenhand:jobs:*")).toEqual([]);
  });

  it.each([
    ["with an older copy of its data", true],
    ["without its data", false],
  ])("survives Redis restarting %s", async (_, saved) => {
    const redis = await startRedis();
    const { server, cwd, run, worker } = await project(redis);
    let saving, killed, restarted;
    server.hold = (call) => {
      if (call === 5 && saved) saving = redis.client.save();
      if (call === 20) restarted = (killed = redis.kill()).then(redis.start);
      return killed ?? saving;
    };
    worker();
    const { code, stderr } = await run();
    await restarted;
    expect([code, stderr]).toEqual([0, expect.stringMatching(/Lost the connection[^]*Connected again/)]);
    expect(stderr).not.toContain("(node:");
    expectAsLocal(cwd);
    expect(server.calls).toBeLessThanOrEqual(IMAGES + 3 * (CONCURRENCY + 1));
  });

  it("ends a worker whose key is refused, and fails no image for it", async () => {
    const redis = await startRedis();
    const { cwd, copy, worker } = await project(redis);
    const running = runOn(redis, cwd);
    const { code, stderr } = await worker({ VISION_KEY: "dummy-wrong-key" });
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/can run no provider. "p": HTTP 401.*VISION_KEY/),
    ]);
    await running.says("stopped: HTTP 401");
    workerOn(redis, copy(), { env: CREDENTIALS });
    expectAsLocal(cwd, await running.ended);
  });

  it("waits for a model that blocks its worker's event loop, and asks nobody else", async () => {
    const redis = await startRedis();
    const marks = folderWith();
    const plugin = `
      import { appendFileSync, existsSync } from "node:fs";
      const annotate = ([{ id }]) => {
        appendFileSync(process.env.MARKS + "/asked", id + "\\n");
        const cell = new Int32Array(new SharedArrayBuffer(4));
        while (process.env.BLOCKS && !existsSync(process.env.MARKS + "/go")) Atomics.wait(cell, 0, 0, 20);
        return [{ labels: [{ name: id }] }];
      };
      const providers = [{ id: "slow", create: () => ({ annotate, limits: { concurrency: 1 } }) }];
      export default { name: "slow", apiVersion: 1, providers };`;
    const all = { ...files({ use: "slow" }, { plugins: ["./slow.mjs"] }), "slow.mjs": plugin };
    const worker = (env) =>
      started(["worker", "--queue", redis.url], { cwd: folderWith(all), env: { MARKS: marks, ...env } });
    const asked = () => readFileSync(join(marks, "asked"), "utf8").trim().split("\n");
    worker({ BLOCKS: "1" });
    const running = runOn(redis, folderWith(all));
    await until(() => existsSync(join(marks, "asked")));
    const other = worker({});
    await until(() => asked().length >= IMAGES - 1);
    // Its leaving closes the round, which puts the blocked call in doubt for longer than a dead worker's would be.
    other.child.kill("SIGINT");
    await other;
    const rollCalls = async () =>
      Number(/cmdstat_hexists:calls=(\d+)/.exec(await redis.client.info("commandstats"))[1]);
    const before = await rollCalls();
    await until(async () => (await rollCalls()) >= before + 7);
    writeFileSync(join(marks, "go"), "");
    expect((await running.ended).coverage[0]).toMatchObject({ answered: IMAGES, failed: 0 });
    expect([asked().length, new Set(asked()).size]).toEqual([IMAGES, IMAGES]);
  });

  it("connects with TLS, and only to a server that it trusts", async () => {
    const dir = folderWith();
    const [cert, key, port] = [join(dir, "cert.pem"), join(dir, "key.pem"), await freePort()];
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test";
    const names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert];
    execFileSync("openssl", [...request.split(" "), ...names], { stdio: "ignore" });
    const redis = await startRedis({
      settings: [
        "--tls-port",
        port,
        "--tls-cert-file",
        cert,
        "--tls-key-file",
        key,
        "--tls-auth-clients",
        "no",
      ].map(String),
    });
    const secure = { url: `rediss://127.0.0.1:${port}` };
    const { cwd, worker } = await project(secure);
    expect((await runOn(secure, cwd).ended).message).toMatch(/self.signed certificate.*NODE_EXTRA_CA_CERTS/);
    worker({ NODE_EXTRA_CA_CERTS: cert });
    expectAsLocal(cwd, await runOn(redis, cwd).ended);
  });

  it("says at once that a password is wrong or missing, or a database does not exist", async () => {
    const { port, url } = await startRedis({ password: PASSWORD });
    const { cwd } = await project(undefined);
    const errorOf = async (url) => (await runOn({ url }, cwd).ended).message;
    const shown = `redis://127.0.0.1:${port}`;
    expect(await errorOf(`redis://:wrong-41c7@127.0.0.1:${port}`)).toBe(
      `The queue at ${shown} refused the user name or password.`,
    );
    expect(await errorOf(shown)).toContain("needs a password");
    expect(await errorOf(`${url}/99`)).toContain("DB index is out of range");
  });
});

describe("a queue that cannot be used", () => {
  it("is an error before any work, which shows no password", async () => {
    const { cwd } = await project(undefined);
    const url = `redis://:pass-41c7@127.0.0.1:${await freePort()}`;
    const ends = await Promise.all(
      [["run", "--queue"], ["worker"], ["worker", url]].map((args, at) =>
        cli(args, { cwd, env: { EVENHAND_QUEUE: at ? "" : url } }),
      ),
    );
    expect(ends.map(({ code, stderr }) => [code, stderr])).toEqual([
      [1, expect.stringMatching(/Cannot connect to the queue at redis:\/\/127.0.0.1:\d+: .*ECONNREFUSED/)],
      [2, expect.stringContaining("neither --queue nor EVENHAND_QUEUE")],
      [2, expect.stringContaining("Put --queue before it")],
    ]);
    expect([JSON.stringify(ends).includes("41c7"), existsSync(join(cwd, ".evenhand"))]).toEqual([
      false,
      false,
    ]);
  });

  it.each([
    ["127.0.0.1:41c7", "does not start with redis://"],
    ["redis://:pass/41c7@127.0.0.1", "is not a valid URL"],
    ["redis://:41c7%@127.0.0.1", "stray %"],
    ["redis://127.0.0.1/0?password=41c7", "more than a database's number"],
  ])("is refused when its address is %s", async (url, text) => {
    const { problems } = await runOn({ url }, folderWith({ "audit.yaml": "version: 1" })).ended;
    expect(problems).toEqual([expect.objectContaining({ message: expect.stringContaining(text) })]);
    expect(problems[0].message).not.toContain("41c7");
  });
});
