import { expect, it } from "vitest";
import { errorsOf, run, study, times } from "#support";
import { codingStudy } from "#support/coding";

const LABELS = ["chin", "suit", "nurse", "zzyzzx"];
const BOOK = { use: "codebook", file: "book.csv" };
const RULES = { use: "rules", categories: { wear: { words: ["suit", "tie"] } } };

async function resultOf(coders, book = "label,category\nchin,body\n") {
  return (await run(codingStudy(LABELS, coders, { "book.csv": book }))).results[0];
}

/** An audit with a third party's coder, which has these fields beside `code`. */
function withPlugin(fields) {
  const images = times(4, (at) => ({ gender: at % 2 ? "F" : "M", labels: LABELS }));
  const files = study(
    images,
    { use: "category-counts", group: "gender" },
    { coders: { c: { use: "all-one" } } },
  );
  const coder = `{ ...${JSON.stringify(fields)}, code: (labels) => labels.map(() => ({ category: "a", reason: "It is." })) }`;
  return {
    ...files,
    "audit.yaml": { ...files["audit.yaml"], plugins: ["./x.mjs"] },
    "x.mjs": `export default { name: "simple", apiVersion: 1, coders: [{ id: "all-one", create: () => (${coder}) }] }`,
  };
}

it("says that WordNet coded the labels, and cites it", async () => {
  const { methods, references } = await resultOf({ w: { use: "wordnet", rename: { person: "who" } } });
  expect(methods).toMatch(
    /"who" and "other"\) were assigned automatically, .* WordNet 3\.1 \(Miller, 1995\)/,
  );
  expect(references).toContainEqual(expect.stringMatching(/^Miller, G\. A\. \(1995\)/));
});

it("describes a codebook without its file, and counts its coders only if it has several", async () => {
  const one = await resultOf({ BOOK });
  expect(one.methods).toMatch(/looked up in a codebook that lists 1 label\.$/);
  expect(one.references.join()).not.toContain("WordNet");
  const two = await resultOf({ BOOK }, "label,coder,category\nchin,a,body\nchin,b,body\n");
  expect(two.methods).toContain("the answers of 2 coders");
});

it("describes a chain in order, with how many labels each step coded", async () => {
  const { methods } = await resultOf({ BOOK, RULES, w: { use: "wordnet" }, last: { ...RULES } });
  expect(methods).toMatch(
    /in 4 steps.*Step 1 coded 1 .*codebook.*Step 2 coded 1 .*by 2 rules.*Step 3 coded 1 .*WordNet.*Step 4 coded 0 /,
  );
});

it.each([
  [{}, 'Categories were assigned by the coder "all-one" of the plugin "simple".'],
  [{ methods: "A model chose (Doe, 2020)", references: ["Doe (2020)."] }, "A model chose (Doe, 2020)."],
])("describes a third party's coder with %j", async (fields, sentence) => {
  const [{ methods, references }] = (await run(withPlugin(fields))).results;
  expect(methods.slice(-sentence.length)).toBe(sentence);
  expect(references).toEqual(expect.arrayContaining(fields.references ?? []));
});

it.each([
  [{ methods: 1 }, /`methods` must be a string/],
  [{ references: "Doe" }, /`references` must be a list of strings/],
])("refuses a coder with %j", async (fields, message) => {
  expect(await errorsOf(withPlugin(fields))).toEqual([expect.stringMatching(message)]);
});
