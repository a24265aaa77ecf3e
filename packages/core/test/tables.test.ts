import { strToU8, unzipSync, zipSync } from "fflate";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import writeXlsx from "write-excel-file/node";
import { csv, times } from "#support";
import { readTable } from "../src/tables/read.js";

const CLEAN = 'id,gender,height\nJosé,Male,1.82\n"a, b",Female,1.6\n007,Female,\n';
const ROWS = [
  { id: "José", gender: "Male", height: 1.82 },
  { id: "a, b", gender: "Female", height: 1.6 },
  { id: "007", gender: "Female", height: null },
];
const SHEET = [Object.keys(ROWS[0]), ...ROWS.map(Object.values)];
const utf16 = (text) => Buffer.from(text, "utf16le");
const xlsx = (sheets) =>
  writeXlsx(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }))).toBuffer();

const read = async (content, options = { wanted: ["id"] }) =>
  readTable(Buffer.from(await content), "t.csv", options);
const tableOf = async (content, options) => (await read(content, options)).table;
const refusal = (promise) =>
  promise.then(
    () => "accepted",
    ({ name, place, message, fix }) => `${name} ${place?.line ?? ""}: ${message} ${fix ?? ""}`,
  );

describe("a table reads like the clean one", () => {
  it.each(
    Object.entries({
      clean: CLEAN,
      bom: `\ufeff${CLEAN}`,
      "UTF-16LE": utf16(`\ufeff${CLEAN}`),
      "UTF-16BE": utf16(`\ufeff${CLEAN}`).swap16(),
      "UTF-16 with no mark": utf16(CLEAN),
      "Latin-1": Buffer.from(CLEAN, "latin1"),
      NFD: CLEAN.normalize("NFD"),
      CRLF: CLEAN.replaceAll("\n", "\r\n"),
      CR: CLEAN.replaceAll("\n", "\r"),
      "mixed line ends": CLEAN.replace("\n", "\r\n").trimEnd(),
      tabs: "id\tgender\theight\nJosé\tMale\t1.82\na, b\tFemale\t1.6\n007\tFemale\t\n",
      "semicolons and decimal commas": "id;gender;height\nJosé;Male;1,82\na, b;Female;1,6\n007;Female;\n",
      "Excel's sep line": "sep=|\nid|gender|height\nJosé|Male|1.82\na, b|Female|1.6\n007|Female|\n",
      "a title": `Portraits, by gender; 2018\n\n${CLEAN}`,
      "a title that is a wanted word": `ID\n${CLEAN}`,
      "a row of group names": `Who,,Body\n${CLEAN}`,
      "empty rows": `\n${CLEAN.replace("\n", "\n  \n,,\n")},,\n\n`,
      "a repeated header": CLEAN.replace("007", "id,gender,height\n007"),
      "a repeated header in capitals": CLEAN.replace("007", "ID,Gender,Height\n007"),
      "a code fence": `\`\`\`csv\n${CLEAN}\`\`\`\n`,
      "trailing separators": CLEAN.replaceAll("\n", ",\n"),
      "spaces and case":
        ' ID , Gender,HEIGHT \nJosé , Male, 1.82\n "a, b" ,Female\u00a0, 1.6\n007,FEMALE., \n',
      "R's write.csv":
        '"","id","gender","height"\n"1","José","Male",1.82\n"2","a, b","Female",1.6\n"3","007","Female",NA\n',
      "R's write.table":
        '"id"\t"gender"\t"height"\n"1"\t"José"\t"Male"\t1.82\n"2"\t"a, b"\t"Female"\t1.6\n"3"\t"007"\t"Female"\tNA\n',
      JSON: JSON.stringify(ROWS, null, 2),
      "wrapped JSON": JSON.stringify({ count: 3, data: ROWS }),
      "JSON from Python": JSON.stringify(ROWS).replace("null", "NaN").replace("é", "e\\u0301"),
      "JSON with a comment and a trailing comma": `// people\n${JSON.stringify(ROWS).replace(/]$/, ",]")}`,
      "JSON by column": JSON.stringify(
        Object.fromEntries(SHEET[0].map((name) => [name, { ...ROWS.map((row) => row[name]) }])),
      ),
      "JSON Lines": ROWS.map((row) => JSON.stringify(row)).join("\r\n\r\n"),
      xlsx: xlsx({ People: SHEET }),
      "xlsx with notes, a title and a margin": xlsx({
        Notes: [["Read me"]],
        People: [["Title"], [], ...SHEET.map((row) => [null, ...row])],
      }),
    }),
  )("with %s", async (_name, content) => {
    const { table, warnings } = await read(content);
    expect(table.cells("id")).toEqual(["José", "a, b", "007"]);
    expect(table.factor("gender")).toEqual({ levels: ["Female", "Male"], codes: Int32Array.of(1, 0, 0) });
    expect([...table.numbers("height")]).toEqual([1.82, 1.6, NaN]);
    expect(warnings).toEqual([]);
  });

  it("whatever text its cells hold", async () => {
    const cell = fc.string({ unit: fc.constantFrom(..."ab ,;|\"\n\té€#[{'"), maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(fc.array(cell, { minLength: 1, maxLength: 8 }), async (cells) => {
        const table = await tableOf(csv(cells.map((text, at) => ({ id: `r${at}`, text }))), {
          wanted: ["id", "text"],
        });
        expect(table.cells("text")).toEqual(cells.map((text) => text.trim()));
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it("keeps stray quotes, Windows punctuation and long ids", async () => {
    expect((await tableOf('id\tname\n1\t"Bobby" Scott\n2\t5\'10"\n')).cells("name")).toEqual([
      '"Bobby" Scott',
      "5'10\"",
    ]);
    expect((await tableOf(Buffer.from("id,x\nO\x92Neil \x80,1\n", "latin1"))).cells("id")).toEqual([
      "O’Neil €",
    ]);
    const tweets = await tableOf(
      '[{"id": 1050118621198921728, "x": 0.12345678901234567}, {"id": 1050118621198921729, "x": 1}]',
    );
    expect(tweets.cells("id")).toEqual(["1050118621198921728", "1050118621198921729"]);
  });

  it("reports totals and footnotes that it leaves out", async () => {
    const { table, warnings } = await read(`${CLEAN}Total,,3.42\n\nSource: our records\n`);
    expect(table.size).toBe(3);
    expect(warnings).toEqual([
      "t.csv: line 7 was left out as a footnote.",
      "t.csv: line 5 was left out as a row of totals.",
    ]);
  });

  it("warns when a pair of stray quotes has swallowed rows", async () => {
    expect((await read('id,label\n1,"suit\n2,tie\n3,inch"\n4,hat\n')).warnings).toEqual([
      expect.stringMatching(/line 2 runs over several lines/),
    ]);
  });
});

describe("a table is refused, with its place and cause,", () => {
  it.each([
    ["", /file is empty/],
    ["id,gender\n", /header but no rows/],
    ['id,gender\na,F\n"b,M\nc,F\n', /3: a quoted cell starts here/],
    ['id,gender\n"a\nb",F\nc,M,extra\n', /4: this row has 3 cells, but the header names 2/],
    ["id,gender,age\na,F,1\nb,M", /3: this row has 2 cells.*cut short/],
    ['[{"id": "a"},\n{"id" "b"}]', /2: this is not valid JSON: colon expected/],
    ['{"id": "a"}\n{"id": "b"}\n{"id": "c', /3: this is not valid JSON/],
    ['{"id": "a"}\nid b\n{"id": "c"}', /2: this is not valid JSON/],
    ['{"a": [{"id": 1}], "b": [{"id": 2}]}', /several tables/],
    ["<!DOCTYPE html><html>", /web page/],
    [Buffer.concat([Buffer.from("id,x\né,1\n"), Buffer.from("é,2\n", "latin1")]), /3: the file mixes UTF-8/],
    [Buffer.from("id,x\n\xcf\xf0\xe8\xe2\xe5\xf2,1\n", "latin1"), /2: the file is in a regional encoding/],
    [Buffer.from("d0cf11e0a1b11ae1", "hex"), /old or password-protected Excel/],
    [xlsx({ A: SHEET, B: SHEET }), /"A" and "B" could each be the table.*sheet/],
    [xlsx({ A: SHEET }).then((bytes) => bytes.subarray(0, 900)), /damaged or cut short/],
  ])("in case %#", async (content, cause) => {
    const message = await refusal(read(content));
    expect(message).toMatch(/^InputError/);
    expect(message).toMatch(cause);
  });

  it("past a limit", async () => {
    expect(await refusal(read("[".repeat(1e6)))).toMatch(/nested too deeply; the limit is 64/);
    expect(await refusal(read(`id${",x".repeat(30_000)}\n`))).toMatch(
      /too many columns; the limit is 20,000/,
    );
    const parts = unzipSync(await xlsx({ A: SHEET }));
    const far = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>';
    parts["xl/worksheets/sheet1.xml"] = strToU8(
      Buffer.from(parts["xl/worksheets/sheet1.xml"]).toString().replace("</sheetData>", far),
    );
    const sparse = Buffer.from(zipSync(parts));
    expect(await refusal(read(sparse))).toMatch(/sheets span 17,179,869,184 cells/);
    // The archive's directory says that its first entry unpacks to 600 MB.
    const bomb = Buffer.from(zipSync({ "xl/big.xml": [new Uint8Array(1e6), { level: 0 }] }));
    bomb.writeUInt32LE(6e8, bomb.indexOf("PK\x01\x02") + 24);
    expect(await refusal(read(bomb))).toMatch(/too large once unpacked; the limit is 500 MB/);
  });

  it("when a wanted column is there twice", async () => {
    const table = await tableOf("id,Age,age ,x\na,1,2,3\n");
    expect(table.cells("x")).toEqual(["3"]);
    expect(() => table.cells("AGE")).toThrow(/more than one column named "AGE"/);
  });
});

it("reads the sheet that is asked for", async () => {
  const book = xlsx({ A: SHEET, B: SHEET.slice(0, 2) });
  expect((await tableOf(book, { sheet: "b" })).size).toBe(1);
  expect(await refusal(read(book, { sheet: "Other" }))).toMatch(/no sheet "Other".*"A" and "B"/);
});

describe("numbers", () => {
  const column = async (cells, delimiter = "\t") =>
    tableOf(["id", ...cells].map((cell, at) => `${at || "id"}${delimiter}${at ? cell : "x"}`).join("\n"));

  it.each([
    [
      ["1e3", "-.5", "+2", "12.0", "１２", "−3"],
      [1000, -0.5, 2, 12, 12, -3],
    ],
    [
      ["1,234.5", "1,000"],
      [1234.5, 1000],
    ],
    [
      ["1.234,5", "1.000", "1 000,5"],
      [1234.5, 1000, 1000.5],
    ],
    [
      ["0,951", "1,000"],
      [0.951, 1],
    ],
    [
      ["1.234", "5"],
      [1.234, 5],
    ],
    [
      ["95%", "7.5 %"],
      [0.95, 0.075],
    ],
    [
      ["NA", "nan", "#DIV/0!", "-", "1"],
      [NaN, NaN, NaN, NaN, 1],
    ],
  ])("read %j", async (cells, values) => expect([...(await column(cells)).numbers("x")]).toEqual(values));

  it.each([
    [["5", "about 6"], /3: in column "x", "about 6" is not a number/],
    [["5", "0x10"], /3: .*not a number/],
    [["5", "Infinity"], /3: .*not a number/],
    [["5", "1e999"], /3: .*too large/],
    [["1.5", "1,5"], /3: .*another decimal mark/],
    [["5", "1,234"], /3: .*could be a decimal or a number of thousands/],
    [["95%", "0.9"], /3: .*no % sign/],
  ])("refuse %j", async (cells, cause) =>
    expect(await refusal(column(cells).then((table) => table.variable("x")))).toMatch(cause),
  );

  it("do not guess at 1.250 in a file that has decimal commas", async () => {
    const table = await tableOf("id;x;y\na;1.250;0,5\nb;66;1,250\n");
    expect(() => table.numbers("x")).toThrow(/could be a decimal or a number of thousands/);
    expect([...table.numbers("y")]).toEqual([0.5, 1.25]);
  });
});

describe("a table that may have no header", () => {
  const options = { wanted: ["label", "category"], headerless: true };
  it.each([
    ["label,category\ntie,wear\nhat,wear", ["tie", "hat"]],
    ["Category,Label\nwear,tie\nwear,hat", ["tie", "hat"]],
    ["\ufefftie,wear\r\nchin,body", ["tie", "chin"]],
    ["My codebook\n\ntie,wear\nchin,body", ["tie", "chin"]],
    ["label,other\nwall,other", ["label", "wall"]],
    ["tie,wear\nlabel,other", ["tie", "label"]],
  ])("loses no row of %j", async (text, labels) =>
    expect((await tableOf(text, options)).cells("label")).toEqual(labels),
  );

  it("does not take another header for data, or guess among three columns", async () => {
    expect((await tableOf("label,cat\ntie,wear", options)).columns).toEqual(["label", "cat"]);
    expect(await refusal(read("tie,wear,3\nhat,wear,4", options))).toMatch(/exactly 2 columns/);
  });
});

describe("lists in cells", () => {
  const items = async (cell, separator) =>
    (await tableOf(csv([{ id: "a", x: cell }]))).unnest(["x"], separator).cells("x");
  it.each([
    ["suit, bow tie,hat,", ", ", ["suit", "bow tie", "hat"]],
    ["0,95, 0,8", ", ", ["0,95", "0,8"]],
    ["a|b", "|", ["a", "b"]],
    ['["a, b", "caf\\u00e9"]', undefined, ["a, b", "café"]],
    [`['a', "it's"]`, ",", ["a", "it's"]],
    ['c("a", "b")', undefined, ["a", "b"]],
    ["[bow tie, hat]", undefined, ["bow tie", "hat"]],
    ['{"bow tie",hat}', ",", ["bow tie", "hat"]],
    ["['bow tie' 'hat']", undefined, ["bow tie", "hat"]],
    ["[a;b]", ";", ["a", "b"]],
    ["[]", undefined, [""]],
  ])("split %s", async (cell, separator, expected) => expect(await items(cell, separator)).toEqual(expected));

  it("leave a bracketed word among plain ones alone", async () => {
    expect((await tableOf("id,x\n1,[unknown]\n2,a\n3,b")).unnest(["x"]).cells("x")).toEqual([
      "[unknown]",
      "a",
      "b",
    ]);
  });

  it("keep each item's line, and refuse lists that differ in length", async () => {
    const table = await tableOf(csv(times(3, (at) => ({ id: at, x: "a|b", y: at === 2 ? "1|2|3" : "1|2" }))));
    expect(table.unnest(["x"], "|").place(3)).toEqual({ file: "t.csv", line: 3 });
    expect(await refusal(Promise.resolve().then(() => table.unnest(["x", "y"], "|")))).toMatch(
      /4: the lists in this row differ/,
    );
  });
});
