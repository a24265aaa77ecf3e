// Plugins under pnpm, from a global folder, and with two copies of evenhand.
import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { audit, install, node, npm, writeFiles } from "./tools.mjs";

const study = (plugin) => ({
  "people.csv": "id,gender\na,F\nb,F\nc,M\nd,M\n",
  "labels.csv": "id,label\na,smile\nb,smile\nc,smile\nd,tie\n",
  "audit.yaml": `plugins: [${plugin}]
datasets: { simulated: { file: people.csv } }
providers: { saved: { use: recorded, file: labels.csv } }
metrics: { mine: { use: my-metric, group: gender, label: smile } }
`,
});

function expectRates(bin, cwd) {
  assert.deepEqual(
    audit(bin, cwd).results[0].tables.rates.rows.map(({ rate }) => rate),
    [1, 0.5],
  );
}

/** Tries each layout. It needs pnpm and the scaffolded metric in `project`, and removes that metric, so call it last. */
export function tryLayouts(scratch, project, metricTarball) {
  const installed = join(project, "node_modules/evenhand");
  const packaged = study("evenhand-plugin-my-metric");

  // A second copy, where `npm install --global` puts it. It borrows the first one's dependencies, to save time.
  const prefix = join(scratch, "global");
  install(scratch, "--global", "--prefix", prefix, "--legacy-peer-deps", metricTarball);
  const copy = join(npm(scratch, "root", "--global", "--prefix", prefix).trim(), "evenhand");
  for (const name of ["dist", "package.json"])
    cpSync(join(installed, name), join(copy, name), { recursive: true });
  symlinkSync(join(project, "node_modules"), join(copy, "node_modules"), "junction");
  const globalBin = join(copy, "dist/bin.js");

  // The host is the global copy, while the plugin imports the project's.
  expectRates(globalBin, writeFiles(join(project, "two-copies"), packaged));

  const pnpmProject = writeFiles(join(scratch, "pnpm"), {
    ...packaged,
    "package.json": '{ "private": true }',
  });
  const pnpm = join(project, "node_modules/pnpm/bin/pnpm.cjs");
  node(
    pnpmProject,
    pnpm,
    "add",
    "--offline",
    "--store-dir",
    join(scratch, "store"),
    `link:${installed}`,
    metricTarball,
  );
  expectRates(join(pnpmProject, "node_modules/evenhand/dist/bin.js"), pnpmProject);

  const source = readFileSync(join(project, "authors/my-metric/index.js"), "utf8");
  const typescript = { ...study("./mine.ts"), "mine.ts": `${source}\nexport enum Typed { Yes }\n` };
  expectRates(globalBin, writeFiles(join(scratch, "typescript"), typescript));

  // Only the global folder has the plugin now.
  rmSync(join(project, "node_modules/evenhand-plugin-my-metric"), { recursive: true });
  expectRates(globalBin, writeFiles(join(scratch, "bare"), packaged));
  console.log(
    "Plugins load under pnpm, from a global folder, with two copies of evenhand, and from TypeScript.",
  );
}
