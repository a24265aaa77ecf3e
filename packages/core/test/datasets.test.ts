import { checkAudit } from "evenhand";
import { defineMetric, groupOptions } from "evenhand/plugin";
import { seededRandom } from "evenhand/testing";
import { expect, it } from "vitest";
import { errorsOf, folderWith, run, study, times } from "#support";
import { intersect } from "../src/datasets/groups.js";

const METRIC = { use: "label-chi-square", group: "gender", reference: "Male", minCount: 1 };
const PEOPLE = "id,gender,race\na,Female,white\nb,Female,asian\nc,Male,white\nd,Male,black\ne,Male,white\n";
const LABELS = "id,label\na,smile\nb,smile\nc,smile\nd,tie\ne,tie\n";

const files = ({ people = PEOPLE, labels = LABELS, metric = {}, ...options } = {}) => ({
  ...study([{ labels: ["x"] }], { ...METRIC, ...metric }, options),
  "people.csv": people,
  "labels.csv": labels,
});
const smile = ({ results }) => results[0].tables.labels.rows.filter(({ label }) => label === "smile");
const warnings = ({ results }) => results[0].warnings.join("\n");

it("counts and reports every row that it leaves out", async () => {
  const input = files({
    people: `${PEOPLE}a,Female,white\n,Male,white\nf,NA,white\ng,,white\nh,Male,other\n`,
    labels: `${LABELS}A,smile\nzz,smile\nf,smile\ng,tie\nh,smile\n`,
    metric: { exclude: { race: "other" } },
  });
  const result = await run(input);
  expect(smile(result)).toMatchObject([{ count: 2, total: 2, referenceCount: 1, referenceTotal: 3 }]);
  expect(result.results[0].samples).toEqual([
    { dataset: "d", rows: 10, excluded: 1, noId: 1, duplicates: 1, noGroup: 2, failed: 0, analysed: 5 },
  ]);
  expect(result.coverage[0].unknownIds).toBe(2);
  expect(result.coverage[0].groups.map(({ group, images }) => [group, images])).toEqual([
    ["Female", 2],
    ["Male", 4],
    [null, 2],
  ]);
  expect(warnings(result)).toMatch(/1 duplicate row \(line 7\)/);
  expect(warnings(result)).toMatch(/1 row with no id \(line 8\)/);
  expect(warnings(result)).toMatch(/2 rows with a missing value for "gender" \(first on line 9\)/);
  expect(warnings(result)).toMatch(/2 unknown ids.*"A" and "zz"/);
  expect(result.results[0].methods).toMatch(/We left out 1 image with race other and 2 images with no group/);
  expect(await checkAudit(folderWith(input))).toMatchObject({
    ok: true,
    problems: times(4, () => ({ severity: "warning" })),
  });
});

it("stops at an id that is there twice with different values", async () => {
  expect(await errorsOf(files({ people: `${PEOPLE}b,Male,asian\n` }))).toEqual([
    expect.stringMatching(/^people.csv:7 duplicate id: "b" is also on line 3/),
  ]);
});

it("stops when no id matches, and points to the near miss", async () => {
  const labels = LABELS.replace(/^(\w),/gm, "photos/$1.jpg,");
  expect(await errorsOf(files({ labels }))).toEqual([
    expect.stringMatching(/none of its ids.*"photos\/a.jpg" is probably the dataset's "a"/),
  ]);
});

it("does not call an excluded row's labels unknown", async () => {
  const result = await run(files({ dataset: { exclude: { race: ["black"] } } }));
  expect(result.coverage[0]).toMatchObject({ images: 4, unknownIds: 0 });
});

it("matches ids in NFC, and levels whatever their case", async () => {
  const result = await run(
    files({
      people: PEOPLE.replace("a,", "é,".normalize("NFD")).replace("c,Male", "c, MALE "),
      labels: LABELS.replace("a,", "é,"),
    }),
  );
  expect(smile(result)).toEqual(smile(await run(files())));
});

it("recodes, and leaves a missing value missing", async () => {
  const dataset = { recode: { side: { from: "race", map: { White: "W" }, otherwise: "N" } } };
  const result = await run(
    files({
      people: PEOPLE.replace("black", "NA"),
      dataset,
      metric: { group: "side", reference: undefined },
    }),
  );
  expect(smile(result)).toMatchObject([{ group: "N", reference: "W", total: 1, referenceTotal: 3 }]);
});

it("lets NA be a level", async () => {
  const result = await run(files({ people: PEOPLE.replaceAll("Female", "NA"), dataset: { missing: [] } }));
  expect(smile(result)).toMatchObject([{ group: "NA", total: 2 }]);
});

it.each([[["male", "White"]], ["Male & white"], [undefined]])(
  "intersects columns, with the reference %j",
  async (reference) => {
    const rows = smile(await run(files({ metric: { group: ["gender", "race"], reference } })));
    expect(rows.map((row) => [row.group, row.reference, row.count])).toEqual([
      ["Female & asian", "Male & white", 1],
      ["Female & white", "Male & white", 1],
      ["Male & black", "Male & white", 0],
    ]);
  },
);

it("warns of levels that are probably one", async () => {
  expect(warnings(await run(files({ people: PEOPLE.replace("b,Female", "b,F") })))).toMatch(
    /"Female" and "F" count as separate groups/,
  );
});

it("gives each dataset only the saved results that are about it", async () => {
  const { results } = await run({
    ...files(),
    "more.csv": PEOPLE.replace(/^(\w),/gm, "$1$1,"),
    "more-labels.csv": LABELS.replace(/^(\w),/gm, "$1$1,"),
    "audit.yaml": {
      datasets: { one: { file: "people.csv" }, two: { file: "more.csv" } },
      providers: {
        first: { use: "recorded", file: "labels.csv" },
        second: { use: "recorded", file: "more-labels.csv" },
      },
      metrics: { x: { ...METRIC, dataset: "one" }, y: { ...METRIC, dataset: "two" } },
    },
  });
  expect(results.map(({ id }) => id)).toEqual(["x/first", "y/second"]);
});

it("does not let `otherwise` or `exclude` absorb a doubtful row", async () => {
  const dataset = {
    recode: { side: { from: "race", map: { white: "W" }, otherwise: "N" } },
    exclude: { race: "other" },
  };
  const people = `${PEOPLE.replace("black", "nan").replace("asian", "Unknown")}a,Male,other\n`;
  const result = await run(files({ people, dataset, metric: { group: "side", reference: "W" } }));
  expect(smile(result)).toMatchObject([{ total: 1, referenceTotal: 3 }]);
  expect(warnings(result)).toMatch(/makes "N" of "Unknown"/);
  expect(warnings(result)).toMatch(/removed 1 row with a duplicate id/);
});

it.each([
  ["few", 3, 400],
  ["more", 6, 40],
  ["too many to list", 30, 40],
])("finds the intersections that occur, in order, when there could be %s", (name, size, rows) => {
  const random = seededRandom(name);
  const [a, b] = times(2, () => ({
    levels: times(size, (at) => String(10 + at)),
    codes: Int32Array.from(times(rows, () => random.integer(size + 1) - 1)),
  }));
  const expected = times(rows, (row) => {
    const [first, second] = [a, b].map(({ levels, codes }) => levels[codes[row]]);
    return first && second && `${first} & ${second}`;
  });
  const { levels, codes } = intersect(a, b);
  expect(Array.from(codes, (code) => levels[code])).toEqual(expected);
  expect(levels).toEqual([...new Set(expected.filter(Boolean))].sort());
});

it("lets no metric that overwrites its groups, ids or labels change another's result, or the coverage", async () => {
  const overwrite = ({ datasets: [{ ids, groups }], providers = [] }) => {
    for (const list of [ids, groups.levels, groups.columns]) list.fill("x");
    for (const list of [groups.codes, groups.sizes]) list.fill(0);
    for (const { answers } of providers) answers.d.labels.ids.fill(0);
  };
  const careless = defineMetric({
    id: "careless",
    options: { type: "object", properties: groupOptions },
    needs: () => ({ capability: "labels" }),
    check: (_options, data) => overwrite(data),
    create: () => ({ run: (input) => (overwrite(input), { findings: [], tables: {} }) }),
  });
  const alone = await run(files());
  const beside = await run(files({ metrics: { first: { use: "careless", group: "gender" }, m: METRIC } }), {
    plugins: [{ name: "mine", apiVersion: 1, metrics: [careless] }],
  });
  expect(beside.results.map(({ status }) => status)).toEqual(["ok", "ok"]);
  expect(beside.results[1].tables).toEqual(alone.results[0].tables);
  expect(beside.coverage).toEqual(alone.coverage);
});
