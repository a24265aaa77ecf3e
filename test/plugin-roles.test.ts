import { join } from "node:path";
import { inspectAudit } from "@evenhand/core";
import { builtIns } from "@evenhand/plugins";
import { expect, test } from "vitest";
import { cli, errorsOf, folderWith, readCsv, run } from "#support";
import { variablesIn, variablesOf } from "../packages/vscode-extension/src/engine/catalogue.js";
import { imageAudit, vectorAudit } from "../packages/vscode-extension/src/new-audit/compose.js";

const PLUGIN = `
const coder = (category) => () => ({ categories: [category], code: (labels) => labels.map(() => ({ category, reason: "a guess" })) });
const metric = (tables) => () => ({ run: () => ({ findings: ["Drawn."], warnings: [], tables, charts: [] }) });
const key = {
  columns: [{ name: "task", type: "integer" }, { name: "id", type: "string" }, { name: "label", type: "string" }].map((column) => ({ ...column, description: "A column." })),
  rows: [{ task: 1, id: "b", label: "tie" }],
};
export default {
  name: "acme",
  apiVersion: 1,
  providers: [{
    id: "acme-vision", title: "Acme Vision", role: "tagger",
    credentials: [{ variable: "ACME_KEY" }, { variable: "ACME_ZONE", secret: false }],
    create: () => ({ annotate: (images) => images.map(() => ({ labels: [] })) }),
  }],
  coders: [
    { id: "acme-guess", role: "suggester", renameOption: "aliases", create: coder("garment") },
    { id: "acme-plain", create: coder("clothes") },
  ],
  metrics: [
    { id: "acme-draw", role: "sampler", create: metric({ key }) },
    { id: "acme-ratings", role: "ratings-reader", create: metric({}) },
  ],
};`;

const files = (sections = {}) => ({
  "acme.mjs": PLUGIN,
  "people.csv": "id,gender,photo\na,F,a.png\nb,M,b.png\n",
  "labels.csv": "id,label\na,hat\nb,tie\n",
  "audit.yaml": JSON.stringify({
    version: 1,
    plugins: ["./acme.mjs"],
    datasets: { people: { file: "people.csv", id: "id" } },
    providers: { saved: { use: "recorded", file: "labels.csv" } },
    metrics: { labels: { use: "label-chi-square", group: "gender" } },
    ...sections,
  }),
});
const loadEntries = async () =>
  (await inspectAudit(folderWith(files()), { plugins: [builtIns] }, {})).entries;

test("export takes its suggestions from a third party's suggester", async () => {
  const cwd = folderWith(files());
  expect(await cli(["export", "--codebook", "new.csv"], { cwd })).toMatchObject({ code: 0 });
  expect(readCsv(join(cwd, "new.csv")).map(({ category }) => category)).toEqual(["garment", "garment"]);
});

test("sample runs a third party's sampler, and points to its reader of ratings", async () => {
  const cwd = folderWith(files());
  expect(await cli(["sample"], { cwd })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("use: acme-ratings"),
  });
  expect([...readCsv(join(cwd, "validation/tasks.csv"))]).toMatchObject([{ id: "b", label1: "tie" }]);
});

test("the warning about chained coders names the option that a coder declares", async () => {
  const { results } = await run(
    files({
      coders: { first: { use: "acme-plain" }, second: { use: "acme-guess" } },
      metrics: { labels: { use: "category-counts", group: "gender", coder: ["first", "second"] } },
    }),
  );
  expect(results[0].warnings.join()).toContain("give them one name; acme-guess takes `aliases`.");
});

test("the editor offers a third party's credentials beside the built-ins'", async () => {
  const variables = variablesOf(await loadEntries());
  expect(variables).toContainEqual({ name: "ACME_KEY", secret: true, provider: "Acme Vision" });
  expect(variables.filter(({ secret }) => !secret).map(({ name }) => name)).toEqual([
    "AWS_REGION",
    "VISION_ENDPOINT",
    "ACME_ZONE",
  ]);
  expect(variablesIn("Set ACME_KEY or HF_TOKEN, not ACME_KEYS.", variables)).toEqual([
    "HF_TOKEN",
    "ACME_KEY",
  ]);
});

test("the editor composes a valid audit for every tagger, and for word vectors", async () => {
  const available = { entries: await loadEntries(), plugins: ["./acme.mjs"] };
  const taggers = available.entries.filter(({ role }) => role === "tagger").map(({ id }) => id);
  expect(taggers).toEqual(["google-vision", "amazon-rekognition", "azure-vision", "acme-vision"]);
  const table = { file: "people.csv", id: "id", group: "gender", image: "photo" };
  const audits = [
    ...taggers.map((use) => imageAudit({ ...table, system: { use, title: use } }, available)),
    vectorAudit("words.vec", available),
  ];
  const data = { "words.vec": "1 2\nrose 1 0\n", "a.png": "", "b.png": "" };
  for (const { text } of audits)
    expect(await errorsOf({ ...files(), ...data, "audit.yaml": text })).toEqual([]);
});

test("credentials of the wrong shape are an error that names the provider", async () => {
  const errors = await errorsOf({
    ...files(),
    "acme.mjs": PLUGIN.replace('{ variable: "ACME_KEY" }', '"ACME_KEY"'),
  });
  expect(errors[0]).toContain('the provider "acme-vision" has invalid `credentials`');
});
