// From `evenhand init --plugin` to an audit that uses all three kinds.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import sharp from "sharp";
import { node, npm, pack, readJson, root, tsc, writeFiles } from "./tools.mjs";

const KINDS = ["provider", "coder", "metric"];

/** Writes, tests and packs each kind. The folders are inside `project`, and so find its evenhand. */
export function scaffold(project, bin) {
  const tarballs = {};
  for (const kind of KINDS) {
    const folder = join(project, "authors", `my-${kind}`);
    node(project, bin, "init", "--plugin", kind, folder);
    assert.match(npm(folder, "test"), /pass [1-9]/);
    tarballs[kind] = pack(folder, project);
  }
  const sources = KINDS.map((kind) => `authors/my-${kind}/index.js`);
  tsc(project, "--noEmit", "--allowJs", "--skipLibCheck", ...sources);
  return tarballs;
}

const auditFile = (endpoint) => `plugins: [${KINDS.map((kind) => `evenhand-plugin-my-${kind}`).join(", ")}]
datasets: { simulated: { file: people.csv, image: image } }
providers: { tagger: { use: my-provider, endpoint: "${endpoint}", perSecond: 100 } }
coders: { endings: { use: my-coder } }
metrics:
  counts: { use: category-counts, group: gender }
  mine:
    use: my-metric
    group: gender
    label: smile
`;

/** Runs an audit with the scaffolded plugins, whose three tarballs must be installed in `project`. */
export async function auditWithScaffolds(project, bin) {
  // A simulated API, which sees a smile in the wide images: 6 of the 8 Female ones, and 2 of the 8 Male.
  const server = createServer(async (request, response) => {
    const { width } = await sharp(await buffer(request)).metadata();
    const tags = ["suit", ...(width > 100 ? ["smile"] : [])].map((tag) => ({ tag, confidence: 90 }));
    response.end(JSON.stringify({ tags }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const text = auditFile(`http://127.0.0.1:${server.address().port}/`);
  const files = { "audit.yaml": text, "people.csv": "id,image,gender\n" };
  for (let at = 0; at < 16; at++) {
    const create = { width: at >= 2 && at < 10 ? 120 : 80, height: 80 + at, channels: 3, background: "grey" };
    files[`${at}.png`] = await sharp({ create }).png().toBuffer();
    files["people.csv"] += `i${at},${at}.png,${at < 8 ? "Female" : "Male"}\n`;
  }
  const cwd = writeFiles(join(project, "scaffolded"), files);
  const env = { ...process.env, TAGGER_KEY: "dummy-key" };
  await promisify(execFile)(process.execPath, [bin, "run", "--yes", "--out", "out"], { cwd, env }).finally(
    () => server.close(),
  );

  const [counts, mine] = readJson(cwd, "out/results.json").results;
  assert.deepEqual(
    mine.tables.rates.rows.map(({ rate }) => rate),
    [0.75, 0.25],
  );
  assert.equal(counts.tables.coding.rows.find(({ label }) => label === "smile").category, "appearance");
  const figures = readFileSync(join(cwd, "out/report.html"), "utf8").match(/<figure[^]*?<\/figure>/g);
  const chart = figures.find((figure) => figure.includes("Share of images with the label"));
  assert.match(chart, /<svg[^]*Female[^]*<\/svg>/);

  const outfile = join(project, "completion.cjs");
  const entryPoints = [join(root, "packages/vscode-extension/src/assist/completion.ts")];
  await build({
    entryPoints,
    outfile,
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    logLevel: "error",
  });
  const { complete } = (await import(pathToFileURL(outfile).href)).default;
  const inspection = JSON.parse(node(cwd, bin, "inspect").split("\n")[0]);
  const offered = (typed) => complete(typed, typed.length, inspection).suggestions.map(({ label }) => label);
  assert.ok(offered(text.split("label: smile")[0]).includes("label"));
  assert.ok(offered(text.split("my-metric\n")[0]).includes("my-metric"));
  assert.ok(offered(text.split("gender\n")[0]).includes("gender"));
  console.log(
    "The scaffolds pass their tests and run an audit; the metric's chart shows, and its options complete.",
  );
}
