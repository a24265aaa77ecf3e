import fc from "fast-check";
import { expect, it } from "vitest";
import { LabelColumns, unpackLabels } from "../src/answers/label-columns.js";
import { wordLabels } from "../src/answers/word-labels.js";
import { splitWords } from "../src/contract/words.js";

const rowsOf = ({ names, offsets, ids }) =>
  Array.from(offsets.subarray(1), (end, row) =>
    Array.from(ids.subarray(offsets[row], end), (id) => names[id]),
  );

it("finds the same words in many texts at once as in each alone", () => {
  const pieces = [
    " ",
    "  ",
    "\n",
    "\t",
    "\u00a0",
    ...',.:;!?"()',
    "/",
    ">",
    "<br />",
    "<p >",
    "**",
    "'s",
    "l'",
    "’",
    "-",
  ];
  const words = ["Woman", "man", "Işıl", "İ", "ΟΔΟΣ", "e\u0301", "女性の医師", "😀", "42"];
  const text = fc
    .array(fc.constantFrom(...pieces, ...words), { maxLength: 12 })
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.array(fc.option(text), { maxLength: 6 }), (texts) => {
      const { labels, wordCounts } = wordLabels(texts);
      const alone = texts.map((each) => splitWords(each ?? ""));
      expect(rowsOf(labels)).toEqual(alone.map((own) => [...new Set(own)]));
      expect([...wordCounts]).toEqual(alone.map(({ length }) => length));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it("carries words across blocks of text, and does not finish a phrase with an earlier text's words", () => {
  const long = `a police officer ${"x".repeat(12_000_000)}`;
  const rows = rowsOf(wordLabels([long, "a police officer", "a police"], ["police officer"]).labels);
  expect(rows.map((row) => row.slice(0, 2))).toEqual([
    ["a", "police officer"],
    ["a", "police officer"],
    ["a", "police"],
  ]);
});

it.each([[[0, 1, 2]], [[2, 0, 1]]])("gathers labels whose rows come in the order %j", (order) => {
  const given = [
    [
      { name: "tie", score: 0.5 },
      { name: "Tie", score: 0.7 },
    ],
    [],
    [{ name: "hat" }, { name: "tie", score: 1 }],
  ];
  const columns = new LabelColumns(3, 0);
  for (const row of order) columns.set(row, given[row]);
  const labels = unpackLabels(columns.finish());
  expect(rowsOf(labels)).toEqual([["tie"], [], ["hat", "tie"]]);
  expect([...labels.scores]).toEqual([0.7, NaN, 1]);
});
