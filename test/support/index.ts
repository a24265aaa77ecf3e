import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { csvParse } from "d3-dsv";
import { checkAudit, runAudit } from "evenhand";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { cleanUps } from "./clean-ups.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const shared = (...path) => join(ROOT, "..", "shared", ...path);
export const readCsv = (file) => csvParse(readFileSync(file, "utf8").replace(/^\ufeff/, ""));
export const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));

/** Tests that need something from outside. Without it they skip and say why; in CI they fail. */
export function describeIf(present, lack, name, body) {
  if (present) return describe(name, body);
  describe(name, () =>
    it("needs what this machine lacks", ({ skip }) => {
      if (process.env.CI) throw new Error(lack);
      console.warn(`Skipped "${name}": ${lack}`);
      skip(lack);
    }),
  );
}

/** Tests that need the prepared data, or the values that R and Python computed from it. Neither can be downloaded. */
export const describeShared = (name, body) =>
  describeIf(
    existsSync(shared("data")) && existsSync(shared("reference")),
    "../shared/data or ../shared/reference is missing; see docs/architecture.md#tests-that-need-outside-data.",
    name,
    body,
  );

export const describePython = (name, body) =>
  describeIf(spawnSync("python3", ["--version"]).status === 0, "python3 is not on PATH.", name, body);

export { cleanUps };

/** A temporary folder with these files. An object is written as YAML. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "evenhand-"));
  cleanUps.push(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === "string" || ArrayBuffer.isView(content) ? content : stringify(content),
    );
  }
  return folder;
}

/** Serves `handler` on loopback until the file's tests end, and gives its address. */
export async function serve(handler) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  cleanUps.push(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export const run = (files, options = {}) => runAudit(folderWith(files), { out: false, ...options });

/** The errors of a check, each as "file:line:column message fix". */
export async function errorsOf(files, options = {}) {
  const folder = folderWith(files);
  const { problems } = await checkAudit(folder, options);
  return problems
    .filter(({ severity }) => severity === "error")
    .map(({ file, line, column, message, fix }) =>
      [[file.slice(folder.length + 1), line, column].filter(Boolean).join(":"), message, fix]
        .filter(Boolean)
        .join(" "),
    );
}

/** Starts the built command line. The promise carries its process as `child`. */
export function cli(args, { cwd = ROOT, env = {} } = {}) {
  const child = spawn(process.execPath, [join(ROOT, "dist/bin.js"), ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  return Object.assign(new Promise((resolve) => child.on("close", (code) => resolve({ code, ...output }))), {
    child,
  });
}

/** Resolves when a child process has printed this text, on either stream. */
export function printed(child, text) {
  let output = "";
  return new Promise((resolve) => {
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (chunk) => (output += chunk).includes(text) && resolve(undefined));
  });
}

/** Within 1e-6 relative. The 1e-9 absolute allowance is only for a reference that is zero but for rounding. */
export function expectClose(actual, expected, what = "") {
  expect(actual, what).toBeTypeOf("number");
  const allowed = Math.abs(expected) < 1e-20 && !/\b[pq]$/.test(what) ? 1e-9 : 1e-6 * Math.abs(expected);
  expect(Math.abs(actual - expected), `${what}: ${actual} against ${expected}`).toBeLessThanOrEqual(allowed);
}

export function csv(rows) {
  const names = Object.keys(rows[0]);
  const field = (value) => `"${String(value ?? "").replaceAll('"', '""')}"`;
  return [names, ...rows.map((row) => names.map((name) => row[name]))]
    .map((cells) => cells.map(field).join(","))
    .join("\n");
}

/** The files of an audit with one metric, `m`, over rows of `{ labels, ...attributes }`. */
export function study(images, metric, { dataset = {}, provider = {}, codebook, ...top } = {}) {
  const rows = images.map(({ labels, ...attributes }, at) => ({ id: `i${at}`, ...attributes }));
  const given = images.flatMap(({ labels }, at) => labels.map((label) => ({ id: `i${at}`, label })));
  return {
    "people.csv": csv(rows),
    "labels.csv": csv(given),
    ...(codebook && {
      "codebook.csv": csv(Object.entries(codebook).map(([label, category]) => ({ label, category }))),
    }),
    "audit.yaml": {
      datasets: { d: { file: "people.csv", ...dataset } },
      providers: { p: { use: "recorded", file: "labels.csv", ...provider } },
      ...(codebook && { coders: { c: { use: "codebook", file: "codebook.csv" } } }),
      metrics: { m: metric },
      ...top,
    },
  };
}

/** A `category-counts` audit in which each row's `y` is its number of labels in the category `c`. */
export function countStudy(rows, options, top = {}) {
  const names = Array.from({ length: Math.max(...rows.map(({ y }) => y)) }, (_, at) => `label ${at}`);
  const images = rows.map(({ y, ...attributes }) => ({
    ...attributes,
    labels: ["photo", ...names.slice(0, y)],
  }));
  const codebook = Object.fromEntries(["unused", ...names].map((name) => [name, "c"]));
  return study(
    images,
    { use: "category-counts", ...options },
    { codebook, provider: { cap: false }, ...top },
  );
}

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** A Poisson count; with a whole-number `theta`, a negative binomial one. */
export function drawCount(random, mean, theta) {
  const exponential = () => -Math.log(1 - random.next());
  const rate = theta ? (mean / theta) * times(theta, exponential).reduce((a, b) => a + b) : mean;
  let count = 0;
  for (let time = exponential(); time < rate; time += exponential()) count++;
  return count;
}
