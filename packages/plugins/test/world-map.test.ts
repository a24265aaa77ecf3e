import { expect, it } from "vitest";
import { errorsOf, run } from "#support";
import { renderLayouts } from "../../report/src/charts/svg.js";

const files = (rows, dataset) => ({
  "scores.csv": `country,score\n${rows.join("\n")}\n`,
  "audit.yaml": {
    datasets: { d: { file: "scores.csv", ...dataset } },
    metrics: { m: { use: "world-map", value: "score" } },
  },
});
const mapOf = async (...args) => (await run(files(...args))).results[0];
const drawn = ({ tables }) =>
  tables.countries.rows.flatMap((row) => (row.drawn ? [[row.code, row.value]] : []));

it("colours the countries with a value, zero too, greys the others, and keeps its shape on a phone", async () => {
  const result = await mapOf(["NA,0", "DE,2", "SG,1", "FR,NA"]);
  const [wide, narrow] = await renderLayouts(result.charts[0], result, { widths: [Infinity, 290] });
  const fillOf = (label) => new RegExp(`aria-label="${label}"[^>]*? fill="([^"]+)"`).exec(wide)[1];
  expect(["France: no data", "Chad: no data"].map(fillOf)).toEqual(["#e3e6ea", "#e3e6ea"]);
  expect(new Set(["Namibia: 0", "Germany: 2", "Chad: no data"].map(fillOf)).size).toBe(3);
  expect(wide).toContain('aria-label="Singapore: 1"');
  const [width, height] = /width="(\d+)" height="(\d+)"/.exec(narrow).slice(1).map(Number);
  expect([width <= 290, height < 220]).toEqual([true, true]);
  expect(result.warnings).toContainEqual(expect.stringContaining("France"));
});

it.each([
  [{ aggregate: { by: "country", mean: "score" } }],
  [{ derive: { none: { difference: ["score", "score"] } } }],
  [{ exclude: { country: "FR" } }],
  [{ where: { country: ["NA", "DE"] } }],
  [{ join: { with: "scores.csv", on: "country", columns: { copy: "score" } } }],
  [{ recode: { country: { from: "country", map: { FR: "FR", DE: "DE", NA: "NA" } } } }],
])("keeps Namibia through %j", async (dataset) => {
  expect(drawn(await mapOf(["NA,1", "DE,2", "FR,3"], dataset))).toContainEqual(["NA", 1]);
});

it("says that it read NA as Namibia, unless the dataset lists it as missing", async () => {
  const [rows, aggregate] = [["NA,1", "NA,3", "DE,2"], { by: "country", mean: "score" }];
  expect((await mapOf(rows, { aggregate })).warnings).toEqual([expect.stringContaining("read as Namibia")]);
  expect(drawn(await mapOf(rows, { aggregate, missing: ["NA"] }))).toEqual([["DE", 2]]);
});

it("reads long codes and names, among which NA is missing, and names what it cannot place", async () => {
  const result = await mapOf([
    "deu,1",
    "004,2",
    "Côte d'Ivoire,3",
    "United States,4",
    "NA,5",
    "Congo,6",
    "Atlantis,7",
  ]);
  expect(drawn(result).map(([code]) => code)).toEqual(["DE", "AF", "CI", "US"]);
  expect(result.warnings).toEqual([expect.stringContaining('"NA", "Congo" and "Atlantis"')]);
});

it.each([
  [["DE,1", "Germany,2"], "more than one row"],
  [["north,1", "south,2"], "names no country"],
])("refuses %j", async (rows, message) => {
  expect(await errorsOf(files(rows))).toEqual([expect.stringContaining(message)]);
});

it("fails if no country has a value", async () => {
  expect((await mapOf(["DE,", "Atlantis,1"])).error).toContain("no country on the map has a value");
});
