import { csvFileNames, renderHtml, renderSummary, toCsv } from "@evenhand/report";
import { csvParseRows } from "d3-dsv";
import { expect, it } from "vitest";
import { run, serve, study, times } from "#support";

const saved = await run(
  study(
    times(20, (at) => ({ gender: at % 2 ? "F" : "M", labels: ["hat"] })),
    { use: "label-chi-square", group: "gender" },
  ),
);
const withResult = (parts) => ({ ...saved, results: [{ ...saved.results[0], ...parts }] });

it("writes CSV in which text stays text and numbers stay numbers", () => {
  const cells = ["=1+1", "+x", "-x", "@x", " =x", 'a,"b"\nc', "x;=1", -0.1234567890123, 1e-300, null];
  const text = toCsv({ columns: [{ name: "a" }, { name: "b" }], rows: cells.map((a) => ({ a, b: 1 })) });
  expect(csvParseRows(text).map(([a]) => a)).toEqual([
    "a",
    "'=1+1",
    "'+x",
    "'-x",
    "'@x",
    "' =x",
    'a,"b"\nc',
    "x;=1",
    "-0.1234567890123",
    "1e-300",
    "",
  ]);
  expect(toCsv({ columns: [{ name: "a" }], rows: [{ a: "é" }] })).toBe("\ufeffa\né\n");
});

it("gives every table a file name that is safe and its own", () => {
  const results = ["a b/p", "A:B/p", "..\\../p"].map((id) => ({ id, tables: { "../t": {} } }));
  expect(csvFileNames({ results }).map(({ file }) => file)).toEqual([
    "a-b.p.-t.csv",
    "A-B.p.-t-2.csv",
    "-.p.-t.csv",
  ]);
});

it("lets no label control the terminal", () => {
  const text = "\u001b[2Jred\u0007";
  const [headline] = withResult({}).results[0].headlines;
  for (const changes of [
    { findings: [text], headlines: undefined },
    { headlines: [{ ...headline, title: text, summary: text, system: text }] },
  ]) {
    const { findings } = renderSummary(withResult(changes), { colour: false });
    expect(findings).toContain("\ufffd[2Jred\ufffd");
    expect(findings).not.toContain("\u001b");
  }
});

it("draws a third party's chart, and survives one that is broken or reaches out", async () => {
  let requests = 0;
  const url = await serve((_, response) => response.end(String(++requests)));
  const encoding = { x: { field: "images", type: "quantitative" } };
  const html = await renderHtml(
    withResult({
      charts: [
        { title: "Good", data: { name: "groups" }, mark: "bar", encoding },
        { data: { name: "groups" }, mark: "nonsense" },
        { data: { url }, mark: "bar", encoding },
        {
          data: { name: "groups" },
          mark: "bar",
          encoding: { ...encoding, href: { value: "javascript:alert(1)" } },
        },
      ],
    }),
  );
  expect(html).toMatch(/Good.*aria-label="images: 10"/s);
  expect(html.match(/could not be drawn/g)).toHaveLength(3);
  expect(html).not.toContain("javascript:");
  expect(requests).toBe(0);
});

it("says in the terminal which system a warning is about, where it is not about all", () => {
  const results = [["Both.", "Own."], ["Both."]].map((warnings, at) => ({
    ...saved.results[0],
    providers: [`v${at}`],
    warnings,
  }));
  expect(renderSummary({ ...saved, results }, { colour: false }).cautions).toBe(
    "\nWarnings\n  ! Both.\n  ! v0: Own.\n",
  );
});

it("keeps each group's first rows of a long table, and says where the rest are", async () => {
  const columns = [
    { name: "group", type: "string", values: "groups", description: "" },
    { name: "rank", type: "integer", description: "" },
  ];
  const rows = Object.entries({ A: 11_000, B: 6000, C: 100 }).flatMap(([group, count]) =>
    times(count, (rank) => ({ group, rank })),
  );
  const long = withResult({
    tables: { long: { description: "", columns, rows } },
    charts: [],
    headlines: [],
  });
  const html = await renderHtml(long);
  const kept = JSON.parse(/\{"columns":\[\{"name":"group".*?(?=<\/script>)/.exec(html)[0]).rows;
  expect(kept).toEqual(rows.filter(({ rank }) => rank < 4950).map(Object.values));
  expect(html).toContain(`All 17,100 are in ${csvFileNames(long)[0].file}`);
  expect(html).toContain("of 10,000; 7,100 other rows are only in the CSV file");
  expect(html).toContain("Save this part as CSV");
});
