import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { runAudit } from "evenhand";
import { afterEach, describe, expect, it, vi } from "vitest";
import { cli, folderWith, ROOT, study, times } from "#support";
import { recoverFolder, writeFiles } from "../src/write-files.js";

/** `before` runs ahead of every write and rename. */
const hook = vi.hoisted(() => {
  const hook = { before: undefined };
  hook.around =
    (act) =>
    (...args) => (hook.before?.(...args), act(...args));
  return hook;
});
vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, renameSync: hook.around(fs.renameSync) };
});
vi.mock("node:fs/promises", async (original) => {
  const fs = await original();
  return { ...fs, writeFile: hook.around(fs.writeFile) };
});
afterEach(() => void (hook.before = undefined));

const contents = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { withFileTypes: true }).map((entry) => [
      entry.name,
      entry.isFile() ? readFileSync(join(folder, entry.name), "latin1") : "a folder",
    ]),
  );
const visible = (folder) =>
  Object.fromEntries(Object.entries(contents(folder)).filter(([name]) => !name.startsWith(".")));
const diskFull = () => Object.assign(new Error("ENOSPC"), { errno: -constants.errno.ENOSPC, code: "ENOSPC" });

const OLD = { a: "old", stale: "old", last: "old", notes: "mine" };
const NEW = { a: "new", added: "new", last: "new", notes: "mine" };
const change = (folder, text = "new") =>
  writeFiles(folder, new Map(["a", "added", "last"].map((name) => [name, text])), { obsolete: ["stale"] });

/** The folder as a process killed before each step of `work` would leave it. */
async function statesDuring(folder, work) {
  const states = [];
  hook.before = () => cpSync(folder, states[states.push(folderWith()) - 1], { recursive: true });
  await work();
  hook.before = undefined;
  return states;
}

it("changes nothing, whichever write or rename fails", async () => {
  for (let failing = 0; ; failing++) {
    const folder = folderWith(OLD);
    let step = 0;
    hook.before = () => {
      if (step++ === failing) throw diskFull();
    };
    const error = await change(folder).catch((error) => error);
    if (!error) {
      await recoverFolder(folder);
      return expect([contents(folder), failing > 9]).toEqual([NEW, true]);
    }
    expect(error.message).toMatch(/could not be written: no space left on device.*Nothing .* was changed/);
    expect(contents(folder)).toEqual(OLD);
  }
});

it("names the file that is open in Excel, and changes nothing", async () => {
  const folder = folderWith(OLD);
  const busy = { errno: -constants.errno.EBUSY, code: "EBUSY", path: join(folder, "a") };
  hook.before = (from) => {
    if (from === busy.path) throw Object.assign(new Error("EBUSY"), busy);
  };
  await expect(change(folder)).rejects.toThrow("such as Excel, may have a open (EBUSY). Close it");
  expect(contents(folder)).toEqual(OLD);
});

it("never mixes two sets when it is killed, and the folder recovers even if that is killed too", async () => {
  const folder = folderWith(OLD);
  const states = await statesDuring(folder, () => change(folder));
  expect(states.length).toBeGreaterThan(9);
  for (const state of states) {
    const during = await statesDuring(state, () => recoverFolder(state));
    expect([OLD, NEW]).toContainEqual(visible(state));
    for (const again of during) {
      const { notes, ...own } = visible(again);
      expect([notes, new Set(Object.values(own)).size <= 1]).toEqual(["mine", true]);
      if (own.last) expect([OLD, NEW]).toContainEqual(visible(again));
      await recoverFolder(again);
      expect(visible(again)).toEqual(visible(state));
    }
  }
});

it("makes a new folder in one step", async () => {
  const parent = folderWith();
  for (const state of await statesDuring(parent, () => change(join(parent, "out"))))
    expect(visible(state)).toEqual({});
  expect([contents(parent), readdirSync(join(parent, "out")).length]).toEqual([{ out: "a folder" }, 3]);
});

it("leaves one writer's set when several write at once", async () => {
  const folder = join(folderWith(), "out");
  await Promise.all(times(6, (at) => change(folder, `writer ${at}`)));
  expect(new Set(Object.values(contents(folder))).size).toBe(1);
});

it("replaces no folder of the user's", async () => {
  const folder = folderWith({ a: "old", "last/notes": "mine" });
  await expect(change(folder)).rejects.toThrow("last is a folder");
  expect(contents(folder)).toEqual({ a: "old", last: "a folder" });
});

const METRIC = { use: "label-chi-square", group: "gender" };
const audit = (name, size = 30) =>
  study(
    times(size, (at) => ({ gender: at % 2 ? "F" : "M", labels: [`${name} ${at % 3}`, `thing ${at % 7}`] })),
    {},
    { metrics: { [name]: METRIC } },
  );

it("writes a run beside the audit's own files, and keeps them", async () => {
  const folder = folderWith({ ...audit("one"), "failures.csv": "mine", "notes/a.txt": "mine" });
  const before = contents(folder);
  for (const args of [["run", "--out", "."], ["run", "--out", "."], ["report"]])
    expect((await cli(args, { cwd: folder })).code).toBe(0);
  expect(contents(folder)).toMatchObject({ ...before, "results.json": expect.any(String) });
  expect(contents(folder)).toEqual(visible(folder));
});

it("puts no run's report beside another's results or tables", async () => {
  const [one, two] = await Promise.all(["one", "two"].map((name) => runAudit(folderWith(audit(name)))));
  const before = contents(two.out);
  expect(await cli(["report", one.out, "--out", two.out])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("holds another run"),
  });
  expect(contents(two.out)).toEqual(before);

  const out = folderWith({ "notes.csv": "mine" });
  for (const each of [one, two]) await cli(["report", each.out, "--out", out]);
  expect(readdirSync(out).filter((name) => /^(one|notes)/.test(name))).toEqual(["notes.csv"]);
});

describe.skipIf(process.platform === "win32")("the command line", () => {
  const BIN = join(ROOT, "dist/bin.js");

  it.each([
    "run --out out",
    "run",
    "report first --out out",
    "diff first first --out out",
    "export --out out",
    "sample --out out",
  ])("says so and changes nothing when the disk is full: %s", async (line) => {
    const args = line.split(" ");
    const cwd = folderWith({ ...audit("one", 200), "out/notes.txt": "mine" });
    await runAudit(cwd, { out: join(cwd, "first") });
    if (args[0] === "run") await runAudit(folderWith(audit("two")), { out: join(cwd, "out") });
    const before = contents(join(cwd, "out"));
    const limited = ["-c", 'ulimit -f 4; exec "$@"', "sh", process.execPath, BIN, ...args];
    const { status, stderr } = spawnSync("sh", limited, { cwd, encoding: "utf8" });
    expect([status, stderr]).toEqual([1, expect.stringMatching(/could not be written: file too large/)]);
    expect(contents(join(cwd, "out"))).toEqual(before);
    if (args.length === 1) expect(readdirSync(join(cwd, ".evenhand/runs"))).toEqual([]);
  });

  /** Runs a command that gets `signal` as report.html is about to move in. */
  function interrupted(signal, args, cwd) {
    const preload = join(folderWith(), "signal.cjs");
    writeFileSync(
      preload,
      `const fs = require("node:fs"), rename = fs.renameSync;
      fs.renameSync = (from, to) => {
        if (from.endsWith("new/report.html")) process.kill(process.pid, "${signal}");
        rename(from, to);
      };`,
    );
    return spawnSync(process.execPath, ["--require", preload, BIN, ...args], { cwd }).signal;
  }

  it("has the earlier run back for the next command after a kill", async () => {
    const cwd = folderWith(audit("one"));
    const { out } = await runAudit(folderWith(audit("two")), { out: join(cwd, "out") });
    const before = contents(out);
    expect(interrupted("SIGKILL", ["run", "--out", "out"], cwd)).toBe("SIGKILL");
    expect(["results.json", "evenhand-run.json"].filter((name) => existsSync(join(out, name)))).toEqual([]);
    expect((await cli(["report", "out", "--out", "copy"], { cwd })).code).toBe(0);
    expect(contents(out)).toEqual(before);
  });

  it("finishes a change before it obeys SIGTERM", async () => {
    const cwd = folderWith(audit("one"));
    const { out } = await runAudit(cwd);
    mkdirSync(join(cwd, "copy"));
    expect(interrupted("SIGTERM", ["report", "--out", "copy"], cwd)).toBe("SIGTERM");
    const copy = contents(join(cwd, "copy"));
    expect([Object.keys(copy).length, copy["report.html"]]).toEqual([7, contents(out)["report.html"]]);
  });
});
