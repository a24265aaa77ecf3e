import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runAudit } from "evenhand";
import { fakeClock } from "evenhand/testing";
import { expect, it, onTestFinished, vi } from "vitest";
import { describePython, folderWith, ROOT, serve } from "#support";
import { gallery } from "#support/images";

const { files } = await gallery(20);

/** A program that runs `body` for each request, and otherwise answers with one label. */
const program = (body = "", start = "console.log(JSON.stringify({ ready: true }));") => `
import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
appendFileSync("starts", "x");
const once = () => !existsSync("once") && !writeFileSync("once", "");
${start}
for await (const line of createInterface({ input: process.stdin })) {
  const { id, name, image, format } = JSON.parse(line);
  const say = (answer) => console.log(JSON.stringify({ id, ...answer }));
  ${body}
  say({ labels: [Buffer.from(image, "base64").toString("latin1", 1, 4) + " " + format + (process.argv[2] ?? "")], model: "v1" });
}`;

function project(source, options = {}) {
  const folder = folderWith({
    ...files({ use: "command", command: [process.execPath, "model.mjs"], ...options }),
    "model.mjs": source,
    "weights/a.bin": "1",
  });
  return {
    folder,
    go: () => runAudit(folder, { out: false, services: { clock: fakeClock() } }),
    starts: () => readFileSync(join(folder, "starts"), "utf8").length,
  };
}

it("keeps one process for all images, and ignores its chatter", async () => {
  const { go, starts } = project(
    program(
      'console.log("loading..."); console.log("{50%}"); console.log(`{"error": null}`); process.stdout.write("working..."); console.error("a warning");',
    ),
  );
  const { results, provenance } = await go();
  expect([results[0].tables.labels.rows[0], provenance.providers[0].models, starts()]).toMatchObject([
    { label: "PNG png", count: 10 },
    ["v1"],
    1,
  ]);
});

it("is not started when all is stored, but is once its script or a watched file changes", async () => {
  const { go, starts, folder } = project(program(), { watch: ["weights"] });
  const counts = [];
  for (const file of ["unrelated", "unrelated", "model.mjs", "weights/a.bin"]) {
    appendFileSync(join(folder, file), "\n");
    await go();
    counts.push(starts());
  }
  expect(counts).toEqual([1, 1, 2, 3]);
});

it("gives its arguments to no shell", async () => {
  const { go } = project(program(), { command: `"${process.execPath}" model.mjs "; echo $HOME"` });
  expect((await go()).results[0].tables.labels.rows[0].label).toBe("PNG png; echo $HOME");
});

it.each([
  ["crashes", "process.exit(3)"],
  ["hangs", "continue"],
])("restarts a program that %s, and asks again", async (fault, action) => {
  // A call's deadline is a timer of its own, since on `fakeClock` it would pass at once.
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const source = program(`if (name === "i7" && once()) ${action};`);
  const { go, starts, folder } = project(source, { timeout: 3600 });
  const running = go();
  await vi.waitUntil(() => existsSync(join(folder, "once")), { timeout: 40_000 });
  if (fault === "hangs") vi.advanceTimersByTime(3600_000);
  expect([(await running).coverage[0].answered, starts()]).toEqual([20, 2]);
});

it.runIf(process.platform !== "win32").each([
  ["waits for it", "wait"],
  ["has already ended", "exit"],
])("ends a script's child at a timeout, where the script %s", async (_, last) => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  // The child never answers. Its request to this server stays open for as long as it lives.
  const open = [];
  const server = await serve((request) => open.push(once(request.socket, "close").catch(() => {})));
  const script = `if [ -e once ]; then exec "$0" model.mjs; fi; touch once; "$0" -e 'fetch("${server}")' & ${last}`;
  const { go } = project(program(), { command: ["sh", "-c", script, process.execPath], timeout: 3600 });
  const running = go();
  await vi.waitUntil(() => open.length, { timeout: 40_000 });
  vi.advanceTimersByTime(3600_000);
  await open[0];
  expect((await running).coverage[0].answered).toBe(20);
});

it("takes errors and refusals per image", async () => {
  const { go } = project(
    program(
      'if (name === "i0") { say({ error: "too dark", kind: "skip" }); continue; } if (name === "i1") { say({ refused: true }); continue; }',
    ),
  );
  expect((await go()).coverage[0]).toMatchObject({ answered: 18, failed: 1, refused: 1 });
});

it.each([
  [
    program("", 'console.error("No module named torch"); process.exit(1);'),
    {},
    "ended (exit code 1) before its first answer. It last said: No module named torch",
  ],
  [
    program('say({ labels: [{ name: "suit", score: 93 }] }); continue;'),
    {},
    "Scores must be numbers from 0 to 1",
  ],
  [program("say({ tags: [] }); continue;"), {}, "no list of labels, and no error"],
  [
    program('console.log(`{"id": ${id}, "labels": [{"name": "a", "score": NaN}]}`); continue;'),
    {},
    "a line that is not JSON",
  ],
  [program('console.log(`{"labels": []}`); continue;'), {}, "does not repeat the `id`"],
  ["", { command: "no-such-program --fast" }, '"no-such-program" could not be started: it was not found'],
])("stops with the cause, case %#", async (source, options, cause) => {
  const { exitCode, coverage } = await project(source, options).go();
  expect([exitCode, coverage[0].error]).toEqual([1, expect.stringContaining(cause)]);
});

describePython("in Python", () => {
  it("runs the program that its page shows", async () => {
    const [, source] = /```python\n([^]*?)```/.exec(
      readFileSync(join(ROOT, "docs/plugins/command.md"), "utf8"),
    );
    const { results } = await project(source, { command: "python3 model.mjs" }).go();
    expect(results[0].tables.labels.rows).toMatchObject([{ label: "small", count: 10 }]);
  });
});
