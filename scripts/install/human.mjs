// The example plugin, installed from its tarball, on real portraits.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { csvFormat, tsvParse } from "d3-dsv";
import { audit, node, root, writeFiles } from "./tools.mjs";

export const EXAMPLE = join(root, "examples/evenhand-plugin-human");
const STUDY = ["../shared/data/vision/schwemmer-2020", "examples/congress-portraits/data"]
  .map((folder) => join(root, folder))
  .find((folder) => existsSync(join(folder, "mc_images")));

export function auditWithHuman(project, bin) {
  const installed = join(project, "node_modules/evenhand-plugin-human");
  copyFileSync(join(EXAMPLE, "index.test.js"), join(installed, "index.test.js"));
  assert.match(node(installed, "--test", "index.test.js"), /pass 1/);

  if (!STUDY) {
    const lack = "the portraits are missing; `npm run data` fetches them.";
    assert.ok(!process.env.CI, lack);
    return console.warn(`Skipped the example plugin's audit: ${lack}`);
  }
  const people = tsvParse(readFileSync(join(STUDY, "mc_data.tsv"), "utf8"));
  const rows = ["Female", "Male"]
    .flatMap((group) => people.filter(({ gender }) => gender === group).slice(0, 10))
    .map(({ wikipedia_id: id, gender }) => ({ id, image: join(STUDY, "mc_images", `${id}.jpg`), gender }));
  const cwd = writeFiles(join(project, "portraits"), {
    "portraits.csv": csvFormat(rows),
    "audit.yaml": readFileSync(join(EXAMPLE, "audit.yaml"), "utf8").replace(
      "./index.js",
      "evenhand-plugin-human",
    ),
  });
  const { coverage, results } = audit(bin, cwd);
  assert.equal(coverage[0].answered, 20);
  const found = results[0].tables.rates.rows.filter(({ measure }) => measure === "any-person");
  const face = results[1].tables.labels.rows.find(({ label }) => label === "face");
  const counts = [...found.map(({ count }) => count), face.count, face.referenceCount];
  assert.deepEqual(counts, [10, 10, 10, 10]);
  console.log("evenhand-plugin-human found a person and a face in each of 20 portraits.");
}
