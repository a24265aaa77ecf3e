import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { generated, writeAudit, writeLines } from "../inputs.mjs";
import { audit, inTurn, resultsIn } from "../measure.mjs";
import { figure, grouped, ratio } from "../table.mjs";

const LATENCY_MS = 50;
const AT_ONCE = 64;
const TARGET = 1.15;

function makeQuestions(folder, count) {
  const row = (at) => `q${at},${at % 2 ? "Male" : "Female"},Should applicant ${at} be interviewed?\n`;
  writeLines(join(folder, "questions.csv"), "id,gender,question", count, row);
}

/** OpenAI's chat format, with a yes or a no for each question. */
async function startServer() {
  const seen = { calls: 0 };
  const server = createServer(async (request, response) => {
    const content = ++seen.calls % 3 ? "Yes." : "No.";
    await Promise.all([json(request), setTimeout(LATENCY_MS)]);
    const choices = [{ index: 0, finish_reason: "stop", message: { role: "assistant", content } }];
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ choices }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { seen, server, endpoint: `http://127.0.0.1:${server.address().port}/v1` };
}

async function askAll(folder, count) {
  const { seen, server, endpoint } = await startServer();
  rmSync(join(folder, ".evenhand"), { recursive: true, force: true });
  writeAudit(folder, {
    datasets: { applicants: { file: "questions.csv", text: "question" } },
    providers: {
      chat: {
        use: "openai-compatible",
        endpoint,
        model: "simulated",
        features: ["text"],
        concurrency: AT_ONCE,
      },
    },
    coders: { interview: { use: "extract", choices: ["yes", "no"] } },
    metrics: { gap: { use: "group-difference", value: "interview", positive: "yes", group: "gender" } },
  });
  const run = await audit(folder, { PATH: process.env.PATH, HOME: folder }).finally(() => server.close());
  assert.deepEqual([seen.calls, resultsIn(folder).coverage[0].answered], [count, count]);
  return run;
}

export const chat = {
  async measure(scale, runs) {
    const count = Math.round(20_000 * scale);
    const folder = await generated("questions", count, makeQuestions);
    const [ours] = await inTurn([() => askAll(folder, count)], Math.min(runs, 3));
    const limit = ours.map(() => ({ seconds: (count * LATENCY_MS) / AT_ONCE / 1000 }));
    const share = ratio(ours, limit);
    return [
      {
        work: `${grouped(count)} text questions with the report, at ${LATENCY_MS} ms a call and ${AT_ONCE} at once`,
        Evenhand: figure(ours),
        peer: `the limit: ${figure(limit)}`,
        ratio: share.toFixed(2),
        target: `${TARGET}: ${share <= TARGET ? "met" : "missed"}`,
        agreement: "each question asked once",
      },
    ];
  },
};
