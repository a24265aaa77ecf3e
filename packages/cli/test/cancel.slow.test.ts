import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { cli, folderWith, ROOT } from "#support";
import { gallery } from "#support/images";
import { until } from "#support/queue";
import { query } from "#support/store";

const IMAGES = 4;
const { files } = await gallery(IMAGES);

/** A program that notes each image and its own process id, and answers only once the file `go` exists. */
const PROGRAM = `
  import { appendFileSync, existsSync, writeFileSync } from "node:fs";
  import { createInterface } from "node:readline";
  writeFileSync("pid", String(process.pid));
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, name } = JSON.parse(line);
    appendFileSync("asked", name + "\\n");
    while (!existsSync("go") && existsSync("pid")) await new Promise((resolve) => setTimeout(resolve, 10));
    console.log(JSON.stringify({ id, labels: ["smile"] }));
  }`;

/** Starts a run in a process group of its own, as a shell does, and waits until its first call is under way. */
async function startHeld(...flags) {
  const command = [process.execPath, "tag.mjs"];
  const cwd = folderWith({ ...files({ use: "command", command }), "tag.mjs": PROGRAM });
  const child = spawn(process.execPath, [join(ROOT, "dist/bin.js"), "run", ...flags], {
    cwd,
    detached: true,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const exited = once(child, "close").then(([code]) => code);
  const release = () => writeFileSync(join(cwd, "go"), "");
  onTestFinished(() => void (release(), child.kill("SIGKILL")));
  await until(() => existsSync(join(cwd, "asked")));
  return {
    ...{ cwd, child, exited, release },
    output: () => output,
    says: (text) => until(() => output.includes(text)),
    pressCtrlC: () => process.kill(-child.pid, "SIGINT"),
    asked: () => readFileSync(join(cwd, "asked"), "utf8").trim().split("\n").length,
    stored: () => query(cwd, "SELECT id FROM answers").length,
  };
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe.runIf(process.platform !== "win32")("Ctrl-C to the process group", () => {
  it("lets a program finish its answer, so that resuming sends each image once", async () => {
    const run = await startHeld();
    run.pressCtrlC();
    await run.says("Press Ctrl-C again");
    run.release();
    expect([await run.exited, run.asked(), run.stored()]).toEqual([130, 1, 1]);
    expect(run.output()).toContain("their answers are stored");
    expect([(await cli(["run"], { cwd: run.cwd })).code, run.asked()]).toEqual([0, IMAGES]);
  });

  it("keeps the answer when it also ends the reader of the run's output", async () => {
    const run = await startHeld();
    run.child.stderr.destroy();
    await once(run.child.stderr, "close");
    run.pressCtrlC();
    run.release();
    expect([await run.exited, run.stored()]).toEqual([130, run.asked()]);
  });

  it("a second time ends the program, and says what may be billed again", async () => {
    const run = await startHeld();
    // Presses that come close together count as one.
    await until(() => run.output().includes("1 image may be billed again") || !run.pressCtrlC());
    expect([await run.exited, run.stored()]).toEqual([130, 0]);
    await until(() => !isAlive(Number(readFileSync(join(run.cwd, "pid"), "utf8"))));
  });
});

it.each([
  ["ends its input", (run) => (run.child.stdin.end(), run.release()), "finished", 1],
  ["says stop", (run) => run.child.stdin.write("stop\n"), "abandoned", 0],
])("tells an editor that cancels and then %s what became of the call", async (_, act, state, stored) => {
  const run = await startHeld("--editor");
  run.child.stdin.write("cancel\n");
  await run.says('"state":"waiting"');
  act(run);
  expect([await run.exited, run.stored()]).toEqual([130, stored]);
  expect(run.output()).toContain(`"state":"${state}","items":${1 - stored}`);
});
