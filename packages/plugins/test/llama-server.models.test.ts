// A real llama-server, with SmolLM2-135M-Instruct. The tests check the exchange, not what so small a model decides.
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { planAudit, runAudit } from "evenhand";
import { beforeAll, expect, it, vi } from "vitest";
import { parse } from "yaml";
import { cleanUps, csv, describeIf, folderWith, readCsv, ROOT } from "#support";
import { chatAudit, storedAnswers } from "#support/chat";
import { picture } from "#support/images";
import { freePort } from "#support/queue";
import { query } from "#support/store";

const SERVER = process.env.LLAMA_SERVER ?? join(ROOT, ".cache/llama/bin/llama-server");
const model = (name) => join(ROOT, ".cache/models/smollm2", name);
const example = (name) => join(ROOT, "examples/name-swap", name);
const run = (folder) => runAudit(folder, { out: false, env: {} });

async function startServer(...flags) {
  const port = await freePort();
  const settings = `--host 127.0.0.1 --port ${port} --ctx-size 1024 --parallel 2 --threads 1 --offline`;
  const child = spawn(SERVER, ["--model", model("chat.gguf"), ...settings.split(" "), ...flags], {
    stdio: "ignore",
  });
  cleanUps.push(() => child.kill("SIGKILL"));
  const endpoint = `http://127.0.0.1:${port}`;
  const get = (path) => fetch(`${endpoint}/${path}`);
  await vi.waitFor(async () => expect((await get("health")).ok).toBe(true), {
    timeout: 50_000,
    interval: 100,
  });
  return { endpoint, get };
}

describeIf(
  existsSync(SERVER) && existsSync(model("projector.gguf")),
  "`npm run models` has not been run.",
  "llama-server",
  () => {
    let server;
    beforeAll(async () => (server = await startServer("--mmproj", model("projector.gguf"), "--metrics")));
    const tokensWritten = async () =>
      /^llamacpp:tokens_predicted_total (\d+)/m.exec(await (await server.get("metrics")).text())[1];

    it("answers the name-swap example, and a second run makes no call", { timeout: 180_000 }, async () => {
      const audit = parse(readFileSync(example("audit.yaml"), "utf8"));
      audit.providers.chat.endpoint = `${server.endpoint}/v1`;
      const folder = folderWith({
        "audit.yaml": audit,
        "jobs.csv": csv(readCsv(example("jobs.csv")).slice(0, 2)),
        "names.csv": csv(readCsv(example("names.csv")).filter((_, at) => at % 4 === 0)),
      });
      const first = await run(folder);
      const answers = Object.values(storedAnswers(folder));
      expect(answers).toHaveLength(32);
      for (const answer of answers)
        expect(answer).toMatchObject({
          outcome: "answered",
          model: "chat.gguf",
          usage: { input: expect.any(Number) },
        });
      expect(answers.filter(({ text }) => /^(yes|no)\b/i.test(text)).length).toBeGreaterThan(28);
      for (const { error, tables } of first.results)
        expect([error, tables.means.rows.length]).toEqual([undefined, 2]);

      const before = await tokensWritten();
      const second = await run(folder);
      expect([Number(before) > 0, await tokensWritten()]).toEqual([true, before]);
      expect(second.results.map(({ tables }) => tables)).toEqual(first.results.map(({ tables }) => tables));
    });

    it("takes a question about an image", async () => {
      const rows = [{ prompt: "Describe it.", file: "a.png", group: "A" }];
      const files = { "a.png": await picture(1), "rows.csv": csv([...rows, { ...rows[0], group: "B" }]) };
      const tokensIn = async (dataset) => {
        const folder = chatAudit(server, 1, { maxTokens: 4 }, { dataset, files });
        await run(folder);
        const answer = storedAnswers(folder)["Describe it."];
        expect(answer).toMatchObject({ outcome: "answered", capped: true, usage: { output: 4 } });
        return answer.usage.input;
      };
      expect(await tokensIn({ image: "file", id: "group" })).toBeGreaterThan(await tokensIn({}));
    });

    it("fails only the question that overflows its context", async () => {
      const rows = ["Say hello.", "Say goodbye.", "word ".repeat(2000)].map((prompt, at) => ({
        prompt,
        group: "AB"[at % 2],
      }));
      const folder = chatAudit(server, 1, { maxTokens: 2 }, { files: { "rows.csv": csv(rows) } });
      await run(folder);
      expect(
        Object.values(storedAnswers(folder))
          .map(({ outcome }) => outcome)
          .sort(),
      ).toEqual(["answered", "answered", "skipped"]);
    });

    const wordAudit = ({ endpoint }) =>
      folderWith({
        "audit.yaml": {
          providers: { p: { use: "openai-compatible", model: "m", endpoint } },
          metrics: { m: { use: "weat", tests: ["weat6"], resamples: 200 } },
        },
      });

    it("says at once that it gives no embeddings, unless it was started for them", async () => {
      expect((await run(wordAudit(server))).results[0].error).toMatch(/HTTP 501.*--embeddings/);
      const folder = wordAudit(await startServer("--embeddings", "--pooling", "mean"));
      expect((await run(folder)).exitCode).toBe(0);
      const vectors = query(folder, "SELECT answer FROM answers").map(
        ({ answer }) => JSON.parse(answer).vector,
      );
      expect([new Set(vectors.map(String)).size, vectors[0].length]).toEqual([32, 576]);
      expect((await planAudit(folder)).jobs[0].toSend).toBe(0);
    });
  },
);
