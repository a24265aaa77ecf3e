import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { unpackGzip } from "../src/tables/archive.js";
import { readTable } from "../src/tables/read.js";

/** Written by pandas, pyarrow, polars, DuckDB and others: see `write.py` there. */
const FOLDER = new URL("saved-tables/", import.meta.url);
const saved = (name) => readFileSync(new URL(name, FOLDER));
const named = (start) => readdirSync(FOLDER).filter((name) => name.startsWith(start));
const read = (bytes, file = "t") => readTable(Buffer.from(bytes), file, { wanted: ["id"] });
const tableOf = async (bytes) => (await read(bytes)).table;
const refusal = (bytes, file) =>
  read(bytes, file).then(
    () => "accepted",
    ({ name, message, fix }) => `${name}: ${message} ${fix}`,
  );
const cellsOf = (table, columns = table.columns) =>
  Object.fromEntries(columns.map((name) => [name, table.cells(name)]));

const CSV = strToU8("id,gender\na,F\nb,M\n");

it.each(named("people"))("%s reads like the clean table", async (name) => {
  const { table, warnings } = await read(saved(name), name);
  expect(cellsOf(table, ["id", "name", "gender"])).toEqual({
    id: ["1152921504606846977", "1152921504606846978", "7"],
    name: ["José", "a, b", ""],
    gender: ["M", "F", "F"],
  });
  expect([[...table.numbers("height")], warnings]).toEqual([[1.82, 1.6, NaN], []]);
});

describe("Parquet", () => {
  it.each(named("types"))("keeps the values of every type in %s", async (name) => {
    const table = await tableOf(saved(name));
    expect(cellsOf(table)).toMatchObject({
      unsigned: ["18446744073709551615", "0", ""],
      single: ["0.9", "1e-7", ""],
      flag: ["true", "false", ""],
      day: ["2020-02-29", "1900-01-01", ""],
      moment: ["2020-01-02T03:04:05.000Z", "1969-12-31", ""],
      price: ["1100.1", "-0.05", ""],
      long: ["1000000000000000000000000000001", "100", ""],
      "image.path": ["a.jpg", "b.jpg", ""],
      "image.bytes": ["", "", ""],
    });
    expect(cellsOf(table.unnest(["words", "scores"]), ["words", "scores"])).toEqual({
      words: ["hat", "bow, tie", "", ""],
      scores: ["0.9", "0.73", "", ""],
    });
    expect(cellsOf(table.unnest(["tags"]), ["tags.label", "tags.score"])).toEqual({
      "tags.label": ["hat", "tie", "", ""],
      "tags.score": ["0.9", "0.73", "", ""],
    });
  });

  it("has the ids that pandas keeps only in its metadata", async () => {
    expect((await tableOf(saved("range-index.parquet"))).cells("id")).toEqual(["10", "12", "14"]);
  });

  it("names the row of a bad value, and obeys `missing`", async () => {
    const table = await tableOf(saved("people-zstd.parquet"));
    expect(() => table.numbers("name")).toThrow(expect.objectContaining({ place: { file: "t", line: 1 } }));
    expect([...table.withMissing(["1.6"]).numbers("height")]).toEqual([1.82, NaN, NaN]);
  });

  it("is refused past a limit, before it is read", async () => {
    expect(await refusal(saved("too-long.parquet"))).toMatch(/too many rows; the limit is 20,000,000/);
  });

  it("is not confused with a column named PAR1", async () => {
    expect((await tableOf("PAR1,id\n1,a\n")).cells("PAR1")).toEqual(["1"]);
  });
});

describe("an archive", () => {
  it.each(
    Object.entries({
      "gzip files joined": Buffer.concat([gzipSync("id,gender\na,F\n"), gzipSync("b,M\n")]),
      "gzipped UTF-16": gzipSync(Buffer.from("\ufeffid\tgender\r\na\tF\r\nb\tM\r\n", "utf16le")),
      "a zip from macOS": zipSync({ "d/": {}, "d/t": CSV, "__MACOSX/d/._t": CSV, "d/.DS_Store": CSV }),
      "a zip with notes and images": zipSync({ "README.txt": CSV, "a.jpg": CSV, "t.csv": CSV }),
      "a gzip file in a zip": zipSync({ "t.csv.gz": gzipSync(CSV) }),
    }),
  )("is read if it is %s", async (_, bytes) => {
    expect(cellsOf(await tableOf(bytes))).toEqual({ id: ["a", "b"], gender: ["F", "M"] });
  });

  it.each(["people-snappy.parquet", "layout-openpyxl.xlsx"])("may hold %s", async (name) => {
    const inside = cellsOf(await tableOf(saved(name)));
    expect(cellsOf(await tableOf(zipSync({ [name]: saved(name) })))).toEqual(inside);
    expect(cellsOf(await tableOf(gzipSync(saved(name))))).toEqual(inside);
  });

  it("is refused if its table is in doubt, altered or too large", async () => {
    const patched = (change) => {
      const zip = Buffer.from(zipSync({ "t.csv": [CSV, { level: 0 }] }));
      change(zip, zip.indexOf("PK\x01\x02"));
      return refusal(zip);
    };
    expect(await refusal(zipSync({ "a.csv": CSV, "b.csv": CSV }))).toMatch(
      /several tables: "a.csv" and "b.csv"/,
    );
    expect(await refusal(zipSync({}))).toMatch(/holds no table/);
    expect(await refusal(gzipSync(gzipSync(gzipSync(CSV))))).toMatch(/archive of archives/);
    expect(await patched((zip) => zip.write("M", zip.indexOf("a,F") + 2))).toMatch(/checksum is wrong/);
    expect(await patched((zip, at) => zip.writeUInt32LE(3e9, at + 24))).toMatch(
      /unpacked; the limit is 2,000 MB/,
    );
    expect(await patched((zip, at) => zip.writeUInt16LE(1, at + 8))).toMatch(/has a password/);
    const large = { bytes: gzipSync(Buffer.alloc(3e6)), name: "t.gz" };
    await expect(unpackGzip(large, "t.gz", 2 ** 20)).rejects.toThrow(/unpacked; the limit is 1 MB/);
  });
});

it.each(["people-snappy.parquet", "people.csv.gz", "people.csv.zip"])(
  "%s is never read in part",
  async (name) => {
    const bytes = saved(name);
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 16, max: bytes.length - 1 }), async (length) => {
        expect(await refusal(bytes.subarray(0, length))).toMatch(/^InputError: .*damaged or cut short/);
      }),
      { seed: 1, numRuns: 30 },
    );
  },
);

describe("a format that is not read", () => {
  it.each([
    ["other-114.dta", /a Stata dataset.*pandas.read_stata\('other-114.dta'\).to_csv\('other-114.dta.csv'/],
    ["other-118.dta", /a Stata dataset/],
    ["other.sav", /an SPSS dataset.*read_spss\('other.sav'\).*pyreadstat/],
    ["other.feather", /a Feather.*read_feather\('other.feather'\).to_parquet/],
    ["other.ods", /\(ODS\).*read_excel\('other.ods'\).*odfpy/],
    ["other.arrow", /an Arrow stream.*open_stream/],
    ["other.pkl", /a Python pickle/],
  ])("is named, with its conversion: %s", async (name, message) => {
    expect(await refusal(saved(name), name)).toMatch(message);
    expect(await refusal(zipSync({ [name]: saved(name) }), "t.zip")).toMatch(message);
  });

  it("keeps a name that could be run out of the command", async () => {
    expect(await refusal(saved("other.sav"), "it's $(here).sav")).toContain("read_spss('FILE')");
  });
});

it.each(named("layout"))("%s has its merged cells and padded ids as the sheet shows them", async (name) => {
  expect(cellsOf(await tableOf(saved(name)))).toEqual({
    id: ["00007", "00012", "123456", "00009"],
    gender: ["F", "F", "M", "M"],
    code: ["P-001", "P-002", "P-003", "P-004"],
  });
});

it('an id written as ="007" for Excel is 007', async () => {
  const table = await tableOf('id,x\n="007",1\n"=""007""",2\n007,3\n=A1,4\n');
  expect(table.interned("id")).toEqual({ levels: ["007", "=A1"], codes: Int32Array.of(0, 0, 0, 1) });
});

it("pandas' split layout keeps an index of ids, and is refused if a row is short", async () => {
  const split = { columns: ["g"], index: ["a", "b"], data: [["F"], ["M"]] };
  expect(cellsOf(await tableOf(JSON.stringify(split)))).toEqual({ g: ["F", "M"], index: ["a", "b"] });
  expect(await refusal(JSON.stringify({ ...split, data: [["F"], []] }))).toMatch(
    /row 2 of "data" has 0 cells/,
  );
});

const IMPORT_IDS = '"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"\n';
it.each([
  ["Qualtrics's three", `id,Q1\nResponse ID,Your gender?\n${IMPORT_IDS}a,F\n`, 4],
  ["Qualtrics's two", "ResponseId,Q1\nResponse ID,Your gender?\na,F\n", 3],
  ["Qualtrics's first and third", `id,Q1\n${IMPORT_IDS}a,F\n`, 3],
  ["SurveyMonkey's two", "Respondent ID,Collector ID,Q1\n,,Response\na,1,F\n", 3],
])("%s header rows are not data", async (_, text, line) => {
  const table = await tableOf(text);
  expect([table.cells("Q1"), table.place(0).line]).toEqual([["F"], line]);
});

describe("a point before three digits", () => {
  it.each(["id;y\na;900\nb;1.101\n", "id;y\na;1.000\nb;2.000\n", "id\ty\tx\na\t900\t0,5\nb\t1.101\t2\n"])(
    "is refused where it may mark thousands: %j",
    async (text) => {
      const table = await tableOf(text);
      expect(() => table.variable("y")).toThrow(/could be a decimal or a number of thousands/);
    },
  );

  it.each([
    ["id;y\na;0.900\nb;1.101\n", [0.9, 1.101]],
    ["id;y;x\na;900;0.5\nb;1.101;2\n", [900, 1.101]],
    ["id;y\na;1.101\nb;1.101.000\n", [1101, 1_101_000]],
    ["id,y\na,900\nb,1.101\n", [900, 1.101]],
  ])("is read where the file shows what it is: %j", async (text, values) => {
    expect([...(await tableOf(text)).numbers("y")]).toEqual(values);
  });

  it("has its counterpart, a comma in a file of semicolons and decimal points", async () => {
    const table = await tableOf("id;y;x\na;900;0.5\nb;1,101;2\n");
    expect(() => table.numbers("y")).toThrow(/could be a decimal or a number of thousands/);
  });
});

it("the kind of dash or apostrophe, and spaces round a dash, make no level", async () => {
  const levels = [
    "18-29",
    "18–29",
    "18 - 29",
    "18 —29",
    "18- 29",
    "d'Ivoire",
    "d'Ivoire",
    "d’Ivoire",
    "-1",
    "−1",
    "1",
  ];
  const table = await tableOf(`id,g\n${levels.map((level, at) => `${at},${level}\n`).join("")}`);
  expect(table.factor("g").levels).toEqual(["-1", "1", "18-29", "d'Ivoire"]);
});

it.each([
  "[np.float64(0.73), np.float32(0.5), np.float64(nan)]",
  "[tensor(0.7300), tensor(0.5000, device='cuda:0'), np.nan]",
  "array([0.73, 0.5 , nan], dtype=float32)",
  "[Decimal('0.73'), Decimal('0.5'), None]",
])("a list of numbers may name their types: %s", async (cell) => {
  const table = await tableOf(`id\tx\ty\na\t${cell}\tnp.float64(0.25)\n`);
  expect([...table.unnest(["x"]).numbers("x"), ...table.numbers("y")]).toEqual([0.73, 0.5, NaN, 0.25]);
});

it("a list of words may name their types, and keeps words that look like types", async () => {
  const table = await tableOf("id\tx\na\t[np.str_('a (b), c'), 'array(1)', 'caf\\xe9']\n");
  expect(table.unnest(["x"]).cells("x")).toEqual(["a (b), c", "array(1)", "café"]);
});
