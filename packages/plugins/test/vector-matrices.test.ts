import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { run } from "#support";
import { lookupAudit, lookupPlugin, vectorsIn } from "../../../test/support/words.js";

const MODEL = { he: [1, 0.5, -2], "": [9, 9, 9], rare: [0, 0, 0], other: [4, 4, 4], café: [0.25, 3, 8] };
const EXPECTED = { café: MODEL.café, he: MODEL.he };
const LIST = `${Object.keys(MODEL).join("\n")}\n`;

async function read(files, options = {}) {
  const audit = lookupAudit({ use: "vectors", file: Object.keys(files)[0], ...options }, [
    "café",
    "rare",
    "he",
    "absent",
  ]);
  return vectorsIn(await run({ ...files, "audit.yaml": audit }, { plugins: [lookupPlugin] }));
}
/** The failure's message and its fix. */
const failure = (...args) =>
  read(...args).then(JSON.stringify, ({ problems: [{ message, fix }] }) => `${message} ${fix}`);

function npy({ type = "<f8", byColumn = false, version = 1, shape = "(5, 3)" } = {}) {
  const rows = Object.values(MODEL);
  const numbers = byColumn ? [0, 1, 2].flatMap((column) => rows.map((row) => row[column])) : rows.flat();
  const body = Buffer.from((type.endsWith("4") ? Float32Array : Float64Array).from(numbers).buffer);
  if (type.startsWith(">")) body[type.endsWith("4") ? "swap32" : "swap64"]();
  const header = `{'descr': '${type}', 'fortran_order': ${byColumn ? "True" : "False"}, 'shape': ${shape}, }  \n`;
  const length = [header.length, 0, 0, 0].slice(0, version === 1 ? 2 : 4);
  return Buffer.concat([
    Buffer.from("\x93NUMPY", "latin1"),
    Buffer.from([version, 0, ...length]),
    Buffer.from(header),
    body,
  ]);
}

describe("a NumPy matrix", () => {
  it.each(["<f4", ">f4", "<f8", ">f8"].flatMap((type) => [{ type }, { type, byColumn: true, version: 2 }]))(
    "reads %j",
    async (format) => {
      expect(await read({ "1950-w.npy": npy(format), "1950-vocab.txt": LIST })).toEqual(EXPECTED);
    },
  );

  it("reads Python 2's header, in gzip, with a named list from Windows", async () => {
    const files = {
      "m.npy.gz": gzipSync(npy({ shape: "(5L, 3L)" })),
      words: `\ufeff${LIST}\n`.replaceAll("\n", "\r\n"),
    };
    expect(await read(files, { wordList: "words" })).toEqual(EXPECTED);
  });

  it.each([
    [
      "a pickled list",
      { "1950-w.npy": npy(), "1950-vocab.pkl": "(lp0\n" },
      /pickle.*python3 -c .* 1950-vocab.pkl 1950-vocab.txt$/,
    ],
    ["an array as the list", { "m.npy": npy(), "m.vocab": npy({ type: "|O" }) }, /NumPy array.*python3 -c/],
    ["an array of objects", { "m.npy": npy({ type: "|O" }), "m.txt": LIST }, /pickled.*python3 -c/],
    ["integers", { "m.npy": npy({ type: "<i8" }), "m.txt": LIST }, /"<i8"/],
    ["one dimension", { "m.npy": npy({ shape: "(15,)" }), "m.txt": LIST }, /not a matrix/],
    ["no list", { "m.npy": npy() }, /no word list.*m-vocab.txt/],
    ["a list with a header", { "m.npy": npy(), "m.txt": `word\n${LIST}` }, /5 rows, but m.txt has 6 lines/],
    ["a file cut short", { "m.npy": npy().subarray(0, -1), "m.txt": LIST }, /cut short/],
  ])("refuses %s", async (_, files, message) => expect(await failure(files)).toMatch(message));
});

describe("JSON Lines", () => {
  const lines = (toRecord) => ({
    "v.jsonl": Object.entries(MODEL)
      .map((entry) => JSON.stringify(toRecord(...entry)))
      .join("\n"),
  });

  it.each([
    ["records", (text, embedding) => ({ id: 1, text, embedding: text === "rare" ? null : embedding }), {}],
    ["words as keys", (word, vector) => ({ [word]: vector }), {}],
    [
      "nested fields",
      (id, v) => ({ id, model: "m", ids: [1, 2], data: [{ v }] }),
      { word: "id", vector: "data.0.v" },
    ],
  ])("reads %s", async (_, toRecord, columns) =>
    expect(await read(lines(toRecord), { columns })).toEqual(EXPECTED),
  );

  it.each([
    [lines((id, v) => ({ id, model: "m", v })), /which field holds the word.*columns.word/],
    [lines((id, v) => ({ id, v, w: v })), /which field holds the vector/],
    [lines((id, v) => ({ id, v: id === "café" ? [1, 2] : v })), /2 numbers, not 3/],
    [lines((id, v) => ({ id, v: id === "café" ? [1, null, 2] : v })), /not a list of numbers/],
    [lines((id, v) => ({ id, v: id === "he" ? [null, 1, 2] : v })), /"he" is not a list of numbers/],
    [lines((id) => ({ id })), /no record holds/],
    [{ "v.jsonl": '{"id": "he", "v": [1, 2]}\n{"id": "x", "v": [1,' }, /not a whole JSON object/],
  ])("refuses a faulty file (%#)", async (files, message) => expect(await failure(files)).toMatch(message));
});

describe.each([
  ["a matrix", { v: npy(), "v.txt": LIST.replace(/^(?=.)/gm, "/c/en/") }],
  [
    "JSON Lines",
    {
      v: Object.entries(MODEL)
        .map(([word, vector]) => JSON.stringify({ word: `/c/en/${word || "x"}`, vector }))
        .join("\n"),
    },
  ],
])("prefixed tokens in %s", (_, files) => {
  it("are found with `prefix`", async () => {
    expect(await read(files, { prefix: "/c/{language}/" })).toEqual(EXPECTED);
  });

  it("fail without it, and the prefix is named", async () => {
    const audit = {
      providers: { p: { use: "vectors", file: "v" } },
      metrics: { m: { use: "word-association", words: ["café"], A: ["he", "him"], B: ["she", "her"] } },
    };
    expect((await run({ ...files, "audit.yaml": audit })).results[0].error).toContain('prefix: "/c/en/"');
  });
});
