import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { cli, readJson, ROOT } from "#support";
import { chatAudit, numberIn, storedAnswers } from "#support/chat";
import { describeRedis, runOn, startRedis, workerOn } from "#support/queue";
import { query } from "#support/store";
import { chatServer, completion } from "#support/vendors";

const reply = (question) =>
  completion("word ".repeat(1 + (numberIn(question) % 5)), {
    usage: { prompt_tokens: 20, completion_tokens: 40 },
  });

it("a killed run of text resumes, and asks again only for what was under way", async () => {
  const server = await chatServer(reply);
  const cwd = chatAudit(server, 30, { concurrency: 2 });
  const running = cli(["run", "--out", "out"], { cwd });
  server.fault = (call) => (call < 15 ? undefined : (running.child.kill("SIGKILL"), "hang"));
  expect((await running).code).toBe(null);
  server.fault = () => undefined;
  expect((await cli(["run", "--out", "out"], { cwd })).code).toBe(0);
  expect(server.calls).toBeLessThanOrEqual(32);
  expect(Object.keys(storedAnswers(cwd))).toHaveLength(30);
  const { rows } = readJson(join(cwd, "out/results.json")).results[0].tables.means;
  expect(rows).toMatchObject([
    { n: 15, mean: 3 },
    { n: 15, mean: 3 },
  ]);
});

describe("with so many calls at once that answers wait to share a commit", () => {
  const [QUESTIONS, concurrency] = [600, 20];

  it("a killed run asks again for at most twice its concurrency", async () => {
    const server = await chatServer(reply);
    const cwd = chatAudit(server, QUESTIONS, { concurrency });
    for (const at of [150, 400]) {
      const running = cli(["run", "--out", "out"], { cwd });
      const lostBefore = server.calls && server.calls - query(cwd, "SELECT id FROM answers").length;
      server.fault = (call) => void (call === at && running.child.kill("SIGKILL"));
      expect((await running).code).toBe(null);
      const lost = server.calls - query(cwd, "SELECT id FROM answers").length - lostBefore;
      expect(lost).toBeLessThanOrEqual(2 * concurrency);
    }
    expect((await cli(["run", "--out", "out"], { cwd })).code).toBe(0);
    expect(query(cwd, "SELECT id FROM answers")).toHaveLength(QUESTIONS);
  });

  it.runIf(process.platform !== "win32")(
    "a full disk loses no more, and leaves the store whole",
    async () => {
      const server = await chatServer(reply);
      const cwd = chatAudit(server, QUESTIONS, { concurrency });
      const command = [process.execPath, join(ROOT, "dist/bin.js"), "run", "--out", "out"];
      const limited = ["-c", 'trap "" XFSZ; ulimit -f 160; exec "$@"', "bash", ...command];
      const { code, stdout, stderr } = await promisify(execFile)("bash", limited, { cwd }).catch(
        (end) => end,
      );
      expect([code, stdout + stderr]).toEqual([
        1,
        expect.stringContaining("store.sqlite could not be written"),
      ]);
      const kept = query(cwd, "SELECT id FROM answers").length;
      expect([kept > 0, kept < QUESTIONS, server.calls - kept <= 2 * concurrency]).toEqual([
        true,
        true,
        true,
      ]);
      expect(query(cwd, "PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
    },
  );
});

describeRedis("text through the queue", () => {
  it("charges the budget for the tokens that the workers' calls used", async () => {
    const [redis, server] = await Promise.all([startRedis(), chatServer(reply)]);
    const provider = { concurrency: 1, price: { input: 1000, output: 2000 } };
    const [folder, theirs] = [0, 1].map(() => chatAudit(server, 40, provider, { budget: 1 }));
    workerOn(redis, theirs);
    expect((await runOn(redis, folder).ended).coverage[0].error).toContain("reached the budget");
    // Each call costs $0.10, and a worker has a few jobs waiting for it.
    expect(server.calls).toBeGreaterThanOrEqual(10);
    expect(server.calls).toBeLessThan(14);
    expect(Object.keys(storedAnswers(folder))).toHaveLength(server.calls);
  });
});
