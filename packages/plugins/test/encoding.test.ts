import { gzipSync } from "node:zlib";
import { convertToUtf8 } from "evenhand/plugin";
import { expect, it } from "vitest";
import { errorsOf, run, study, times } from "#support";
import { lookupAudit, lookupPlugin, vectorsIn } from "#support/words";

/** Windows-1251 has the Russian alphabet in order from 0xC0. */
const cyrillic = (text) =>
  Buffer.from([...text].map((letter) => letter.charCodeAt(0) - (letter > "~" ? 0x350 : 0)));
const encoding = "windows-1251";
const IMAGES = times(20, (at) => ({ gender: at % 2 ? "жена" : "муж", labels: ["шляпа"] }));
const COUNTS = { use: "category-counts", group: "gender" };
const withFile = (files, name) => ({ ...files, [name]: cyrillic(files[name]) });
const lookUp = (files, provider, words) =>
  run({ ...files, "audit.yaml": lookupAudit(provider, words) }, { plugins: [lookupPlugin] });

it("reads a dataset, saved labels and a codebook in the named encoding", async () => {
  const coders = { book: { use: "codebook", file: "book.csv", encoding } };
  const files = study(IMAGES, COUNTS, { dataset: { encoding }, provider: { encoding }, coders });
  const { results } = await run({
    ...withFile(withFile(files, "people.csv"), "labels.csv"),
    "book.csv": cyrillic("label,category\nшляпа,одежда\n"),
  });
  expect(results[0].tables.coding.rows).toMatchObject([{ label: "шляпа", category: "одежда", count: 20 }]);
  expect(JSON.stringify(results[0].tables)).toContain("жена");
});

it("reads a joined file in its own encoding", async () => {
  const dataset = { join: { with: "towns.csv", on: "gender", encoding } };
  const { results } = await run({
    ...study(IMAGES, { use: "label-chi-square", group: "town" }, { dataset }),
    "towns.csv": cyrillic("gender,town\nжена,Тверь\nмуж,Омск\n"),
  });
  const [{ group, reference }] = results[0].tables.labels.rows;
  expect([group, reference].sort()).toEqual(["Омск", "Тверь"]);
});

it.each([
  ["a dataset", { dataset: { encoding: "klingon" } }],
  ["a join", { dataset: { join: { with: "labels.csv", on: "id", encoding: "klingon" } } }],
  ["a provider", { provider: { encoding: "klingon" } }],
])("refuses an unknown encoding of %s at its key", async (_, settings) => {
  const files = study(IMAGES, { use: "label-chi-square", group: "gender" }, settings);
  const audit = JSON.stringify(files["audit.yaml"], null, 2);
  const line = audit.split("\n").findIndex((text) => text.includes("klingon")) + 1;
  expect(await errorsOf({ ...files, "audit.yaml": audit })).toEqual([
    expect.stringMatching(new RegExp(`^audit.yaml:${line}:.*no encoding "klingon"`)),
  ]);
});

it.each([
  [undefined, /^people.csv:2.*regional encoding.*`encoding: /],
  ["utf-8", /^people.csv:2.*not valid utf-8/],
])("refuses Cyrillic bytes when the encoding is %s", async (encoding, message) => {
  const files = study(IMAGES, { use: "label-chi-square", group: "gender" }, { dataset: { encoding } });
  const [error] = await errorsOf(withFile(files, "people.csv"));
  expect(error).toMatch(message);
});

it("reads compressed vectors in the named encoding", async () => {
  const model = gzipSync(cyrillic("2 2\nжена 0.5 1.5\nмуж 2.5 -1.5\n"));
  const result = await lookUp({ model }, { use: "vectors", file: "model", encoding }, ["муж"]);
  expect(vectorsIn(result)).toEqual({ муж: [2.5, -1.5] });
});

it("trains on a corpus in the named encoding", async () => {
  const words = [..."абвгдежзиклм"].map((letter) => `кот${letter}`);
  const text = times(600, (at) => words[(at * at + (at >> 3)) % words.length]).join(" ");
  const provider = { use: "corpus", files: "a.txt", dimensions: 2, window: 2, runs: 0 };
  const expected = vectorsIn(await lookUp({ "a.txt": text }, provider, ["кота"]));
  expect(expected.кота).toHaveLength(2);
  expect(vectorsIn(await lookUp({ "a.txt": cyrillic(text) }, { ...provider, encoding }, ["кота"]))).toEqual(
    expected,
  );
});

it("converts a character that is split between chunks", async () => {
  const bytes = [...Buffer.from("a😀é", "utf16le")].map((byte) => Buffer.of(byte));
  const chunks = [];
  for await (const chunk of convertToUtf8(bytes, "utf-16le")) chunks.push(chunk);
  expect(Buffer.concat(chunks).toString()).toBe("a😀é");
});
