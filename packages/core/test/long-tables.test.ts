import { csvFormatRows, csvParseRows } from "d3-dsv";
import { IdIndex } from "evenhand/plugin";
import { seededRandom, tableOf } from "evenhand/testing";
import fc from "fast-check";
import { expect, it } from "vitest";
import { times } from "#support";
import { readTable } from "../src/tables/read.js";
import { ByteDictionary } from "../src/tables/spans.js";

it("splits cells as d3-dsv does", async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'ab1 ,"\né€'), maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 9 }),
      fc.boolean(),
      async (pairs, ended) => {
        const text =
          csvFormatRows([["a", "id", "b"], ...pairs.map(([a, b], at) => [a, `r${at}`, b])]) +
          (ended ? "\n" : "");
        const { table } = await readTable(Buffer.from(text), "t.csv", { wanted: ["a", "id", "b"] });
        const rows = csvParseRows(text).slice(1);
        for (const [at, name] of ["a", "id", "b"].entries())
          expect(table.cells(name)).toEqual(rows.map((row) => row[at].trim()));
      },
    ),
    { seed: 2, numRuns: 500 },
  );
});

it("splits a long file as d3-dsv does, whether its quotes are rare or common, and its rows short or long", async () => {
  const random = seededRandom("rows");
  for (const quotedShare of [0, 0.001, 0.3]) {
    const cell = () =>
      random.next() < quotedShare
        ? 'a, "b"\nc'
        : "x".repeat(random.next() < 0.001 ? 30_000 : random.integer(9));
    const rows = times(6000, (at) => [`r${at}`, cell(), cell()]);
    const table = await tableOf(csvFormatRows([["id", "a", "b"], ...rows]));
    for (const [at, name] of ["id", "a", "b"].entries())
      expect(table.cells(name)).toEqual(rows.map((row) => row[at]));
    expect(table.place(5999).line).toBe(csvFormatRows(rows.slice(0, 5999)).split("\n").length + 2);
  }
});

it("gives equal runs of bytes one code, whether or not they come in order", () => {
  const run = fc
    .tuple(
      fc.constantFrom("", "abcdefg", "abcdefgh", "abcdefghijklmn"),
      fc.string({ unit: fc.constantFrom(..."abé"), maxLength: 3 }),
    )
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.array(run, { maxLength: 30 }), fc.array(run, { maxLength: 30 }), (sorted, rest) => {
      const runs = [...sorted.sort((a, b) => a.length - b.length || (a < b ? -1 : 1)), ...rest];
      const dictionary = new ByteDictionary(Buffer.from(runs.join("")));
      let end = 0;
      const codes = runs.map((each) => dictionary.codeOf(end, (end += Buffer.byteLength(each))));
      const distinct = [...new Set(runs)];
      expect(codes).toEqual(runs.map((each) => distinct.indexOf(each)));
      expect(dictionary.texts(false)).toEqual(distinct);
    }),
    { seed: 3, numRuns: 500 },
  );
});

it("gives each caller numbers of its own", async () => {
  const table = await tableOf("id,x\na,1\nb,2");
  table.numbers("x").fill(0);
  table.variable("x").fill(0);
  expect([...table.numbers("x")]).toEqual([1, 2]);
});

it("reads every number to the last bit as Number does", async () => {
  const random = seededRandom("digits");
  const digits = (most) => times(random.integer(most), () => random.integer(10)).join("");
  const cells = ["0", "-0.0", "5.", ".5", "007", "9007199254740993", "0.1234567890123456789"].concat(
    times(20_000, (at) => `${at % 2 ? "-" : ""}${digits(10)}.${digits(12)}${at % 10}`),
  );
  const table = await tableOf(
    `id,x\n${cells.map((cell, at) => (at % 3 ? `a,${cell}` : `a,"${cell}"`)).join("\n")}`,
  );
  expect([...table.numbers("x")]).toEqual(cells.map(Number));
});

it.each([
  ["quotes", 'a\n"a"\nb'],
  ["padding", "a\n a \nb"],
  ["another Unicode form", "\u00e9\ne\u0301\nb"],
  ["quotes and padding", '"a"\n "a"\n"b"'],
])("interns as one the cells that differ only in %s", async (_name, cells) => {
  const table = await tableOf(`id,x\n${cells.replace(/$/gm, ",1")}`);
  expect([...table.interned("id").codes]).toEqual([0, 0, 1]);
});

it("interns many ids, in any order, and keeps none that a selection has left out", async () => {
  const random = seededRandom("ids");
  const ids = times(60_000, () => `img${random.integer(30_000)}`);
  const table = await tableOf(`id,x\n${ids.join(",1\n")},1`);
  expect(table.interned("id").levels).toEqual([...new Set(ids)]);
  expect(table.cells("id")).toEqual(ids);
  expect(table.select([7, 3, 7]).interned("id")).toEqual({
    levels: [ids[7], ids[3]],
    codes: Int32Array.of(0, 1, 0),
  });
});

it("reads JSON Lines of several pieces, and knows every row's line", async () => {
  const lines = times(40_000, (at) =>
    JSON.stringify({ id: `image ${at}`, label: "é".repeat(30), [at < 39_999 ? "a" : "b"]: at }),
  );
  const table = await tableOf(lines.toSpliced(5, 0, "").join("\n"));
  expect(table.cells("id")).toEqual(times(40_000, (at) => `image ${at}`));
  expect([table.place(39_999).line, table.cell("a", 39_999), table.cell("b", 39_999)]).toEqual([
    40_001,
    "",
    "39999",
  ]);
  await expect(tableOf(lines.with(35_000, '{"id" 1}').join("\n"))).rejects.toMatchObject({
    place: { line: 35_001 },
  });
});

it("finds ids in any order", () => {
  const ids = times(50, String);
  const index = new IdIndex(ids);
  const asked = [...ids.slice(0, 9), "none", "40", "41", "3", "3", ...ids.toReversed()];
  expect(asked.map((id) => index.indexOf(id))).toEqual(asked.map((id) => ids.indexOf(id)));
});
