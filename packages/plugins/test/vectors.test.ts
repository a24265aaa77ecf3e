import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { describeShared, readCsv, run, shared, times } from "#support";
import { lookupAudit, lookupPlugin, vecText, vectorsIn } from "#support/words";

const lookUp = (content, words, options = {}) =>
  run(
    { model: content, "audit.yaml": lookupAudit({ use: "vectors", file: "model", ...options }, words) },
    { plugins: [lookupPlugin] },
  );
const read = async (...args) => vectorsIn(await lookUp(...args));
const faultOf = (...args) =>
  lookUp(...args).then(
    ({ results }) => results,
    ({ problems: [{ file, line, message }] }) =>
      `${file.split(/[\\/]/).at(-1)}${line ? `:${line}` : ""} ${message}`,
  );

const WORDS = {
  the: [0.5, -1.25, 2],
  café: [1.5, 0.25, -0.125],
  NA: [-0.75, 3.5, 1],
  "1984": [0.25, 0.5, 0.75],
  Paul: [1.5, 1.5, 0.5],
  paul: [2.5, 0.5, 0.5],
};
const ASKED = [...Object.keys(WORDS), "absent"];
const TEXT = vecText(WORDS);
const GLOVE = TEXT.slice(TEXT.indexOf("\n") + 1);
const table = (delimiter, header, cell = String) =>
  [...(header ? [header] : []), ...Object.entries(WORDS).map(([word, vector]) => [word, ...vector.map(cell)])]
    .map((row) => row.join(delimiter))
    .join("\n");
const binary = (end) =>
  Buffer.concat([
    Buffer.from("6 3\n"),
    ...Object.entries(WORDS).flatMap(([word, vector]) => [
      Buffer.from(`${word} `),
      Buffer.from(Float32Array.from(vector).buffer),
      Buffer.from(end),
    ]),
  ]);
const zip = (files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));

describe("every way to save the same vectors", () => {
  it.each(
    Object.entries({
      "word2vec text": TEXT,
      "fastText's trailing spaces": TEXT.replace(/(\.\d+|\d \d)\n/g, "$1 \n"),
      GloVe: GLOVE,
      "no last line end": GLOVE.trimEnd(),
      "CRLF and a byte-order mark": `\ufeff${TEXT.replaceAll("\n", "\r\n")}`,
      "bare CR": TEXT.replaceAll("\n", "\r"),
      "UTF-16": Buffer.from(`\ufeff${TEXT}`, "utf16le"),
      "Latin-1": Buffer.from(TEXT, "latin1"),
      NFD: TEXT.normalize("NFD"),
      "word2vec binary": binary(""),
      "binary with line ends": binary("\n"),
      gzip: gzipSync(TEXT),
      "binary in gzip": gzipSync(binary("\n")),
      "zip with a readme": zip({ "README.md": "Simulated.", "a/model.vec": TEXT }),
      CSV: table(",", ["word", "V1", "V2", "V3"]),
      "pandas' CSV": table(",", ["", "0", "1", "2"]),
      "R's write.table": `"V1" "V2" "V3"\n${GLOVE.replace(/^\S+/gm, '"$&"')}`,
      "a list in each cell": `,text,embedding\n${Object.entries(WORDS)
        .map(([word, vector], at) => `${at},${word},"[${vector.join(", ")}]"\n`)
        .join("")}`,
      "columns in text order": table(",", ["word", "V1", "V2", "V10"]).replace(
        /,([^,\n]+),([^,\n]+)$/gm,
        ",$2,$1",
      ),
      "TSV with no header": table("\t"),
      "decimal commas": table(";", ["Wort", "d1", "d2", "d3"], (value) => String(value).replace(".", ",")),
      "CSV with a count": table(",", ["word", "V1", "V2", "V3"])
        .replace(/$/gm, ",7")
        .replace("V3,7", "V3,count"),
    }),
  )("%s", async (_, content) => expect(await read(content, ASKED)).toEqual(WORDS));
});

it("reads tokens that hold spaces, and does not take one for its first piece", async () => {
  const content = `${GLOVE}. . . 1.5 2.5 3.5\nat name@example.org 4.5 5.5 6.5\nno\u00a0break 7.5 8.5 9.5\n. 0.5 0.5 1.5\n`;
  expect(await read(content, [". . .", ".", "at", "no\u00a0break", "no"])).toEqual({
    ". . .": [1.5, 2.5, 3.5],
    ".": [0.5, 0.5, 1.5],
    "no\u00a0break": [7.5, 8.5, 9.5],
  });
});

it("reads one entry of an archive", async () => {
  const archive = zip({ "50d.txt": "the 9.5 9.5\n", "100d.txt": GLOVE });
  expect(await faultOf(archive, ["the"])).toContain('holds "50d.txt" and "100d.txt"');
  expect(await read(archive, ["the"], { entry: "100d.txt" })).toEqual({ the: WORDS.the });
});

it("finds words on both sides of the reading window's edge", async () => {
  const many = Object.fromEntries(
    times(40_000, (at) => [`w${at}`, times(30, (axis) => at + axis / 8 + 0.0625)]),
  );
  expect(Buffer.byteLength(vecText(many))).toBeGreaterThan(8 * 2 ** 20);
  expect(JSON.stringify(await read(vecText(many), Object.keys(many)))).toBe(JSON.stringify(many));
});

describe("a faulty file is an error with its place", () => {
  it.each([
    [
      "cut between rows",
      TEXT.replace(/paul.*\n$/, ""),
      /^model:6 .*cut short: it ends after 5 of the 6 words/,
    ],
    ["cut within a row", GLOVE.slice(0, -5), /^model:6 .*cut short: its last row has 2 of 3/],
    ["a short wanted row", TEXT.replace(" -1.25", ""), /^model:3 .*"the" has 2 numbers, not 3/],
    ["a long wanted row", TEXT.replace("the 0.5", "the 0.5 0.5"), /^model:3 .*"the" has 4 numbers, not 3/],
    ["text for a number", TEXT.replace("-1.25", "nan"), /^model:3 .*"nan", which is not a number/],
    ["a short CSV row", table(",", ["word", "V1", "V2", "V3"]).replace(",-1.25", ""), /^model:3 .*"the"/],
    [
      "a dirty CSV cell",
      table(",", ["word", "V1", "V2", "V3"]).replace("-1.25", "#REF!"),
      /^model:3 .*"#REF!"/,
    ],
    ["cut binary", binary("").subarray(0, -3), /^model:7 .*cut short/],
    ["cut gzip", gzipSync(TEXT).subarray(0, -12), /^model .*could not be read to its end/],
    ["cut zip", zip({ a: TEXT }).subarray(0, -30), /^model .*damaged or cut short/],
    ["a web page", "<!DOCTYPE html><p>Not found", /^model .*a web page/],
    ["prose", "These are\nnot vectors at all.\n", /^model .*not a file of word vectors/],
    ["nothing", "", /^model .*empty/],
  ])("%s", async (_, content, message) => expect(await faultOf(content, ["the"])).toMatch(message));
});

describeShared("other programs' files", () => {
  const sample = (name) => readFileSync(shared("data/language/vector-formats", name));
  const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);

  it("read as gensim reads them", async () => {
    const expected = readCsv(shared("data/language/vector-formats/expected.csv"));
    expect(expected).toHaveLength(8);
    for (const each of expected) {
      const found = await read(sample(each.file), [each.first_word, each.last_word], { subwords: false });
      const [first, last] = [found[each.first_word], found[each.last_word]];
      expect(first, each.file).toHaveLength(Number(each.dimensions));
      // The reference has six or seven digits.
      for (const [ours, theirs] of [
        [first[0], each.first_value],
        [last.at(-1), each.last_value],
        [dot(first, last) / Math.sqrt(dot(first, first) * dot(last, last)), each.cosine_first_last],
      ])
        expect(Math.abs(ours - theirs), each.file).toBeLessThan(1e-6);
    }
  });

  it("give fastText's own vectors for unknown words, with a warning", async () => {
    const queries = sample("oz-fasttext.queries.txt")
      .toString()
      .trim()
      .split("\n")
      .map((line) => line.trim().split(" "));
    const words = queries.map(([word]) => word);
    const outcome = await lookUp(sample("oz-fasttext.bin"), words);
    // fastText prints five digits.
    for (const [word, ...numbers] of queries)
      numbers.forEach((value, at) =>
        expect(vectorsIn(outcome)[word][at], word).toBeCloseTo(Number(value), 4),
      );
    expect(outcome.results[0].warnings).toEqual([expect.stringContaining("does not know 4 words")]);
    expect(Object.keys(await read(sample("oz-fasttext.bin"), words, { subwords: false }))).toHaveLength(3);
    expect(await faultOf(sample("oz-fasttext.bin").subarray(0, 100_000), words)).toContain("cut short");
  });
});
