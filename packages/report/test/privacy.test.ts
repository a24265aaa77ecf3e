import { readFileSync } from "node:fs";
import { join } from "node:path";
import { renderHtml, renderMarkdown } from "@evenhand/report";
import { runAudit } from "evenhand";
import { expect, it } from "vitest";
import { csv, folderWith, readCsv, readJson, run, times } from "#support";

const named = (at) => `zq${at}x`;

function audit(metric, { idOf = named, extraRows = [], extraLabels = [], dataset = {} } = {}) {
  const rows = times(20, (at) => ({
    id: idOf(at),
    image: `zq album/${at} a.png`,
    gender: at % 2 ? "F" : "M",
  }));
  const labels = rows.flatMap(({ id }, at) => ["hat", `thing ${at % 5}`].map((label) => ({ id, label })));
  return {
    "people.csv": csv([...rows, ...extraRows.map((at) => rows[at])]),
    "labels.csv": csv([...labels, ...extraLabels]),
    "audit.yaml": {
      datasets: { d: { file: "people.csv", image: "image", ...dataset } },
      providers: { p: { use: "recorded", file: "labels.csv" } },
      metrics: { m: metric },
    },
  };
}

/** Runs a third party's metric, whose output is made from the images' ids. */
function runOwn(output, options) {
  const create = () => ({
    run: ({ datasets }) => ({ findings: [], tables: {}, ...output(datasets[0].ids) }),
  });
  const metrics = [{ id: "own", needs: () => ({ capability: "labels" }), create }];
  return run(audit({ use: "own" }, options), { plugins: [{ name: "own", apiVersion: 1, metrics }] });
}
const table = (name, cells, more = {}) => ({
  columns: [
    { name, type: "string" },
    { name: "score", type: "number" },
  ],
  rows: cells.map((cell) => ({ [name]: cell, score: 987 })),
  ...more,
});
const reportsOf = async (results) => (await renderHtml(results)) + renderMarkdown(results);

it("keeps the raters' key in its CSV and out of the reports, also for results that mark nothing", async () => {
  const { out } = await runAudit(folderWith(audit({ use: "sample", size: 10, group: "gender" })));
  expect(readCsv(join(out, "m.p.key.csv"))[0].id).toMatch(/^zq/);
  const saved = readJson(join(out, "results.json"));
  delete saved.results[0].tables.key.perImage;
  for (const text of [readFileSync(join(out, "report.html"), "utf8"), await reportsOf(saved)]) {
    expect(text).not.toMatch(/zq\d|labelWeight/);
    expect(text).toMatch(/How each group is covered[^]*It is in m\.p\.key\.csv/);
  }
});

it.each([
  [
    "declares it",
    (ids) =>
      table(
        "rank",
        ids.map((_, at) => `#${at}`),
        { perImage: true },
      ),
    named,
  ],
  ["has a column called id", (ids) => table("id", ids), String],
  ["has a column of ids", (ids) => table("photo", ids), named],
  [
    "has a column of ids that are words",
    (ids) => table("who", ids),
    (at) => "zq" + "abcdefghijklmnopqrst"[at],
  ],
  [
    "has a column of paths",
    (ids) =>
      table(
        "where",
        ids.map((_, at) => `zq album/${at} a.png`),
      ),
    named,
  ],
])("leaves out a third party's table and its chart if it %s", async (_, make, idOf) => {
  const chart = { data: { name: "each" }, mark: "bar", encoding: { x: { field: "score", type: "nominal" } } };
  const results = await runOwn((ids) => ({ tables: { each: make(ids) }, charts: [chart] }), { idOf });
  expect(results.results[0].tables.each.rows).toHaveLength(20);
  expect(results.imageNames).toBeUndefined();
  expect(await reportsOf(results)).not.toMatch(/\b987\b|<figure>/);
});

it("shows tables and numbers that only look like ids", async () => {
  const tables = { bands: table("band", ["1", "2"]), rules: table("id", ["first"], { perImage: false }) };
  const text = await reportsOf(await runOwn(() => ({ tables, findings: ["12 of 19."] }), { idOf: String }));
  expect([text.match(/<details class="table"/g).length, text.includes("12 of 19.")]).toEqual([2, true]);
});

it("masks ids and paths in findings, warnings, cells, charts and settings", async () => {
  const results = await runOwn(
    (ids) => ({
      findings: [`The worst is ${ids[3]}, at zq album/3 a.png.`],
      warnings: [`Could not read answers/${ids[4]}.json.`],
      methods: `We looked at "${ids[5]}".`,
      tables: { groups: table("examples", [`${ids[6]}, ${ids[7]}`, "none"]) },
      charts: [{ data: { values: [{ at: ids[8] }] }, mark: "bar", encoding: { x: { field: "at" } } }],
    }),
    {
      extraRows: [1],
      extraLabels: [{ id: "zqstray", label: "hat" }],
      dataset: { exclude: { id: [named(19)] } },
    },
  );
  expect(results.results[0].warnings.join()).toMatch(/zqstray/);
  const text = await reportsOf(JSON.parse(JSON.stringify(results)));
  expect(text.match(/.{0,40}zq(\d|stray| album).{0,20}/g)).toBeNull();
  expect(text).toContain("The worst is [hidden], at [hidden].");
});

it("masks an id that is a plain number where it is quoted", async () => {
  const results = await runOwn(() => ({ findings: ['"17" has 17 labels.'] }), { idOf: String });
  expect(await renderHtml(results)).toContain("[hidden] has 17 labels.");
});

it("masks the ids that a filter lists, whatever they look like", async () => {
  const options = { idOf: (at) => String(7700 + at), dataset: { exclude: { id: [7701, 7702, 7703] } } };
  const text = await reportsOf(await runOwn(() => ({}), options));
  expect(text).toContain("We left out 3 images with id [hidden]");
  expect(text).not.toMatch(/\b770[123]\b/);
});

it("refuses a `perImage` that is not true or false", async () => {
  const { results } = await runOwn((ids) => ({ tables: { t: table("a", ids, { perImage: "yes" }) } }));
  expect(results[0].error).toContain("`perImage`");
});
