import { join } from "node:path";
import { inspectAudit } from "@evenhand/core";
import { builtIns } from "@evenhand/plugins";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { folderWith } from "#support";
import { complete } from "../src/assist/completion.js";
import { findQuickFix } from "../src/assist/fixes.js";
import { definitionAt, explain } from "../src/assist/lookup.js";
import { schemaAt } from "../src/assist/schema.js";
import { asYaml, parseOutline } from "../src/assist/yaml.js";
import { installedEngine } from "../src/engine/locate.js";

const FILES = {
  "people.csv": 'id,gender,party,"born, year"\n1,Female,Green,1950\n2,Male,Liberal,1960\n3,Male,Green,1970\n',
  "data/labels.csv": "id,label,tag\n1,smile,a\n2,suit,b\n",
  "kinds.csv": "label,category\nsmile,face\nsuit,clothes\n",
};
const HEAD = `datasets:
  people: { file: people.csv }
providers:
  saved: { use: recorded, file: data/labels.csv }
coders:
  kinds: { use: codebook, file: kinds.csv }
metrics:
  counts: { use: category-counts, group: gender }
`;
const audit = join(folderWith(FILES), "audit.yaml");
const inspect = (text) => inspectAudit(audit, { plugins: [builtIns] }, { text });
const withCursor = (marked) => [marked.replace("|", ""), marked.indexOf("|")];
const metric = (lines) => `${HEAD}  m:\n    use: label-chi-square\n    ${lines}`;

async function completion(marked) {
  const [text, offset] = withCursor(marked);
  return { text, ...complete(text, offset, await inspect(text)) };
}
const labelsAt = async (marked) => (await completion(marked)).suggestions?.map(({ label }) => label);

describe("completion", () => {
  const COLUMNS = ["id", "gender", "party", "born, year"];
  it.each([
    [metric("group: |"), COLUMNS],
    [metric("group: |").replaceAll("\n", "\r\n"), COLUMNS],
    [metric("group: [gender, |]"), ["id", "party", "born, year"]],
    [metric("group:\n      - pa|"), COLUMNS],
    [metric("group: [\n      pa|\n    ]"), COLUMNS],
    [metric("group: gender\n    reference: |"), ["Female", "Male"]],
    [metric("group: [gender, party]\n    reference: [Male, |]"), ["Green", "Liberal"]],
    [metric("exclude: { | }"), COLUMNS],
    [metric("exclude: { party: [|] }"), ["Green", "Liberal"]],
    [metric("unit: |"), ["image", "token"]],
    [metric("provider: |"), ["saved"]],
    [
      metric("dataset: |"),
      ["people", "counts.ratios", "counts.predicted", "counts.coefficients", "counts.coding"],
    ],
    [`${HEAD}  m: { use: correlation, x: { table: data/labels.csv, column: | } }`, ["id", "label", "tag"]],
    [`${HEAD}  m: { use: correlation, x: id, y: id, label: | }`, COLUMNS],
    [HEAD.replace("data/labels.csv", "data/labels.csv, columns: { label: | }"), ["id", "label", "tag"]],
    [HEAD.replace("people.csv", "people.csv, id: |"), COLUMNS],
    [
      HEAD.replace("people.csv", "people.csv, recode: { r: { from: party, map: { | } } }"),
      ["Green", "Liberal"],
    ],
    [`${HEAD}gates:\n  g: { metric: | }`, ["counts"]],
    [`${HEAD}gates:\n  g: { metric: counts, table: | }`, ["ratios", "predicted", "coefficients", "coding"]],
    [`${HEAD}gates:\n  g: { metric: counts, table: ratios, where: { category: | } }`, ["clothes", "face"]],
    [metric("# group: |"), undefined],
  ])("%#", async (marked, expected) => expect(await labelsAt(marked)).toEqual(expected));

  it("offers the plugin's own keys that are not there yet, the required ones first", async () => {
    const labels = await labelsAt(metric("mi|\n    unit: image"));
    expect([
      labels[0],
      labels.includes("minCount"),
      labels.includes("unit"),
      labels.includes("controls"),
    ]).toEqual(["group", true, false, false]);
    expect(await labelsAt("|")).toEqual(expect.arrayContaining(["metrics", "datasets"]));
  });

  it("offers plugins, and whole entries", async () => {
    expect(await labelsAt(`${HEAD}  m:\n    use: |`)).toContain("weat");
    expect(
      (await completion(`${HEAD}  |`)).suggestions.find(({ label }) => label === "regression").snippet,
    ).toBe("${1:regression}:\n\tuse: regression\n\toutcome: $2\n\tpredictors: $3");
  });

  it("replaces the whole value, and quotes what needs it", async () => {
    const { text, token, suggestions } = await completion(metric('group: ["bo|rn"] # note'));
    expect(
      parse(text.slice(0, token.start) + suggestions.at(-1).snippet + text.slice(token.end)).metrics.m.group,
    ).toEqual(["born, year"]);
    for (const name of ["007", "no", "null", "a: b", "#1", "[x]", "*", " pad", "two\nlines"])
      expect(parse(`{ a: ${asYaml(name)} }`).a).toBe(name);
  });
});

describe("quick fixes", () => {
  async function fixed(text) {
    const [problem] = (await inspect(text)).problems.filter(({ severity }) => severity === "error");
    const offset = text
      .split("\n")
      .slice(0, problem.line - 1)
      .reduce((sum, { length }) => sum + length + 1, problem.column - 1);
    const fix = findQuickFix(parseOutline(text), offset, problem);
    return fix && text.slice(0, fix.token.start) + fix.replacement + text.slice(fix.token.end);
  }
  const RIGHT = `${metric("group: [gender, party]\n    minScore: 0\n    exclude: { id: ['3'] }")}\n  r: { use: regression, dataset: counts.ratios, outcome: ratio, predictors: [group] }\ngates:\n  g: { metric: counts, table: ratios, where: { category: [face] }, within: [0, 1] }`;
  it.each([
    ["[gender, party]", "[gender, prty]"],
    ["minScore", "minscor"],
    ["use: label-chi-square", "use: label-chi-squar"],
    ["data/labels.csv", "data/lables.csv"],
    ["counts.ratios", "conts.ratios"],
    ["counts.ratios", "counts.ratio"],
    ["{ id: [", "{ idd: ["],
    ["table: ratios", "table: ratio"],
    ["[face]", "[facee]"],
  ])("put %s back for %s", async (right, wrong) =>
    expect(await fixed(RIGHT.replace(right, wrong))).toBe(RIGHT),
  );

  it("turn a percentage into a share", async () =>
    expect(await fixed(metric("group: gender\n    minScore: 75"))).toContain("minScore: 0.75"));

  it("leave an entry's name alone when its default column is what is missing", async () => {
    expect(
      await fixed(
        `${HEAD}  word: { use: word-similarity, pairs: kinds.csv, columns: { first: label, second: label } }`,
      ),
    ).toBeUndefined();
  });
});

it("explains keys, plugins and columns, and finds definitions", async () => {
  const at = async (look, marked) => {
    const [text, offset] = withCursor(marked);
    return look(parseOutline(text), offset, await inspect(text));
  };
  expect((await at(explain, metric("min|Count: 3"))).markdown).toContain("Default: `5`");
  expect((await at(explain, HEAD.replace("codebook", "code|book"))).markdown).toContain(
    "**codebook** (coder)",
  );
  expect((await at(explain, metric("group: par|ty"))).plain).toBe("party: Green, Liberal");
  expect((await at(definitionAt, metric("dataset: cou|nts.ratios"))).to.path).toEqual(["metrics", "counts"]);
  expect((await at(definitionAt, metric("provider: [sa|ved]"))).to.path).toEqual(["providers", "saved"]);
});

it("heads an option's hover with its place, and has a sentence for every built-in option", async () => {
  const inspection = await inspect(HEAD);
  const hover = (audit, key) => {
    const text = JSON.stringify(audit);
    return explain(parseOutline(text), text.lastIndexOf(`"${key}"`) + 1, inspection)?.markdown;
  };
  expect(hover({ metrics: { m: { use: "weat", tests: [{ X: { words: [] } }] } } }, "words")).toMatch(
    /^\*\*`tests.X.words`\*\* in `weat`\n/,
  );
  expect(hover({ title: "A" }, "title")).toMatch(/^\*\*`title`\*\*\n/);

  const checked = [];
  function expectHovers(section, use, keys) {
    const entry = keys.reduceRight((inner, key) => ({ [key]: inner }), {});
    const audit = { [section]: { e: { use, ...entry } } };
    if (keys.length) {
      expect(hover(audit, keys.at(-1)), `${use}: ${keys}`).toMatch(/^.+\n\n\S+( \S+){2,}\.["`]?(\n|$)/);
      checked.push(keys);
    }
    const { properties = {} } = schemaAt(inspection.schema, audit, [section, "e", ...keys]);
    for (const key of Object.keys(properties)) if (key !== "use") expectHovers(section, use, [...keys, key]);
  }
  for (const { kind, id } of inspection.entries) expectHovers(`${kind}s`, id, []);
  expectHovers("datasets", undefined, []);
  expectHovers("gates", undefined, []);
  expect(checked.length).toBeGreaterThan(300);
});

it("takes the nearest installed engine, but none above the workspace", () => {
  const folder = folderWith({
    "node_modules/evenhand/package.json":
      '{ "bin": { "evenhand": "bin.js" }, "evenhand": { "editorProtocol": 1 } }',
  });
  expect(installedEngine(join(folder, "a/b"), folder)).toBe(join(folder, "node_modules/evenhand/bin.js"));
  expect(installedEngine(join(folder, "a/b"), join(folder, "a"))).toBeUndefined();
});

describe("a test of word vectors", () => {
  const tests = (written) =>
    `providers:\n  v: { use: vectors, file: kinds.csv }\nmetrics:\n  w:\n    use: weat\n    tests:${written}`;
  const NAMES = Array.from({ length: 10 }, (_, at) => `weat${at + 1}`);

  it.each([
    [" |", NAMES],
    [" [weat1, |]", NAMES.slice(1)],
    ["\n      - |", [...NAMES, "name", "X", "Y", "A", "B"]],
    ["\n      - X: |", ["label", "words"]],
    [" [{ name: a, X: { | } }]", ["label", "words"]],
    ["\n      - name: a\n        X:\n          |", ["label", "words"]],
    ["\n      - name: a\n        X:\n          la|", ["label", "words"]],
    ["\n      - X:\n          label: b\n          |", ["words"]],
  ])("completes %j", async (written, expected) => {
    expect(await labelsAt(tests(written))).toEqual(expected);
  });

  it.each([" waet6", " [weat1, waet6]", "\n      - weat1\n      - waet6"])("fixes %j", async (written) => {
    const text = tests(written);
    const problem = (await inspect(text)).problems.find(({ message }) => message.includes("waet6"));
    const offset =
      text
        .split("\n")
        .slice(0, problem.line - 1)
        .join("\n").length + problem.column;
    expect(findQuickFix(parseOutline(text), offset, problem)).toMatchObject({
      token: { text: "waet6" },
      replacement: "weat6",
    });
  });
});
