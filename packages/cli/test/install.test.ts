import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { checkAudit, planAudit, runAudit } from "evenhand";
import { expect, it, onTestFinished, vi } from "vitest";
import { cli, errorsOf, folderWith, printed, ROOT } from "#support";
import { gallery } from "#support/images";
import { install } from "../src/commands/install.js";

const { files } = await gallery(4);

/** Stands in for npm. It installs a package whose entry only its manifest names, and then fails if FAIL is set. */
const NPM = `#!${process.execPath}
const { appendFileSync, mkdirSync, writeFileSync } = require("node:fs");
const args = process.argv.slice(2);
appendFileSync(__dirname + "/calls", args.join(" ") + "\\n");
const folder = args[args.indexOf("--prefix") + 1] + "/node_modules/" + args.at(-1).replace(/@[^@]*$/, "");
mkdirSync(folder, { recursive: true });
writeFileSync(folder + "/package.json", '{ "exports": "./runtime.cjs" }');
writeFileSync(folder + "/runtime.cjs", 'exports.label = "installed";');
console.log("added 1 package");
process.exit(process.env.FAIL ? 1 : 0);`;

const plugin = (required) => `import { createRequire } from "node:module";
import { resolvePackage } from "evenhand/plugin";
const required = ${JSON.stringify(required)};
export default { name: "large", apiVersion: 1, providers: [{
  id: "large", packages: [required], inject: { files: "files", secrets: "secrets" },
  create: (_, services) => ({ annotate: (images) => images.map(() => ({
    labels: [{ name: createRequire(import.meta.url)(resolvePackage(required, services)).label }],
  })) }),
}] };`;

function withPlugin(required) {
  const audit = files({ use: "large" });
  return {
    ...audit,
    "audit.yaml": { ...audit["audit.yaml"], plugins: ["./large.mjs"] },
    "large.mjs": plugin(required),
  };
}

function setUp(audit = files({ use: "transformers", model: "some/model" })) {
  const [folder, tools] = [folderWith(audit), folderWith({ npm: NPM })];
  chmodSync(join(tools, "npm"), 0o755);
  const env = { PATH: tools + delimiter + process.env.PATH, XDG_CACHE_HOME: join(tools, "cache") };
  const calls = () => (existsSync(join(tools, "calls")) ? readFileSync(join(tools, "calls"), "utf8") : "");
  return { folder, env, calls, packages: join(tools, "cache/evenhand/packages") };
}

it("names `evenhand install`, which installs once and leaves the audit's folder alone", async () => {
  const { folder, env, calls } = setUp();
  const before = readdirSync(folder);
  expect(await checkAudit(folder, { env })).toMatchObject({
    ok: true,
    problems: [{ message: expect.stringContaining("about 500 MB"), fix: "Run `evenhand install`." }],
  });
  expect((await runAudit(folder, { env, out: false })).coverage[0].error).toContain("`evenhand install`");

  const { code, stdout } = await cli(["install", folder, "--json"], { env });
  expect([code, stdout.trim().split("\n").map(JSON.parse).at(-1)]).toEqual([
    0,
    { type: "done", exitCode: 0 },
  ]);
  expect((await cli(["install", folder], { env })).code).toBe(0);
  expect(calls()).toMatch(/^install .* --ignore-scripts .* @huggingface\/transformers@4\n$/);
  expect((await checkAudit(folder, { env })).problems).toEqual([]);
  expect((await planAudit(folder, { env })).jobs[0].obstacle).toBeNull();
  expect(readdirSync(folder).filter((name) => name !== ".evenhand")).toEqual(before);
});

it.each([
  [{ FAIL: "1" }, "npm failed"],
  [{ PATH: "" }, "npm was not found"],
])("keeps no part of an install that fails with %o", async (broken, cause) => {
  const { folder, env, packages } = setUp();
  const { code, stderr } = await cli(["install", folder], { env: { ...env, ...broken } });
  expect([code, stderr, readdirSync(packages)]).toEqual([1, expect.stringContaining(cause), []]);
});

it("does not call an audit ready when it cannot tell which provider is meant", async () => {
  await expect(install(setUp(files({ use: "transformer" })).folder, {})).rejects.toThrow("Did you mean");
});

it("says at once, and downloads nothing, where the package has no build", async () => {
  const { folder, env, calls } = setUp();
  vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  vi.spyOn(process, "arch", "get").mockReturnValue("x64");
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.restoreAllMocks().unstubAllEnvs());
  expect((await checkAudit(folder)).problems[0].message).toContain("no build for Intel Macs");
  await expect(install(folder, {})).rejects.toThrow("no build for Intel Macs");
  expect(calls()).toBe("");
});

it("refuses a declared package that npm would read as a flag", async () => {
  expect(await errorsOf(withPlugin({ name: "--force", version: "1" }))).toEqual([
    expect.stringContaining("invalid `packages`"),
  ]);
});

it.runIf(process.platform === "linux" && spawnSync("script", ["--version"]).status === 0).each([
  ["y", 0],
  ["n", 1],
])("offers a plugin's package on a terminal, and after %s exits with %i", async (reply, exitCode) => {
  const { folder, env, calls } = setUp({
    ...withPlugin({ name: "large-runtime", version: "2" }),
    "node_modules/other/index.js": "",
  });
  const command = `'${process.execPath}' '${join(ROOT, "dist/bin.js")}' run`;
  const terminal = spawn("script", ["-qec", command, "/dev/null"], {
    cwd: folder,
    env: { ...process.env, ...env },
  });
  await printed(terminal, "Install it now?");
  terminal.stdin.write(`${reply}\n`);
  expect([(await once(terminal, "close"))[0], calls() !== ""]).toEqual([exitCode, reply === "y"]);
});
