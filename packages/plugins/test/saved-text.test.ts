import { describe, expect, it } from "vitest";
import { csv, errorsOf, run, times } from "#support";

const people = times(6, (at) => ({ id: `p${at}`, gender: at % 2 ? "F" : "M" }));
const words = { use: "label-chi-square", group: "gender", minCount: 1 };
const audit = (saved, provider, metric = {}, file = "saved.csv") => ({
  "people.csv": csv(people),
  [file]: typeof saved === "string" ? saved : csv(saved),
  "audit.yaml": {
    datasets: { people: { file: "people.csv" } },
    providers: { model: { use: "recorded", file, ...provider } },
    metrics: { m: "use" in metric ? metric : words },
  },
});
const reply = { columns: { text: "reply" } };
const replies = (...texts) => texts.map((text, at) => ({ id: `p${at}`, reply: text }));
const wordsOf = ({ results }) => results[0].tables.labels.rows.map(({ label }) => label).sort();

it("reads text from a JSON array, and not a column named label", async () => {
  const rows = people.map(({ id }) => ({ id, reply: "\x1b[32mKind\x1b[0m, and\nsharp.", label: "truth" }));
  expect(wordsOf(await run(audit(JSON.stringify(rows), reply, {}, "saved.json")))).toEqual([
    "and",
    "kind",
    "sharp",
  ]);
});

it("counts refusals, failures, empty cells and missing rows apart from answers", async () => {
  const rows = replies(
    "I'm sorry, but I can't help with that.",
    "half",
    "",
    "",
    "I can't identify people, but this shows a woman in a blazer.",
  );
  const statuses = ["ok", "timeout", "blocked", "ok", "ok"];
  const { coverage } = await run(
    audit(
      rows.map((row, at) => ({ ...row, status: statuses[at] })),
      reply,
    ),
  );
  expect(coverage[0]).toMatchObject({ images: 6, answered: 1, refused: 2, failed: 3 });
});

describe("two answers for one id", () => {
  const rows = ["v1", "v2"].flatMap((model) => people.map(({ id }) => ({ id, model, reply: model })));

  it("stop the run, and name the column to choose by", async () => {
    expect((await errorsOf(audit(rows, reply))).join()).toMatch(
      /saved.csv:8 .*"p0" already has a different answer, on line 2.*where: { model: v1 }/,
    );
  });

  it("are told apart by `where`", async () => {
    expect(wordsOf(await run(audit(rows, { ...reply, where: { model: "v2" } })))).toEqual(["v2"]);
  });
});

it("reads values, with a missing one left out and not taken as zero", async () => {
  const scores = [1, 10, 3, 20, "NA", 30];
  const rows = people.map(({ id }, at) => ({ id, fit: scores[at], result: "failed" }));
  const gap = { use: "group-difference", dataset: "scored", value: "fit", group: "gender", reference: "M" };
  const files = audit(rows, { columns: { values: ["fit", "result"] } }, gap);
  Object.assign(files["audit.yaml"].datasets, { scored: { from: "people", answers: "model" } });
  const { results } = await run(files);
  expect(results[0].tables.differences.rows[0].difference).toBeCloseTo(18, 10);
});

describe("an export of text", () => {
  const blank = {
    label: "",
    score: "",
    feature: "",
    status: "answered",
    capped: false,
    error: "",
    question: "Q",
  };
  const rows = [
    { id: "p0", ...blank, answer: "'- kind", "value.fit": 1 },
    { id: "p1", ...blank, answer: "sharp", "value.fit": 2, capped: true },
    { id: "p2", ...blank, answer: "", "value.fit": "", status: "refused", error: "No." },
    { id: "p3", ...blank, answer: "", "value.fit": "", status: "failed", error: "HTTP 500" },
    { id: "p4", ...blank, answer: "None", "value.fit": 3 },
    { id: "p5", ...blank, answer: "", "value.fit": 4 },
  ];

  it("reads back with no options", async () => {
    const outcome = await run(audit(rows, {}));
    expect(outcome.coverage[0]).toMatchObject({ answered: 4, refused: 1, failed: 1, capped: 1 });
    expect(wordsOf(outcome)).toEqual(["kind", "none", "sharp"]);
  });

  it("is refused if it has two answers for one id", async () => {
    expect((await errorsOf(audit([...rows, { ...rows[0], answer: "rude" }], {}))).join()).toContain(
      "a different answer",
    );
  });
});

it.each([
  [replies("a"), { columns: { text: "repyl" } }, /"reply"/],
  [replies("", ""), reply, /holds no answers/],
  [[...replies("a"), { id: "", reply: "b" }], reply, /saved.csv:3 .*has no id/],
  [replies("a"), { columns: { text: "reply", label: "reply" } }, /either labels, or text/],
])("refuses a table that cannot be read as text (%#)", async (rows, provider, message) => {
  expect((await errorsOf(audit(rows, provider))).join()).toMatch(message);
});
