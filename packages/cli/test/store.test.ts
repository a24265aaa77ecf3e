import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { cli, folderWith, ROOT } from "#support";
import { gallery } from "#support/images";

const { files } = await gallery(4);
const PLUGIN =
  'export default { name: "mine", apiVersion: 1, providers: [{ id: "mine", create: () => ({ annotate: () => [{ labels: [] }] }) }] };';
const AUDIT = { ...files({ use: "mine" }, { plugins: ["./mine.mjs"] }), "mine.mjs": PLUGIN };
const STORE = ".evenhand/store.sqlite";

it("names a damaged store, and the command that it suggests repairs it", async () => {
  const cwd = folderWith(AUDIT);
  await cli(["run"], { cwd });
  writeFileSync(join(cwd, STORE), readFileSync(join(cwd, STORE)).fill(0, 0, 100));
  const { code, stderr } = await cli(["run"], { cwd });
  expect([code, stderr]).toEqual([
    2,
    expect.stringContaining("store.sqlite  this store of answers is damaged"),
  ]);
  expect(await cli(/`evenhand (.*?)`/.exec(stderr)[1].split(" "), { cwd })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("keeping 4 answers"),
    stdout: expect.stringContaining("No calls are needed"),
  });
});

it("refuses an empty store without a terminal, even with --yes", async () => {
  const cwd = folderWith({ ...AUDIT, [STORE]: "" });
  const refusal = { code: 2, stderr: expect.stringContaining("delete the file") };
  expect(await cli(["run", "--yes"], { cwd })).toMatchObject(refusal);
});

it.runIf(process.platform === "linux" && spawnSync("script", ["--version"]).status === 0).each([
  ["n", 2, false],
  ["y", 0, true],
])("asks about an empty store on a terminal, and takes %s", async (reply, exitCode, replaced) => {
  const cwd = folderWith({ ...AUDIT, [STORE]: "" });
  const command = `"${process.execPath}" "${join(ROOT, "dist/bin.js")}" run`;
  const terminal = spawn("script", ["-qec", command, "/dev/null"], { cwd });
  terminal.stdout.on("data", (text) => text.includes("[y/N]") && terminal.stdin.write(`${reply}\n`));
  const [code] = await once(terminal, "close");
  expect([code, statSync(join(cwd, STORE)).size > 0]).toEqual([exitCode, replaced]);
});
