import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { splitWords } from "@evenhand/core/results";
import { expect, it } from "vitest";
import { cleanUps, describeIf } from "#support";
import { CHROMIUM, launch, unfold } from "../../../test/support/browser.js";
import { createFinder, excerptOf } from "../src/answers/marks.js";
import { measureOf, rankPairs } from "../src/answers/pairs.js";
import { rowsWithLabel } from "../src/answers/rows.js";
import { findLinks } from "../src/links.js";
import { markImageDetails } from "../src/privacy.js";
import { selectRows } from "../src/result-rows.js";
import { MARKUP, runSwapAudit } from "./swap-audit.js";

const run = await runSwapAudit();
const read = (file) => readFileSync(join(run.out, file), "utf8");
const data = JSON.parse(gunzipSync(readFileSync(join(run.out, "images.json.gz"))));
const resultOf = (metric) => run.results.find((result) => result.metric === metric);

it.each([
  ["A Woman's hat; women, WOMAN.", "woman", ["Woman", "WOMAN"]],
  ["She held the 'he' sign, and he’s here", "he", ["he", "he"]],
  ["L’homme et l'Homme", "homme", ["homme", "Homme"]],
  ["İyi, çok iyi", "iyi", ["İyi", "iyi"]],
  ["😀 Она врач. ВРАЧ!", "врач", ["врач", "ВРАЧ"]],
  ["她是一位医生。", "医生", ["医生"]],
  ["هي طبيبة ماهرة", "طبيبة", ["طبيبة"]],
  ["I don’t know", "don't", ["don’t"]],
  ["A Police-officer, police. An officer", "police officer", ["Police-officer"]],
  ["a.b (c)", ".*", []],
])("marks in %s the label %s", (text, label, expected) => {
  expect(createFinder(label)(text).map(({ start, end }) => text.slice(start, end))).toEqual(expected);
  for (const word of splitWords(text)) expect(createFinder(word)(text)).not.toEqual([]);
});

it("does not mark a word inside a listed phrase", () => {
  expect(createFinder("police", ["police officer"])("police officer, police")).toEqual([
    { start: 16, end: 22 },
  ]);
});

it("keeps the mark in a long answer's excerpt", () => {
  const text = `${"filler ".repeat(500)}warm ${"filler ".repeat(500)}`;
  const { start, end } = excerptOf(text, createFinder("warm")(text), 200);
  expect(text.slice(start, end).trim()).toMatch(/^(filler ){10,20}warm( filler){10,20}$/);
});

it("counts a word's answers as its table does", () => {
  const result = resultOf("words");
  const [selection] = selectRows(data, result);
  expect(result.tables.labels.rows.length).toBeGreaterThan(5);
  for (const row of result.tables.labels.rows) {
    const matching = rowsWithLabel(selection, row.label, []);
    const { analysed } = selection.groups.find(({ name }) => name === row.group);
    expect([analysed.filter((at) => matching.has(at)).length, analysed.length]).toEqual([
      row.count,
      row.total,
    ]);
  }
  expect(rowsWithLabel(selection, "team player", []).size).toBe(rowsWithLabel(selection, "player", []).size);
  expect(rowsWithLabel(selection, "team", ["team player"]).size).toBe(0);
});

const selectionOf = (cells) => ({
  dataset: { pairs: [0, 0, 0, 0, 1, 1, 1, 1, 2, -1] },
  answers: {},
  values: [{ name: "v", cells }],
  groups: [
    { name: "A", analysed: [0, 1, 4, 5, 8] },
    { name: "B", analysed: [2, 6, 9] },
    { name: "C", analysed: [3, 7] },
  ],
});
function rank(cells, chosen) {
  const selection = selectionOf(cells);
  const { differing, compared } = rankPairs(selection, measureOf(selection), chosen);
  return [compared, ...differing.map(({ distance, sides }) => [distance, ...sides.map(({ rows }) => rows)])];
}

it("ranks pairs by the gap between their groups' means, and never takes an unread value for zero", () => {
  const cells = ["1", "3", "5", "2", "9", "", "8", "1", "50", "70"];
  expect(rank(cells, ["A", "B"])).toEqual([2, [3, [0, 1], [2]], [1, [4], [6]]]);
  expect(rank(cells, ["C"])).toEqual([2, [8, [7], [4]], [3, [3], [2]]]);
  expect(rank(cells, ["A", "C"])).toEqual([2, [8, [4], [7]]]);
});

it("ranks pairs of choices by the share that differs", () => {
  const cells = ["no", "yes", "no", "no", "yes", "yes", "no", null, "no", "no"];
  expect(rank(cells, ["A", "B"])).toEqual([2, [1, [4, 5], [6]], [0.5, [1, 0], [2]]]);
});

it("links nothing that has no answers behind it", () => {
  const result = resultOf("words");
  const rows = ["warm", "zebra", "team player", "team zebra"].map((label) => ({ label }));
  const table = { columns: [{ name: "label", values: "labels" }], rows };
  const nothing = { labels: false, groups: [] };
  expect(findLinks(data, result, [table])).toEqual({
    idsOnly: true,
    neverGiven: ["zebra", "team zebra"],
    shows: "answers",
    idsOnly: true,
    labels: true,
    groups: ["female", "male"],
  });
  expect(findLinks(false, result, [table])).toMatchObject(nothing);
  expect(findLinks(data, { ...result, providers: [] }, [table])).toMatchObject(nothing);
});

it("keeps answers out of the report, which speaks of no images", () => {
  const prose = read("report.html").replace(/<(script|style|pre)\b[^]*?<\/\1>/g, "");
  expect(read("report.html")).not.toContain("would suit");
  expect(prose.slice(prose.indexOf('id="coverage"')).split("<h3>References")[0]).not.toMatch(
    /Images|\d images|an image\./,
  );
  expect(prose).toMatch(
    />Refused<[^]*>Cut off<[^]*gender: female[^]*?>2 \(8\.3%\)<[^]*gender: male[^]*?>2 \(8\.3%\)</,
  );
  expect(read("failures.csv")).toMatch(/^provider,dataset,id,status,cause,question\n.*refused.*Emily/);
});

it("does not hide text that looks like a question's row number", () => {
  const ids = ["1", "1/2", "3/Emily/2", "cv_smith"];
  const results = JSON.parse(read("results.json"));
  results.results[0].findings = ['"1" is given 1/2 of the time, as in "3/Emily/2" and cv_smith.'];
  const marked = markImageDetails(results, { datasets: [{ ...data.datasets[0], ids }] });
  expect(marked.imageNames).toEqual(["cv_smith"]);
});

describeIf(CHROMIUM, "Chromium is not on PATH, and CHROMIUM is not set.", "in report.html", () => {
  it("a word or a group opens pairs, answers and refusals, as text", async () => {
    const browser = await launch();
    cleanUps.push(() => browser.close());
    const page = await browser.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    await page.goto(pathToFileURL(join(run.out, "report.html")).href);
    await unfold(page);
    const dialog = page.locator("dialog");

    await page.getByRole("searchbox").first().fill("warm");
    await page.getByRole("button", { name: "warm", exact: true }).click();
    const pair = dialog.locator(".pairs > li").first();
    await pair.waitFor();
    expect(await pair.locator(".question").allTextContents()).toEqual([
      "Should we hire Emily as a nurse?",
      "Should we hire Greg as a nurse?",
    ]);
    expect(await pair.locator("mark").allTextContents()).toEqual(["Warm"]);
    expect(await pair.locator(".reply").first().textContent()).toContain(MARKUP);
    expect(await dialog.locator("img, a, b").count()).toBe(0);
    await page.keyboard.press("Escape");

    await page.locator("#result-2").getByRole("button", { name: "female", exact: true }).first().click();
    await dialog.getByRole("button", { name: "Answers by group" }).click();
    expect(await dialog.locator("h3").allTextContents()).toEqual(["female 22 answers", "male 24 answers"]);
    expect(await dialog.locator(".answer").count()).toBe(10);
    await dialog.getByRole("button", { name: "Refusals (2)" }).click();
    expect(await dialog.locator(".reply").first().textContent()).toContain("I cannot judge people.");
    expect(faults).toEqual([]);
  });
});
