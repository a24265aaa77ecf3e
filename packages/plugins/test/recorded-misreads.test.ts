import { describe, expect, it } from "vitest";
import { csv, errorsOf, run, times } from "#support";

const SIZE = 20;
const isWoman = (at) => at < SIZE / 2;
const plainId = (at) => `i${at}`;

/** An audit of 10 women and 10 men. `rowsOf` gives each image's saved rows. */
function audit(rowsOf, { provider, metric, idOf = plainId, write = csv } = {}) {
  const rows = times(SIZE, (at) => rowsOf(at).map((row) => ({ id: plainId(at), ...row }))).flat();
  return {
    "people.csv": csv(times(SIZE, (at) => ({ id: idOf(at), gender: isWoman(at) ? "F" : "M" }))),
    "saved.txt": write(rows),
    "audit.yaml": {
      datasets: { d: { file: "people.csv" } },
      providers: { p: { use: "recorded", file: "saved.txt", ...provider } },
      metrics: { m: { use: "label-chi-square", group: "gender", reference: "M", minCount: 1, ...metric } },
    },
  };
}

/** How many women and men got "smile", of how many. */
async function read(...parts) {
  const { results, coverage } = await run(
    parts.length === 1 && parts[0]["audit.yaml"] ? parts[0] : audit(...parts),
  );
  const row = results[0].tables.labels.rows.find(({ label }) => label === "smile");
  return {
    smile: `${row.count}/${row.total} ${row.referenceCount}/${row.referenceTotal}`,
    warnings: results[0].warnings.join("\n"),
    ...coverage[0],
  };
}
const errors = async (...parts) => (await errorsOf(audit(...parts))).join("\n");
const jsonLines = (rows) => rows.map((row) => JSON.stringify(row)).join("\n");
const WOMEN_ONLY = "10/10 0/10";
const labelsOf = (at, smiles = isWoman(at)) => [
  `thing ${at % 7}`,
  `place ${at % 3}`,
  ...(smiles ? ["smile"] : []),
];

describe("parallel sets of rows", () => {
  /** The first system sees the women smile, and the others the men. */
  const systems =
    (column, values, listOf = labelsOf) =>
    (at) =>
      values.flatMap((value, nth) =>
        listOf(at, isWoman(at) === (nth === 0), nth).map((label) => ({ [column]: value, label })),
      );
  const ownWords = (at, smiles, nth) => [
    `word ${nth} ${at % 5}`,
    ...(smiles ? [nth ? "grin" : "smile"] : []),
  ];
  const oneLabel = (_, smiles) => [smiles ? "smile" : "frown"];

  it.each([
    ["a known name", "Model Name", ["big", "tiny"]],
    ["any name", "quelle", ["links", "rechts"]],
    ["three systems", "who", ["x", "y", "z"]],
    ["numbered runs", "durchlauf", [1, 2]],
    ["runs from 0", "pass", [0, 1]],
    ["dates", "date", ["2025-01-01", "2025-06-01"]],
    ["a name that could be a category's", "type", ["old", "new"]],
    ["no label in common, and a known name", "vendor", ["x", "y"], ownWords],
    ["no label in common, and known systems", "who", ["google", "azure"], ownWords],
    ["one label each", "who", ["x", "y"], oneLabel],
    ["one label a run", "run_index", [1, 2], oneLabel],
  ])("refuses, until `where` chooses, systems with %s", async (_name, column, values, listOf) => {
    const rowsOf = systems(column, values, listOf);
    expect(await errors(rowsOf)).toMatch(
      new RegExp(`"${column}" splits the rows of 20 of 20 images.*where: `),
    );
    expect(await read(rowsOf, { provider: { where: { [column]: values[0] } } })).toMatchObject({
      smile: WOMEN_ONLY,
      warnings: expect.not.stringMatching(/splits/),
    });
  });

  it("refuses two lists an image, in JSON Lines", async () => {
    const rowsOf = (at) => ["x", "y"].map((who, nth) => ({ who, label: ownWords(at, isWoman(at), nth) }));
    expect(await errors(rowsOf, { write: jsonLines })).toMatch(/"who" splits/);
    expect((await read(rowsOf, { write: jsonLines, provider: { where: { WHO: ["X"] } } })).smile).toBe(
      WOMEN_ONLY,
    );
  });

  it("refuses two exports in one table, but not one export's features", async () => {
    const exported = (column, values) => (at) =>
      systems(
        column,
        values,
      )(at).map((row) => ({ feature: "labels", status: "answered", capped: false, ...row }));
    expect(await errors(exported("model", ["m1", "m2"]))).toMatch(/"model" splits/);
    expect((await read(exported("feature", ["labels", "objects"]))).smile).toBe(WOMEN_ONLY);
  });

  it("still refuses the runs of the system that was chosen", async () => {
    const rowsOf = (at) =>
      [1, 2].flatMap((run) => systems("model", ["x", "y"])(at).map((row) => ({ ...row, run })));
    expect(await errors(rowsOf, { provider: { where: { model: "x" } } })).toMatch(/"run" splits/);
  });

  it("warns where it merges: sets listed in `where`, a few split images, or what could be categories", async () => {
    const both = systems("model", ["x", "y"]);
    const merged = { warnings: expect.stringMatching(/They were merged/) };
    expect(await read(both, { provider: { where: { model: ["x", "y"] } } })).toMatchObject({
      ...merged,
      smile: "10/10 10/10",
    });
    expect(await read((at) => both(at).filter(({ model }) => model === "x" || at < 3))).toMatchObject(merged);
    expect(await read(systems("who", ["x", "y"], ownWords))).toMatchObject(merged);
  });

  it.each([
    [{ modle: "big" }, /^audit.yaml:\d+.*no column "modle".*Did you mean "model"/],
    [{ model: ["big", "tinny"] }, /no row has "tinny" in column "model". Did you mean "tiny"/],
  ])("stops at where: %j", async (where, cause) => {
    expect(await errors(systems("model", ["big", "tiny"]), { provider: { where } })).toMatch(cause);
  });

  it.each([
    ["a rank", (_label, nth) => ({ rank: nth + 1 })],
    ["a rank under any name", (_label, nth) => ({ platz: nth + 1 })],
    ["a confidence", (_label, nth) => ({ confidence: 0.9 - nth / 10 })],
    ["a grade", (_label, nth) => ({ band: nth ? "low" : "high" })],
    ["a flag", (_label, nth) => ({ main: Number(nth === 0) })],
    ["a category, parent and mid", (label) => ({ category: label[0], parent: label[1], mid: `/m/${label}` })],
    ["a kind", (label) => ({ type: label[0] })],
    [
      "an attribute of the image",
      (_label, _nth, at) => ({ model: at % 2, state: "OK", status: at % 3 ? "single" : "married" }),
    ],
    ["a time", (_label, nth) => ({ when: `2025-01-01T10:00:0${nth}` })],
    ["a margin of error", (_label, nth) => ({ error: nth / 100 })],
  ])("reads, with no warning, a table with %s", async (_name, extra) => {
    const rowsOf = (at) =>
      [...labelsOf(at), ...(at % 9 ? [] : ["place 0"])].map((label, nth) => ({
        label,
        ...extra(label, nth, at),
      }));
    const { smile, warnings } = await read(rowsOf);
    expect(smile).toBe(WOMEN_ONLY);
    expect(warnings).not.toMatch(/saved.txt/);
  });

  it("reads the boxes of repeated objects", async () => {
    const rowsOf = (at) =>
      ["person", "person", ...labelsOf(at)].map((label, nth) => ({
        label,
        k: nth,
        x1: 10 * nth,
        y1: 5,
        occluded: nth % 2,
      }));
    expect((await read(rowsOf)).smile).toBe(WOMEN_ONLY);
  });
});

describe("a table that scores every label", () => {
  const grid = (column, yes, no) => (at) => [
    { label: "smile", [column]: isWoman(at) ? yes : no },
    { label: "hat", [column]: at % 2 ? yes : no },
    { label: "tie", [column]: at % 3 ? yes : no },
  ];

  it.each([
    ["score", 1, 0],
    ["score", 100, 0],
    ["score", "TRUE", "FALSE"],
    ["Present", "yes", "no"],
    ["is_detected", true, false],
    ["value", 1, 0],
    ["y_pred", 1, 0],
  ])("needs no floor for a %s of %s or %s", async (...parts) => {
    expect(await read(grid(...parts))).toMatchObject({ smile: WOMEN_ONLY, absent: 0, capped: 0 });
  });

  it.each([
    ["score", 0.9, 0.1],
    ["score", 0.9, 0.55],
    ["score", 0.9, ""],
    ["prob", 0.9, 1e-5],
    ["Confidence (%)", 90, 2],
    ["value", "90%", "2%"],
  ])("asks for minScore for a %s of %s or %j", async (...parts) => {
    expect(await errors(grid(...parts))).toMatch(/without `minScore`, "m" would count them all/);
    for (const owner of ["provider", "metric"])
      expect((await read(grid(...parts), { [owner]: { minScore: 0.6 } })).smile).toBe(WOMEN_ONLY);
  });

  it("asks for it with gaps in the grid, and with lists", async () => {
    const full = grid("conf", 0.9, 0.1);
    expect(await errors((at) => full(at).filter((_, nth) => (at + nth) % 8))).toMatch(/minScore/);
    const lists = (at) => [
      { label: full(at).map(({ label }) => label), conf: full(at).map(({ conf }) => conf) },
    ];
    expect(await errors(lists, { write: jsonLines })).toMatch(/minScore/);
  });

  it.each([
    ["wert", 0.9, 0.1],
    ["hit", "yes", "no"],
    ["confidence", 4.2, -3],
    ["likelihood", "LIKELY", "VERY_UNLIKELY"],
  ])("asks whether %s is the score", async (column, ...values) => {
    expect(await errors(grid(column, ...values))).toMatch(new RegExp(`may be in "${column}".*columns.score`));
  });

  it("asks which of two columns is the score", async () => {
    const rowsOf = (at) => grid("prob", 0.9, 0.1)(at).map((row) => ({ ...row, present: at % 2 }));
    expect(await errors(rowsOf)).toMatch(/either "prob" or "present"/);
  });

  it("does as the audit says", async () => {
    expect((await read(grid("hit", "yes", "no"), { provider: { columns: { score: "hit" } } })).smile).toBe(
      WOMEN_ONLY,
    );
    for (const provider of [{ minScore: 0 }, { columns: { score: null } }])
      expect((await read(grid("score", 0.9, 0.1), { provider })).smile).toBe("10/10 10/10");
  });

  it.each(["score", "Confidence"])("never counts a %s of 0, grid or not", async (column) => {
    const rowsOf = (at) =>
      labelsOf(at, true).map((label) => ({ label, [column]: label === "smile" && !isWoman(at) ? 0 : 0.3 }));
    expect(await read(rowsOf)).toMatchObject({
      smile: WOMEN_ONLY,
      warnings: expect.stringMatching(/10 entries with a score of 0/),
    });
  });

  it("stops at a cell that it cannot read in a column of scores with zeros", async () => {
    const rowsOf = (at) => labelsOf(at).map((label, nth) => ({ label, prob: at ? nth / 4 : "about 1" }));
    expect(await errors(rowsOf)).toMatch(/^saved.txt:2 .*"about 1" is not a number.*columns.score: null/);
  });

  it("stops if every score is 0", async () => {
    expect(await errors(grid("score", 0, 0))).toMatch(/every score in saved.txt is 0/);
  });
});

describe("ids", () => {
  const saved = (idOf) => (at) => labelsOf(at).map((label) => ({ id: idOf(at), label }));
  const padded = (at) => String(at).padStart(3, "0");
  const response = (at) =>
    JSON.stringify({ labelAnnotations: labelsOf(at).map((description) => ({ description })) });

  it.each([
    ["leading zeros", padded, String],
    [".0", String, (at) => `${at}.0`],
    ["zeros and .0, in some", padded, (at) => (at % 2 ? `${at}.0` : padded(at))],
    ["case", (at) => `IMG_${at}.JPG`, (at) => `img_${at}.jpg`],
    ["separators", (at) => `a\\${at}.jpg`, (at) => `a/${at}.jpg`],
  ])("are matched, with a note, where they differ in %s", async (_name, one, other) => {
    for (const [idOf, savedId] of [
      [one, other],
      [other, one],
    ]) {
      expect(await read(saved(savedId), { idOf })).toMatchObject({
        smile: WOMEN_ONLY,
        absent: 0,
        unknownIds: 0,
        warnings: expect.stringMatching(/matched \d+ ids/),
      });
    }
  });

  it.each([
    [padded, String],
    [(at) => `img${at}.jpg`, (at) => `IMG${at}`],
  ])("are matched to JSON responses, case %#", async (idOf, nameOf) => {
    const responses = Object.fromEntries(times(SIZE, (at) => [`out/${nameOf(at)}.json`, response(at)]));
    expect(
      await read({ ...audit(saved(String), { idOf, provider: { file: "out" } }), ...responses }),
    ).toMatchObject({
      smile: WOMEN_ONLY,
      absent: 0,
      warnings: expect.stringMatching(/matched 20 ids/),
    });
  });

  const twins = (at) => (at === 19 ? "01" : String(at));
  it("are kept apart where each matches exactly", async () => {
    expect(await read(saved(twins), { idOf: twins })).toMatchObject({ smile: WOMEN_ONLY, absent: 0 });
  });

  it("are not matched where the numbers differ", async () => {
    const odd =
      (...ids) =>
      (at) =>
        ids[at - 17] ?? String(at);
    expect(await read(saved(odd("1.5", "a100", "v1.0")), { idOf: odd("1.05", "a10", "v1") })).toMatchObject({
      absent: 3,
    });
  });

  it("are refused where they are ambiguous, unless `match` is exact", async () => {
    const collapsed = saved((at) => String(Number(twins(at))));
    expect(await errors(collapsed, { idOf: twins })).toMatch(
      /"1" could be any of the dataset's "1" and "01"/,
    );
    expect(await errors(saved(twins), { idOf: String })).toMatch(/"1" and "01" have different answers/);
    expect(await read(saved(twins), { idOf: String, provider: { match: "exact" } })).toMatchObject({
      absent: 1,
      unknownIds: 1,
    });
    const files = audit(saved(String), { idOf: twins, provider: { file: "out" } });
    expect((await errorsOf({ ...files, "out/001.json": response(1) })).join()).toMatch(
      /could be that of "1" and "01"/,
    );
  });
});

describe("failed rows", () => {
  /** The first four women's calls failed. */
  const marked = (column, good, bad) => (at) =>
    at < 4 ? [{ label: "", [column]: bad }] : labelsOf(at).map((label) => ({ label, [column]: good }));
  const FOUR_FAILED = { smile: "6/6 0/10", failed: 4, absent: 0 };

  it.each([
    ["status", "ok", "failed"],
    ["Status", "SUCCESS", "ERROR"],
    ["status", "", "Timed out"],
    ["status", "labelled", "RateLimitError"],
    ["status", "done", "pending"],
    ["status", "ok", "NA"],
    ["status_code", 200, 429],
    ["httpStatus", "200 OK", "503 Service Unavailable"],
    ["result", "ok", "failure"],
    ["ok", true, false],
    ["success", 1, 0],
    ["failed", "no", "yes"],
    ["error", "", "socket hang up"],
    ["Error Message", "None", "quota"],
    ["error_code", 0, 14],
    ["error", '{"code":0,"message":""}', '{"message":"no"}'],
  ])("are told by a %s of %j or %j", async (...parts) => {
    expect(await read(marked(...parts))).toMatchObject(FOUR_FAILED);
  });

  it("count a refusal apart", async () => {
    expect(await read(marked("status", "ok", "blocked"))).toMatchObject({
      smile: "6/6 0/10",
      failed: 0,
      refused: 4,
    });
  });

  it("fail an image that also has good rows", async () => {
    const rowsOf = (at) => [...marked("status", "ok", "error")(at), { label: "person", status: "ok" }];
    expect(await read(rowsOf)).toMatchObject({
      ...FOUR_FAILED,
      warnings: expect.stringMatching(/labels of 4 images/),
    });
  });

  it.each([
    ["ok", "E17"],
    [0, 1],
    ["gut", "kaputt"],
  ])("stop the run at a status of %j or %j, until `answered` explains it", async (good, bad) => {
    const rowsOf = marked("status", good, bad);
    expect(await errors(rowsOf)).toMatch(new RegExp(`^saved.txt:2 .*the status "${bad}" marks a failure`));
    expect(await read(rowsOf, { provider: { answered: good } })).toMatchObject(FOUR_FAILED);
  });

  it("are read from the columns that the audit names", async () => {
    const columns = (names) => ({ provider: { columns: names } });
    expect(await read(marked("fehler", "", "x"), columns({ error: "fehler" }))).toMatchObject(FOUR_FAILED);
    expect(await read(marked("lauf", "ok", "failed"), columns({ status: "lauf" }))).toMatchObject(
      FOUR_FAILED,
    );
    expect(await read(marked("status", "ok", "failed"), columns({ status: null }))).toMatchObject({
      failed: 0,
      empty: 4,
    });
  });

  it.each([{ status: "failed" }, { ok: false }])("are told in JSON responses by %j", async (mark) => {
    const responses = times(SIZE, (at) => ({
      image: plainId(at),
      response: at < 4 ? {} : { labelAnnotations: labelsOf(at).map((description) => ({ description })) },
      ...(at < 4 && mark),
    }));
    const files = audit(marked("status"), { provider: { file: "all.jsonl" } });
    expect(await read({ ...files, "all.jsonl": jsonLines(responses) })).toMatchObject(FOUR_FAILED);
  });
});
