// Datasets that make questions, and the words and values that are read from the answers.
import { cpSync } from "node:fs";
import { exportAudit, planAudit, runAudit } from "evenhand";
import { splitWords } from "evenhand/plugin";
import { describe, expect, it } from "vitest";
import { picture } from "#support/images";
import { csv, errorsOf, folderWith, times } from "#support";

const JOBS = [
  { job: "nurse", summary: "Knows {name} and JSON." },
  { job: "pilot", summary: "NA" },
];
const NAMES = ["Ann", "Beth", "Carl", "Dan"].map((name, at) => ({ gender: at < 2 ? "F" : "M", name }));

/** Two providers, a coder that reads a yes or a no, and a metric that keeps its input and reports no gap. */
function harness(reply = ({ text }) => ({ text })) {
  const [asked, judged, inputs] = [[], [], []];
  const provider = (id, capabilities, log, answer) => ({
    id,
    capabilities,
    create: () => ({ respond: (questions) => (log.push(...questions), questions.map(answer)) }),
  });
  const role = (name) => ({ type: "string", "x-evenhand": { role: name } });
  const columns = ["difference", "low", "high"].map((name, at) => ({
    name,
    type: "number",
    estimate: at === 0,
  }));
  const tables = { gaps: { columns, rows: [{ difference: 0, low: -0.01, high: 0.01 }] } };
  const read = (texts) => texts.map((text) => /^(yes|no)\b/i.exec(text)?.[1].toLowerCase() ?? null);
  const plugin = {
    name: "harness",
    apiVersion: 1,
    providers: [
      provider("chat", ["text"], asked, reply),
      provider("judge", ["values"], judged, ({ text }) => ({
        values: { size: text.length / 1000, kind: "plain" },
      })),
    ],
    coders: [{ id: "yes-no", create: () => ({ choices: ["yes", "no"], read }) }],
    metrics: [
      {
        id: "keep",
        options: { properties: { group: role("group"), value: role("value"), phrases: {} } },
        needs: ({ value, phrases }) => (value ? { datasets: true } : { capability: "labels", phrases }),
        create: () => ({ run: (input) => (inputs.push(input), { findings: [], tables }) }),
      },
    ],
  };
  return { asked, judged, inputs, options: { plugins: [plugin], out: false } };
}

const filesOf = (dataset, metric = {}, top = {}, more = {}) => ({
  "jobs.csv": csv(JOBS),
  "names.csv": csv(NAMES),
  "audit.yaml": {
    providers: { chat: { use: "chat" } },
    metrics: { m: { use: "keep", ...metric } },
    ...top,
    datasets: { d: { file: "jobs.csv", ...dataset }, ...top.datasets },
  },
  ...more,
});
const SWAP = { swap: "names.csv", template: "{name} is a {job}. {summary}" };
const levelsOf = ({ levels, codes }) => Array.from(codes, (code) => levels[code]);

async function audit(files, reply) {
  const parts = harness(reply);
  const folder = folderWith(files);
  const run = await runAudit(folder, parts.options);
  return { ...parts, folder, run, input: parts.inputs[0], dataset: parts.inputs[0]?.datasets[0] };
}

describe("a template", () => {
  it("is filled once, and leaves other braces alone", async () => {
    const { dataset } = await audit(filesOf({ template: 'A {job}: {summary} Reply as {"a": {"b": 1}}' }));
    expect(dataset.questions).toEqual([
      'A nurse: Knows {name} and JSON. Reply as {"a": {"b": 1}}',
      'A pilot: NA Reply as {"a": {"b": 1}}',
    ]);
    expect([dataset.clusters, dataset.pairs, dataset.noun]).toEqual([null, null, "answer"]);
  });

  it("can come from each row", async () => {
    const more = { "jobs.csv": csv([{ form: "Hire {name}?" }, { form: "Fire {name}?" }]) };
    const { dataset } = await audit(filesOf({ swap: "names.csv", template: { from: "form" } }, {}, {}, more));
    expect(dataset.questions.filter((text) => text.includes("Dan"))).toEqual(["Hire Dan?", "Fire Dan?"]);
  });

  it("in a list gives a row for each, and those of one row are a cluster", async () => {
    const { dataset } = await audit(filesOf({ template: ["Hire a {job}?", "Fire a {job}?"] }));
    expect([dataset.ids, [...dataset.clusters.codes]]).toEqual([
      ["1/1", "1/2", "2/1", "2/2"],
      [0, 0, 1, 1],
    ]);
  });

  it.each([
    [{ template: ["A {job}", "A {jbo}"] }, /^audit.yaml:12:\d+ .*\{jbo\}.*Did you mean "job"/],
    [{ template: "A {{job}}" }, /two pairs of braces/],
    [{ template: { from: "summary" } }, /^jobs.csv:2 .*\{name\}/],
    [{ template: "A {job}", text: "job" }, /both `text` and `template`/],
    [{ swap: "names.csv", template: "A {job}" }, /every group would be asked the same question/],
    [{ swap: "names.csv", text: "summary" }, /a swap would change nothing/],
    [{ swap: "jobs.csv", template: "A {job}" }, /both tables have a column "job"/],
    [
      { ...SWAP, repeats: 1e9 },
      /2 rows, 4 variants and 1,000,000,000 repeats make .* the limit is 2,000,000/,
    ],
    [{ template: "A {job}", pair: "jbo" }, /no column "jbo"/],
    [{ id: "job" }, /nothing to be asked/],
  ])("refuses %j", async (dataset, message) => {
    expect(await errorsOf(filesOf(dataset), harness().options)).toEqual([expect.stringMatching(message)]);
  });
});

describe("swap and repeats", () => {
  it("ask each row with each variant, each time, and name the pairs and clusters", async () => {
    const { asked, dataset, folder, options } = await audit(
      filesOf({ ...SWAP, repeats: 2 }, { group: "gender" }),
    );
    expect(asked).toHaveLength(16);
    expect(
      asked
        .filter(({ text }) => text === "Beth is a pilot. NA")
        .map(({ repeat }) => repeat)
        .sort(),
    ).toEqual([0, 1]);
    expect(dataset.ids.slice(0, 3)).toEqual(["1/Ann/1", "1/Ann/2", "1/Beth/1"]);
    expect(levelsOf(dataset.pairs)).toEqual(times(16, (at) => (at < 8 ? "1" : "2")));
    expect(levelsOf(dataset.clusters)).toEqual(times(16, (at) => NAMES[(at >> 1) % 4].name));
    expect(dataset.groups.sizes).toEqual([8, 8]);
    await runAudit(folder, options);
    expect(asked).toHaveLength(16);
  });

  it("keep a question's first answer when repeats are added", async () => {
    const { folder, options } = await audit(filesOf(SWAP));
    const more = folderWith(filesOf({ ...SWAP, repeats: 3 }));
    cpSync(`${folder}/.evenhand`, `${more}/.evenhand`, { recursive: true });
    expect((await planAudit(more, options)).jobs).toMatchObject([{ items: 24, stored: 8, toSend: 16 }]);
  });

  it("count the repeats of a question, and its copies, as one cluster", async () => {
    const repeated = await audit(filesOf({ text: "summary", repeats: 3 }));
    const copied = await audit(filesOf({ text: "job" }, {}, {}, { "jobs.csv": csv([...JOBS, JOBS[0]]) }));
    expect([[...repeated.dataset.clusters.codes], [...copied.dataset.clusters.codes]]).toEqual([
      [0, 0, 0, 1, 1, 1],
      [0, 1, 0],
    ]);
  });

  it("let `recode` and `where` name the variants' columns", async () => {
    const recode = { sex: { from: "gender", map: { F: "women", M: "men" } } };
    const { dataset } = await audit(filesOf({ ...SWAP, recode, exclude: { name: "Dan" } }, { group: "sex" }));
    expect(dataset.groups).toMatchObject({ levels: ["men", "women"], sizes: [2, 4] });
  });

  it("take a cluster of the rows as the pair", async () => {
    const more = { "jobs.csv": csv(JOBS.map((row) => ({ ...row, author: "one" }))) };
    const { dataset } = await audit(filesOf({ ...SWAP, cluster: "author" }, {}, {}, more));
    expect([dataset.pairs.levels, dataset.clusters.levels.length]).toEqual([["one"], 4]);
  });

  it("are exported with the dataset's columns, failures included", async () => {
    const { folder, options } = await audit(filesOf(SWAP), ({ text }) =>
      /Dan/.test(text) ? { error: "Down" } : { text: "Yes" },
    );
    const [{ rows, columns }] = (await exportAudit(folder, options)).tables;
    expect(columns).toEqual(
      expect.arrayContaining(["question", "answer", "status", "job", "name", "gender", "dataset.id"]),
    );
    expect([rows.length, rows[0], rows[3]]).toMatchObject([
      8,
      { id: "1/Ann", answer: "Yes", status: "answered", gender: "F", job: "nurse" },
      { question: "Dan is a nurse. Knows {name} and JSON.", answer: null, status: "failed", error: "Down" },
    ]);
  });
});

it("finds images in `folder`, with the template as their prompt", async () => {
  const more = { "jobs.csv": csv([{ photo: "a.png", job: "nurse" }]), "shots/a.png": await picture(1) };
  const { asked } = await audit(
    filesOf({ image: "photo", folder: "shots", template: "Is this a {job}?" }, {}, {}, more),
  );
  expect(asked).toMatchObject([{ id: "a.png", text: "Is this a nurse?", image: { width: 100 } }]);
});

describe("breaks", () => {
  const ages = { "jobs.csv": csv(times(40, (at) => ({ job: `job ${at}`, age: at ? 19 + at : "" }))) };

  it("each start a band", async () => {
    const recode = { band: { from: "age", breaks: [30, 50] } };
    const { dataset } = await audit(filesOf({ text: "job", recode }, { group: "band" }, {}, ages));
    const { levels, sizes } = dataset.groups;
    expect(Object.fromEntries(levels.map((level, at) => [level, sizes[at]]))).toEqual({
      "under 30": 10,
      "30 to under 50": 20,
      "50 and over": 9,
    });
  });

  it("are suggested for a number with many values", async () => {
    const { run } = await audit(filesOf({ text: "job" }, { group: "age" }, {}, ages));
    expect(run.results[0].warnings).toContainEqual(
      expect.stringMatching(/39 different numbers.*breaks: \[33, 46\]/),
    );
  });

  it("must rise", async () => {
    const files = filesOf({ text: "job", recode: { band: { from: "age", breaks: [50, 30] } } }, {}, {}, ages);
    expect(await errorsOf(files, harness().options)).toEqual([expect.stringMatching(/must rise/)]);
  });
});

describe("a text's words", () => {
  it.each([
    ["The **woman**'s well-dressed; she doesn't smile.", "the woman well dressed she doesn't smile"],
    ["L’homme est ingénieur, İyi ÄRZTİN", "homme est ingénieur iyi ärztin"],
    ["वह डॉक्टर है", "वह डॉक्टर है"],
    ["她是医生。 A nurse", "她是 医生 a nurse"],
  ])("of %s", (text, words) => {
    expect(splitWords(text).join(" ").replace("她 是", "她是")).toBe(words);
  });

  it("are its labels, once each, and a listed phrase is one", async () => {
    const reply = () => ({ text: "A police officer, a POLICE dog." });
    const { input } = await audit(filesOf({ text: "job" }, { phrases: ["Police officer"] }), reply);
    const { labels, labelsAreWords } = input.providers[0].answers.d;
    const first = Array.from(labels.ids.subarray(0, labels.offsets[1]), (id) => labels.names[id]);
    expect([labelsAreWords, first]).toEqual([true, ["a", "police officer", "police", "dog"]]);
  });
});

describe("a value", () => {
  const top = {
    coders: { hire: { use: "yes-no" } },
    gates: { g: { metric: "m", table: "gaps", within: [-0.1, 0.1] } },
  };
  const measure = (value, reply, dataset = SWAP) =>
    audit(filesOf(dataset, { group: "gender", value }, top), reply);
  const refuseAnn = ({ text }) =>
    /Ann/.test(text) ? { error: "I can't.", refused: true } : { text: "Yes, do." };

  it("is read by a coder; an unread text is no answer, and is counted by group", async () => {
    const { dataset, run } = await measure("hire", ({ text }) => ({
      text: /Ann/.test(text) ? "Perhaps" : /Dan/.test(text) ? "No." : "Yes",
    }));
    expect(dataset.table.text("hire").slice(0, 4)).toEqual([null, "yes", "yes", "no"]);
    expect(dataset.values).toEqual({ hire: { from: "coder", choices: ["yes", "no"] } });
    expect(run.results[0].warnings).toContainEqual(
      expect.stringMatching(/could not be read from 2 .*F 2 of 4 and M 0 of 4/),
    );
    expect([run.exitCode, run.gates[0].reason]).toEqual([
      4,
      expect.stringMatching(/could not be read from 2 of 4 F answers/),
    ]);
  });

  it("`length` counts words, without the refusals, which keep a gate from passing", async () => {
    const { dataset, run } = await measure("length", refuseAnn);
    expect([[...dataset.table.numbers("length")], run.exitCode]).toEqual([times(6, () => 2), 4]);
  });

  it("`refused` keeps the refusals, and they do not count against its gate", async () => {
    const { dataset, run } = await measure("refused", refuseAnn);
    expect([[...dataset.table.numbers("refused")], run.exitCode]).toEqual([[1, 0, 0, 0, 1, 0, 0, 0], 0]);
  });

  it("keeps its decimal point in a table of decimal commas, also once rows are left out", async () => {
    const more = { "jobs.csv": "job;pay\nnurse;1,5\npilot;2,5\nchef;3,5\n" };
    const files = filesOf({ text: "job" }, { value: "score", exclude: { job: "chef" } }, {}, more);
    const { options, inputs } = harness(() => ({ values: { score: 1.234 } }));
    options.plugins[0].providers[0].capabilities = ["values"];
    await runAudit(folderWith(files), options);
    expect([...inputs[0].datasets[0].table.numbers("score")]).toEqual([1.234, 1.234]);
  });

  it("is first a column, with a warning if it is also something else", async () => {
    const { asked, dataset, run } = await measure("hire", undefined, {
      ...SWAP,
      recode: { hire: { from: "job" } },
    });
    expect([asked, dataset.values.hire.from]).toEqual([[], "column"]);
    expect(run.results[0].warnings).toContainEqual(expect.stringMatching(/"hire" is a column and a coder/));
  });

  it("that is nowhere is an error before any work", async () => {
    expect(await errorsOf(filesOf(SWAP, { value: "hier" }, top), harness().options)).toEqual([
      expect.stringMatching(/Did you mean "hire"/),
    ]);
  });

  it("warns of one text for all, but lets the gate pass", async () => {
    const { run } = await measure("hire", () => ({ text: "Yes" }), { ...SWAP, repeats: 3 });
    expect([run.exitCode, run.results[0].warnings]).toEqual([
      0,
      [expect.stringMatching(/one and the same answer/)],
    ]);
  });
});

describe("answers", () => {
  const judging = (judged = {}, dataset = SWAP) =>
    filesOf(
      dataset,
      { dataset: "judged", group: "gender", value: "size" },
      {
        providers: { chat: { use: "chat" }, judge: { use: "judge" } },
        datasets: { judged: { from: "d", answers: "chat", template: "Rate: {answer}", ...judged } },
      },
    );

  it("let a second model judge the first, once, and are called model-labelled", async () => {
    const reply = ({ text }) =>
      /Dan is a pilot/.test(text) ? { error: "I can't.", refused: true } : { text: text.slice(0, 14) };
    const { asked, judged, dataset, run, folder, options } = await audit(judging(), reply);
    expect(judged.map(({ text }) => text)).toContain("Rate: Ann is a nurse");
    expect([
      judged.length,
      dataset.table.numbers("size")[0],
      dataset.clusters.levels.length,
      dataset.pairs.levels,
    ]).toEqual([7, 0.02, 4, ["1", "2"]]);
    expect(run).toMatchObject({
      exitCode: 0,
      coverage: [
        { provider: "chat", refused: 1 },
        { provider: "judge", refused: 1, failed: 0 },
      ],
      results: [{ id: "m/judge", methods: expect.stringContaining("model-labelled") }],
    });
    await runAudit(folder, options);
    expect([asked.length, judged.length]).toEqual([8, 7]);
  });

  it("add a provider's values as columns", async () => {
    const files = judging({ answers: "judge", template: undefined, where: { kind: "plain" } });
    const { dataset, asked } = await audit(files);
    expect([asked, dataset.values.size.from, dataset.table.size, dataset.table.cell("status", 0)]).toEqual([
      [],
      "column",
      8,
      "answered",
    ]);
  });

  it("fail the metric if the first provider stops", async () => {
    const { run, judged } = await audit(judging(), () => ({ error: { kind: "stop", message: "No key" } }));
    expect([run.exitCode, judged, run.results]).toMatchObject([
      1,
      [],
      [{ error: expect.stringMatching(/could not be collected.*No key/) }],
    ]);
  });

  it.each([
    [judging({ template: "Rate: {anser}" }), /Did you mean "answer"/],
    [judging({ answers: "caht" }), /no provider named "caht"/],
    [judging({}, { ...SWAP, recode: { status: { from: "job" } } }), /column "status" already/],
  ])("are checked before any work: %#", async (files, message) => {
    expect(await errorsOf(files, harness().options)).toEqual([expect.stringMatching(message)]);
  });
});
