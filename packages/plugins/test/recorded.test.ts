import { exportAudit } from "evenhand";
import { tableOf } from "evenhand/testing";
import { expect, it } from "vitest";
import { csv, errorsOf, folderWith, run, study, times } from "#support";
import { recorded } from "../src/providers/recorded/index.js";

const METRIC = { use: "label-chi-square", group: "gender", reference: "M", minCount: 1 };
const PEOPLE = times(4, (at) => ({ gender: at < 2 ? "F" : "M", labels: ["x"] }));
const files = (labels, provider = {}, metric = {}) => ({
  ...study(PEOPLE, { ...METRIC, ...metric }, { provider }),
  "labels.csv": labels,
});
const counts = ({ results }) =>
  Object.fromEntries(
    results[0].tables.labels.rows.map((row) => [
      row.label,
      [row.count, row.total, row.referenceCount, row.referenceTotal],
    ]),
  );

const LONG = "id,label,score\ni0,bow tie,0.9\ni0,hat,0.7\ni1,bow tie,0.6\ni2,hat,0.8\ni3,hat,0.5\n";

it.each([
  ["long", LONG, {}],
  ["long, 0 to 100", LONG.replace(/0\.(\d)/g, "$10"), {}],
  ["long, in percent", LONG.replace(/0\.(\d)/g, "$10%"), {}],
  ["long, through float32", LONG.replace("0.7", "0.699999988"), {}],
  [
    "lists",
    'id,label,score\ni0,"bow tie, hat","0.9, 0.7"\ni1,bow tie,0.6\ni2,hat,0.8\ni3,hat,0.5\n',
    { separator: "," },
  ],
  [
    "lists with decimal commas",
    "Bild;Tags;Wert\ni0;bow tie|hat;0,9|0,7\ni1;bow tie;0,6\ni2;hat;0,8\ni3;hat;0,5\n",
    { separator: "|", columns: { id: "bild", label: "tags", score: "wert" } },
  ],
  [
    "JSON lists",
    JSON.stringify(
      [
        ["i0", ["bow tie", "hat"], [90, 70]],
        ["i1", ["bow tie"], [60]],
        ["i2", ["hat"], [80]],
        ["i3", ["hat"], [50]],
      ].map(([id, label, score]) => ({ id, label, score })),
    ),
    {},
  ],
])("reads labels and scores that are %s", async (_name, labels, provider) => {
  expect(counts(await run(files(labels, provider)))).toEqual({ "bow tie": [2, 2, 0, 2], hat: [1, 2, 2, 2] });
  expect(counts(await run(files(labels, provider, { minScore: 0.7 })))).toEqual({
    "bow tie": [1, 2, 0, 2],
    hat: [1, 2, 1, 2],
  });
});

it("counts a label once per image, however it is spelt, at its higher score", async () => {
  const result = await run(
    files(`${LONG}i1,Bow_Tie,0.95\ni1,\u001b[31mbow-tie\u001b[0m,0.1\n`, {}, { minScore: 0.9 }),
  );
  expect(counts(result)).toEqual({ "bow tie": [2, 2, 0, 2] });
  expect(result.coverage[0].repeatedLabels).toBe(2);
  expect(result.results[0].warnings.join()).toMatch(/repeated a label on the same image 2 times/);
});

const NO_ROW = LONG.replace("i3,hat,0.5\n", "");
const EMPTY_ROW = LONG.replace("i3,hat,0.5", "i3,NA,");

it("gives an image with no row no labels, and counts it as absent by group", async () => {
  const result = await run(files(NO_ROW));
  expect(counts(result).hat).toEqual([1, 2, 1, 2]);
  expect(result).toMatchObject({
    exitCode: 0,
    coverage: [{ answered: 4, failed: 0, absent: 1, groups: [{ absent: 0 }, { group: "M", absent: 1 }] }],
  });
  expect(result.results[0].warnings.join()).toMatch(/no rows for 1 of 4 images \(F 0 of 2 and M 1 of 2\)/);
});

it.each([
  ["cell", EMPTY_ROW],
  ["list", 'id,label\ni0,"[""hat""]"\ni1,"[""tie""]"\ni2,"[""hat""]"\ni3,[]\n'],
])("takes an empty %s for an answer with no labels", async (_name, labels) => {
  const result = await run(files(labels));
  expect(counts(result).hat).toEqual([1, 2, 1, 2]);
  expect(result.coverage).toMatchObject([{ answered: 4, absent: 0, empty: 1 }]);
  expect(result.results[0].warnings.join()).not.toMatch(/no rows/);
});

it.each([
  ["no row", NO_ROW, 1],
  ["an empty row", EMPTY_ROW, 0],
])("takes an image with %s out of the denominator with absent: failed", async (_name, labels, absent) => {
  const result = await run(files(labels, { absent: "failed" }));
  expect(counts(result).hat).toEqual([1, 2, 1, 1]);
  expect(result).toMatchObject({
    exitCode: 1,
    coverage: [{ answered: 3, failed: 1, absent, groups: [{ failed: 0 }, { group: "M", failed: 1 }] }],
  });
  expect((await run(files(labels, { absent: "failed", host: { maxFailed: 0.25 } }))).exitCode).toBe(0);
});

it("keeps absent apart from empty through an export", async () => {
  const exported = async (labels) => (await exportAudit(folderWith(files(labels)), {})).tables[0].rows;
  const rows = await exported("id,label\ni0,hat\ni1,\ni2,hat\n");
  expect(rows.map(({ status }) => status)).toEqual(["answered", "answered", "answered", "absent"]);
  expect(await exported(csv(rows))).toEqual(rows);
});

it.each([
  [undefined, false],
  ["empty", true],
  ["failed", false],
])("with absent: %s, says that absence is an answer: %s", async (absent, expected) => {
  expect(recorded.options.properties.absent).toHaveProperty("default", "empty");
  const written = absent ? ["absent"] : [];
  const setup = { tables: { file: await tableOf(LONG) }, images: () => [], warn() {}, written };
  const options = { columns: { id: "id", label: "label" }, absent: absent ?? "empty" };
  const provider = await recorded.create(options, {}, setup);
  expect(provider.absenceIsAnswer).toBe(expected);
});

it.each([
  [LONG.replace("0.6", "60"), {}, /^labels.csv:4 the score 60 is above 1, but most scores are not/],
  [
    LONG.replace(/0\.([^6])/g, "$10"),
    {},
    /^labels.csv:4 the score 0.6 and this image's others are at most 1/,
  ],
  ["id,label\ni0,a;b\ni1,a\ni2,b\ni3,c\n", { separator: "," }, /^labels.csv:2 "a;b" looks like a list/],
  ['id,label\ni0,a\ni1,"a\nb"\ni2,b\ni3,c\n', {}, /^labels.csv:3 .*separator: "\\n"/],
  [LONG.replace("0.6", "-1"), {}, /^labels.csv:4 the score -1 is not between 0 and 1/],
  [LONG.replace(/0\.(\d)/g, "$10"), { scale: 1 }, /^labels.csv:2 the score 90 is not between 0 and 1/],
  [LONG.replace("0.6", "high"), {}, /^labels.csv:4 .*"high" is not a number/],
  [LONG.replace("i0,hat", ",hat"), {}, /^labels.csv:3 the label "hat" has no image id/],
  ["id,label\ni0,a;b\ni1,a;c\n", {}, /^labels.csv:2 "a;b" looks like a list.*separator: ";"/],
  ['[{"id": "i0", "label": [{"x": "a"}]}]', {}, /list of objects with no label: their fields are "x"/],
  [`id,label\ni0,"[{'label': 'a'}, ..., {'label': 'b'}]"\n`, {}, /^labels.csv:2 .*list that cannot be read/],
])("stops at an ambiguous table, case %#", async (labels, provider, cause) => {
  expect(await errorsOf(files(labels, provider))).toEqual([expect.stringMatching(cause)]);
});

const repr = (value) => JSON.stringify(value).replaceAll('"', "'");
it.each(
  Object.entries({
    "a pipeline's objects": (pairs) => repr(pairs.map(([label, score]) => ({ label, score }))),
    "a batch of one": (pairs) => repr([pairs.map(([label, score]) => ({ label, score }))]),
    "a NumPy array of objects": (pairs) =>
      `[${pairs.map(([label, score]) => `{'score': np.float32(${score}), 'label': '${label}'}`).join("\n ")}]`,
    "a detector's objects": (pairs) =>
      JSON.stringify(pairs.map(([name, confidence]) => ({ name, confidence, box: { xmin: confidence } }))),
    pairs: (pairs) => `[${pairs.map(([label, score]) => `('${label}', ${score})`).join(", ")}]`,
    "a map": (pairs) => repr(Object.fromEntries(pairs)),
    "an object of lists": (pairs) =>
      repr({ sequence: "x", labels: pairs.map(([label]) => label), scores: pairs.map(([, score]) => score) }),
  }),
)("reads labels and their scores from %s", async (_, write) => {
  const given = [{ "bow, tie": 0.9, hat: 0.3 }, { "bow, tie": 0.6 }, { hat: 0.8 }, {}];
  const labels = csv(given.map((each, at) => ({ id: `i${at}`, label: write(Object.entries(each)) })));
  expect(counts(await run(files(labels, {}, { minScore: 0.5 })))).toEqual({
    "bow, tie": [2, 2, 0, 2],
    hat: [0, 2, 1, 2],
  });
});

it("flags lists that hit a cap, stated or evident", async () => {
  const capped = async (cut, provider) => {
    const images = times(60, (at) => ({
      gender: at % 2 ? "F" : "M",
      labels: times(Math.min(cut, 3 + (at % 10)), (n) => `l${n}`),
    }));
    return (await run(study(images, METRIC, { provider }))).coverage[0].capped;
  };
  expect(await capped(8, {})).toBe(30);
  expect(await capped(8, { cap: false })).toBe(0);
  expect(await capped(Infinity, {})).toBe(0);
  expect(await capped(Infinity, { cap: 12 })).toBe(6);
});

it("keeps a name that lists its synonyms", async () => {
  expect(
    counts(await run(files(LONG.replaceAll("bow tie", '"bow tie, bowtie"'))))["bow tie, bowtie"],
  ).toEqual([2, 2, 0, 2]);
});

it("warns of label columns that it did not read, and of images that minScore empties", async () => {
  const warnings = async (...parts) => (await run(files(...parts))).results[0].warnings.join();
  expect(await warnings("id,label,label.1\ni0,a,b\ni2,a,c\n")).toMatch(
    /only the column "label" was read, not "label.1"/,
  );
  expect(await warnings(LONG, {}, { minScore: 0.7 })).toMatch(/leaves 2 images with none/);
});
