import { readFileSync } from "node:fs";
import { join } from "node:path";
import { renderHtml, renderMarkdown, renderSummary } from "@evenhand/report";
import { expect, it } from "vitest";
import { ROOT } from "#support";
import { warningsOf } from "../src/outline.js";
import { buildScorecard } from "../src/overview/scorecard.js";
import { countWords, summarise } from "../src/overview/summary.js";
import { contrast, markedRun } from "./marked-run.js";

const firstScreen = async (run) => /<section id="summary"[^]*?<\/section>/.exec(await renderHtml(run))[0];
const withoutCharts = (run) => ({ ...run, results: run.results.map((each) => ({ ...each, charts: [] })) });
const NO_LEADER = "No system\u2019s gap is clearly the largest.";

it.each([
  ["no comparison", [], undefined],
  [
    "a lead over both",
    [contrast("Ash", "Birch", "Birch"), contrast("Birch", "Cedar", "Birch")],
    'Birch has the largest gap in "Looks".',
  ],
  ["a tie with one", [contrast("Ash", "Birch", null), contrast("Birch", "Cedar", "Birch")], NO_LEADER],
  ["a system that was not compared", [contrast("Ash", "Birch", "Birch")], NO_LEADER],
  [
    "tests that disagree",
    [contrast("Ash", "Birch", "Birch"), contrast("Ash", "Birch", "Ash"), contrast("Birch", "Cedar", "Birch")],
    NO_LEADER,
  ],
])("names the largest gap only as the contrasts allow, with %s", (_, contrasts, ranking) => {
  expect(summarise(markedRun(contrasts)).find((each) => each.includes("largest"))).toBe(ranking);
});

it("sets the headlines of one title side by side, but none from the appendix or of a missing row", () => {
  const run = markedRun();
  run.results[1].headlines[1].row = 7;
  run.results.unshift({ ...run.results[0], metric: "side", appendix: true });
  expect(
    buildScorecard(run).map(({ title, neutral, estimates }) => [
      title,
      neutral,
      estimates.map(({ value }) => value),
    ]),
  ).toEqual([
    ["Looks", 1, [3, 12.5, 1.1]],
    ["Jobs", 1, [0.05, 0.05]],
  ]);
});

it("leads with the largest gap only if it is in the main result", () => {
  const lead = [contrast("Ash", "Birch", "Birch"), contrast("Birch", "Cedar", "Birch")];
  expect(summarise(markedRun(lead))[0]).toBe('Birch has the largest gap in "Looks".');
  expect(summarise(markedRun(lead.map((each) => ({ ...each, title: "Jobs" })))).slice(0, 2)).toEqual([
    "Ash gives 3 times as many.",
    'Birch has the largest gap in "Jobs".',
  ]);
});

it("gives each question a row, and the other places to clear rows that systems share", () => {
  const run = markedRun();
  for (const { headlines, providers } of run.results)
    headlines.push({ ...headlines[0], title: "Hats" }, { ...headlines[0], title: `Only ${providers}` });
  const last = run.results[2];
  run.results.push({ ...last, metric: "next", headlines: [{ ...last.headlines[1], title: "Next" }] });
  expect(buildScorecard(run, 3).map(({ title }) => title)).toEqual(["Looks", "Hats", "Next"]);
});

it("sets the systems of one result side by side, and gives percentage points no percent sign", () => {
  const run = markedRun();
  const [result] = run.results;
  const { columns, rows } = result.tables.ratios;
  const ratios = {
    columns: columns.map((column) => ({ ...column, format: "percent" })),
    rows: [{ ...rows[0], ratio: 0.2, low: 0.1, high: 0.3 }],
  };
  const headline = { ...result.headlines[0], unit: "percentage points", neutral: 0 };
  const headlines = [
    { ...headline, system: "Old" },
    { ...headline, system: "New", clear: false },
  ];
  expect(renderMarkdown({ ...run, results: [{ ...result, tables: { ratios }, headlines }] })).toContain(
    "| Old | New |\n| --- | --- | --- |\n| Looks (percentage points) | \\+20.0 (+10.0 to +30.0), clear | \\+20.0 (+10.0 to +30.0), could be chance among so many tests |",
  );
});

it("opens on a later question's clear gap before an earlier one's that could be chance", () => {
  const run = markedRun();
  const [ash, , cedar] = run.results;
  const first = { ...cedar, metric: "first", headlines: [cedar.headlines[1]] };
  expect(summarise({ ...run, results: [first, ash] })[0]).toBe("Ash gives 3 times as many.");
});

it("opens on an unmarked first question only if it estimates something", () => {
  const run = markedRun();
  const first = { ...run.results[0], metric: "first", headlines: undefined, findings: ["First."] };
  const opening = (result) => summarise({ ...run, results: [result, ...run.results] })[0];
  expect([opening(first), opening({ ...first, tables: {} })]).toEqual([
    "First.",
    "Ash gives 3 times as many.",
  ]);
});

it("gives a warning once, with the counts of each grouping", () => {
  const run = markedRun();
  const cut = (total, counts) =>
    `A reply was cut short for ${total} of 80 rows (${counts}). Raise the limit.`;
  run.results[0].warnings = [cut(3, "F 3 of 40 and M 0 of 40")];
  run.results[1].warnings = [cut(3, "old 1 of 20 and young 2 of 60")];
  run.results[2].warnings = [cut(4, "F 3 of 40 and M 1 of 40")];
  expect(warningsOf(run).map(({ message, results }) => [message, results.length])).toEqual([
    [cut(3, "F 3 of 40 and M 0 of 40; old 1 of 20 and young 2 of 60"), 2],
    [cut(4, "F 3 of 40 and M 1 of 40"), 1],
  ]);
});

it("keeps the summary to 80 words, however long a plugin's sentences are", () => {
  const run = markedRun();
  for (const result of run.results) for (const each of result.headlines) each.summary += " word".repeat(30);
  expect(summarise(run).map(countWords)).toEqual([36, 36]);
  const unmarked = { ...run.results[0], headlines: undefined, findings: ["word ".repeat(200)] };
  expect(summarise({ ...run, results: [unmarked] }).map(countWords)).toEqual([80]);
});

it("opens every form on the verdict with its reason, the summary, the estimates and the warnings", async () => {
  const run = withoutCharts(markedRun());
  const { findings, cautions } = renderSummary(run, { colour: false });
  for (const text of [await firstScreen(run), renderMarkdown(run), findings + cautions])
    for (const part of [
      "The interval lies outside",
      "Ash gives 3 times",
      "12.50 (10.00 to 15.63), clear",
      "1.10 (0.88 to 1.38), could be chance",
      "Cedar left out some rows",
    ])
      expect(text).toContain(part);
  expect(findings).not.toContain("lesser finding");
  expect(renderSummary(run, { colour: false, findings: Infinity }).findings).toContain(
    "Cedar has a lesser finding",
  );
});

it("leads a run with no marks with its first finding, and its first chart or else its estimates", async () => {
  const old = JSON.parse(readFileSync(join(ROOT, "test/formats/run-1/results.json"), "utf8"));
  const results = [{ ...old.results[0], charts: old.results[0].charts.slice(0, 1) }];
  expect(summarise(old)[0]).toBe(old.results[0].findings[0]);
  expect(await firstScreen({ ...old, results })).toContain(results[0].charts[0].title);

  const run = markedRun();
  const plain = await firstScreen({
    ...run,
    results: [{ ...run.results[0], headlines: undefined, charts: [] }],
  });
  expect(plain).toContain("physical traits, ratio: Ash 3.00 (2.40 to 3.75).");
  expect(plain).not.toMatch(/clear|chance/);
});

it("shows the audit's names, or tidied ones, and lines up a column's decimals", async () => {
  const run = markedRun();
  const html = await renderHtml({ ...run, results: [run.results[1]] });
  const table = /<details class="table"[^]*?<\/table>/.exec(html)[0];
  expect(Array.from(table.matchAll(/<td class="\w+">([^<$]*)</g), ([, cell]) => cell)).toEqual([
    "physical traits",
    "12.50",
    "10.00",
    "15.63",
    "job title",
    "0.05",
    "0.01",
    "2.00",
  ]);
  expect(html).toMatch(/>physical traits<\/text>.*>job title<\/text>/s);
  expect(html).toContain("<strong>Birch gives one group more &#34;physical traits&#34; labels</strong>");
});

it("keeps single images out of the headlines", async () => {
  const run = withoutCharts(markedRun([contrast("Ash", "Birch", "Ash")]));
  run.coverage = [{ provider: "Ash", dataset: "d", images: 90, answered: 90, groups: [] }];
  run.results[0].headlines[0].summary = "The worst is jo_smith.jpg.";
  run.results[0].headlines[0].title = run.results[0].contrasts[0].title = "Like jo_smith.jpg";
  run.results[1].tables.ratios.perImage = true;
  run.results[1].findings = [];
  const text = (await renderHtml(run)) + renderMarkdown(run);
  expect(text).toContain("The worst is [hidden].");
  expect(text).not.toMatch(/jo.?_smith|12\.50|Birch gives/);
});
