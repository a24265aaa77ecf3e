import { readSheet } from "read-excel-file/node";
import sharp from "sharp";
import { describe, expect, it } from "vitest";
import { times } from "#support";
import { resultMethods, runMethods } from "../src/methods-text.js";
import { toBibtex } from "../src/paper/bibtex.js";
import { listFigures, listTables } from "../src/paper/contents.js";
import { drawFigure } from "../src/paper/figure.js";
import { renderPaper } from "../src/paper/index.js";
import { escapeLatex } from "../src/paper/latex-text.js";
import { toLatex } from "../src/paper/latex.js";
import { markedRun } from "./marked-run.js";

/** A run with only Ash's result, changed as given. */
function runWith(changes) {
  const run = markedRun();
  return { ...run, results: [{ ...run.results[0], ...changes }] };
}
const {
  tables: TABLES,
  charts: [CHART],
} = markedRun().results[0];
const withRows = (rows) => ({ tables: { ratios: { ...TABLES.ratios, rows } } });
const textsIn = (svg) => Array.from(svg.matchAll(/>([^<>]+)<\/text>/g), ([, text]) => text);

describe("a paper's files", async () => {
  const run = runWith({
    ...withRows([...TABLES.ratios.rows, { category: "=R&D 5%", ratio: -1 / 3, low: null, high: null }]),
    charts: [CHART, CHART, { ...CHART, title: "Remote", data: { url: "elsewhere.csv" } }],
  });
  run.results.push({ ...markedRun().results[1], status: "failed" });
  const { files, warnings } = await renderPaper(run);

  it("gives each figure its own name, and says what it left out", () => {
    const figures = ["main-results", "m-ash-ratios", "m-ash-ratios-2"];
    expect([...files.keys()]).toEqual([
      ...figures.flatMap((name) => [`figure-${name}.png`, `figure-${name}.svg`]),
      ...["table-m-ash-ratios.tex", "tables.xlsx", "methods.md", "references.bib", "proof.tex"],
    ]);
    expect(warnings).toEqual([
      '"Kinds of label: Birch" is left out, since it failed.',
      expect.stringContaining('The figure "Remote" is left out'),
    ]);
  });

  it("draws the title, n and the audit's names, at 300 dots per inch", async () => {
    const svg = files.get("figure-m-ash-ratios.svg");
    expect(textsIn(svg)).toEqual(
      expect.arrayContaining(["Ratios", "Kinds of label: Ash. n = 90 rows.", "physical traits"]),
    );
    const { width, density } = await sharp(files.get("figure-m-ash-ratios.png")).metadata();
    expect(density).toBe(300);
    expect(Math.abs(width - (Number(/width="(\d+)"/.exec(svg)[1]) * 300) / 96)).toBeLessThan(1);
  });

  it("writes booktabs, with the report's decimals and one column for the interval", () => {
    expect(/\\toprule\n([^]*)\\bottomrule/.exec(files.get("table-m-ash-ratios.tex"))[1])
      .toBe(String.raw`category & ratio & 95\% interval \\
\midrule
physical traits & 3.00 & {[}2.40, 3.75{]} \\
job title & 0.05 & {[}0.01, 2.00{]} \\
=R\&D 5\% & $-$0.33 & – \\
`);
  });

  it("keeps full precision in the workbook, and text as text", async () => {
    const rows = await readSheet(Buffer.from(files.get("tables.xlsx")), "1 m-ash-ratios");
    expect([rows[1][0], rows[3]]).toEqual(["physical traits", ["=R&D 5%", -1 / 3, null, null]]);
  });
});

it.each([
  [
    "the chart's own count",
    { charts: [{ ...CHART, description: "r = 0.5, n = 1,020. Dots." }] },
    "n = 1,020",
  ],
  [
    "the points that pass the chart's filter",
    { samples: [], charts: [{ ...CHART, transform: [{ filter: "datum.ratio > 1" }] }] },
    "n = 1 point shown",
  ],
])("takes a figure's n from %s", async (_, changes, size) => {
  const { svg, caption } = await drawFigure(listFigures(runWith(changes)).at(-1));
  expect(textsIn(svg)).toContain(`Kinds of label: Ash. ${size}.`);
  expect(caption.match(/n = /g)).toHaveLength(1);
});

it("names every system in a chart that sets them side by side", () => {
  const run = markedRun();
  run.results[0].charts = [{ ...CHART, data: { values: [{ model: "Ash" }, { model: "Cedar" }] } }];
  expect(listFigures(run)[1].heading).toBe("Kinds of label: Ash, Cedar");
});

it("gives the scorecard the n of its rows, where a result has no sample", () => {
  const rows = TABLES.ratios.rows.map((row, at) => ({ ...row, n: 25 - 5 * at }));
  expect(listFigures(runWith({ samples: [], ...withRows(rows) }))[0].sample).toBe("n = 20 to 25");
});

it("continues a long table in further floats, with every row once", () => {
  const rows = times(100, (at) => ({ category: `c${at}`, ratio: 1, low: 0, high: 2 }));
  const latex = toLatex(listTables(runWith(withRows(rows))).tables[0]);
  expect(latex.match(/^c\d+/gm)).toEqual(rows.map(({ category }) => category));
  expect([latex.match(/\\begin\{table\}/g).length, latex.match(/\\caption/g).length]).toEqual([3, 1]);
});

it("leaves out a table of single images, and names the files that pdfLaTeX cannot print", async () => {
  const { tables } = withRows([{ category: "医生", ratio: 1, low: 0, high: 2 }]);
  const { files, warnings } = await renderPaper(
    runWith({ charts: [], headlines: [], tables: { ...tables, key: { ...TABLES.ratios, perImage: true } } }),
  );
  expect([...files.keys()].filter((name) => name.startsWith("table-"))).toEqual(["table-m-ash-ratios.tex"]);
  expect(warnings.join("\n")).toMatch(/"key".*single images.*\npdfLaTeX.*table-m-ash-ratios.tex/);
});

it.each([
  ["a&b 5% c_d $#", String.raw`a\&b 5\% c\_d \$\#`],
  ["\\input{x}", String.raw`\textbackslash{}input\textbraceleft{}x\textbraceright{}`],
  ['"a"\n\nb--c', "``a'' b-{}-c"],
  ["χ ≤ 1", String.raw`$\chi$ $\leq$ 1`],
])("escapes %j for LaTeX", (text, latex) => expect(escapeLatex(text)).toBe(latex));

it("splits an APA reference into fields, keeps any other whole, and gives each a key of its own", () => {
  const apa = "van Paridon, J., & Li, B. K. (2021). R&D in 55 languages. Some Journal, 53(2), 629-655.";
  expect(toBibtex([`${apa} https://doi.org/10.1/a_b`, "Our survey, 100% online", "Our survey, again"])).toBe(
    String.raw`@article{vanparidon2021,
  author = {van Paridon, J. and Li, B. K.},
  year = {2021},
  title = {{R\&D in 55 languages}},
  journal = {Some Journal},
  volume = {53},
  number = {2},
  pages = {629--655},
  doi = {10.1/a_b}
}

@misc{oursurvey,
  key = {oursurvey},
  note = {Our survey, 100\% online}
}

@misc{oursurvey-2,
  key = {oursurvey-2},
  note = {Our survey, again}
}
`,
  );
});

it("gives one result's methods with the steps that it reads, each description once, and no path", () => {
  const run = markedRun();
  run.provenance.inputs = [{ path: "data/words.csv" }];
  const descriptions = ["The vectors were fastText's."];
  const [first, , last] = run.results;
  Object.assign(first, {
    methods: `${descriptions[0]} We scored the words of data/words.csv.`,
    sources: { descriptions, results: [] },
  });
  Object.assign(last, {
    providers: [],
    methods: `${descriptions[0]} We correlated the scores.`,
    sources: { descriptions, results: [first.id] },
  });
  expect(resultMethods(run, last).paragraphs).toEqual([
    "We audited embeddings from Ash with Evenhand 0.1.0, using seed 1. The vectors were fastText's.",
    "We scored the words of a file.",
    "We correlated the scores.",
  ]);
  expect(
    runMethods(run)
      .paragraphs.join()
      .match(/fastText/g),
  ).toHaveLength(1);
});
