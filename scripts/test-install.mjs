// Installs the package in empty folders, from a tarball and from this repository's last commit, and uses it as a newcomer would.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { auditWithHuman, EXAMPLE } from "./install/human.mjs";
import { tryLayouts } from "./install/layouts.mjs";
import { auditWithScaffolds, scaffold } from "./install/scaffolds.mjs";
import { auditText } from "./install/text.mjs";
import { install, node, npm, pack, root, tsc } from "./install/tools.mjs";

const scratch = mkdtempSync(join(tmpdir(), "evenhand-install-"));

const PROGRAM = `
import { checkAudit, runAudit, type Results } from "evenhand";
import { definePlugin, defineProvider, Http } from "evenhand/plugin";
import { fisherTest } from "evenhand/stats";
import { tableOf } from "evenhand/testing";

const provider = defineProvider({
  id: "mine",
  inject: { http: Http },
  create: (_options, { http }) => ({
    async annotate(images, { signal }) {
      // @ts-expect-error The injected service has its own type, not "any".
      void http.nothing;
      await http.fetch("", { signal });
      return images.map(() => ({ labels: [{ name: "suit", score: 0.9 }] }));
    },
  }),
});
const plugins = [definePlugin({ name: "mine", apiVersion: 1, providers: [provider] })];
const results: Results = await runAudit(".", { out: false, plugins });
const p = fisherTest({ count: 1, total: 2, referenceCount: 1, referenceTotal: 2 });
console.log((await checkAudit()).ok, results.results[0]?.status, p, (await tableOf("a,b\\n1,2")).size);
`;

function tryInstall(name, source) {
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), '{ "private": true, "type": "module" }');
  install(cwd, source);
  npm(cwd, "exec", "--no", "--", "evenhand", "init");
  const output = npm(cwd, "exec", "--no", "--", "evenhand", "run");
  assert.match(output, /95% interval/);
  assert.ok(existsSync(join(cwd, /Report: (.*)/.exec(output)[1])));
  auditText(cwd);

  writeFileSync(join(cwd, "program.ts"), PROGRAM);
  tsc(cwd, "program.ts");
  assert.equal(node(cwd, "program.js"), "true ok 1 1\n");
  assert.equal(node(cwd, "--input-type=commonjs", "-p", 'typeof require("evenhand").runAudit'), "function\n");
  console.log(
    `Installed from ${name}: init, a label audit, a text audit, the four entry points and their types work.`,
  );
  return cwd;
}

async function tryPlugins(project) {
  const start = Date.now();
  const bin = join(project, "node_modules/evenhand/dist/bin.js");
  const tarballs = scaffold(project, bin);
  install(project, ...Object.values(tarballs), pack(EXAMPLE, scratch), "pnpm@10");
  await auditWithScaffolds(project, bin);
  auditWithHuman(project, bin);
  tryLayouts(scratch, project, tarballs.metric);
  console.log(`The plugin checks took ${Math.round((Date.now() - start) / 1000)} seconds.`);
}

/** Installs from the tarball and from git at once. Each keeps a core busy, so the git install gets its own process. */
async function tryBothRoutes() {
  const git = once(fork(fileURLToPath(import.meta.url), ["git"]), "exit");
  try {
    await tryPlugins(tryInstall("tarball", pack(root, scratch)));
  } finally {
    await git;
  }
  assert.equal((await git)[0], 0, "The install from git failed.");
}

try {
  if (process.argv[2] === "git") tryInstall("git", `git+${pathToFileURL(root).href}`);
  else await tryBothRoutes();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
