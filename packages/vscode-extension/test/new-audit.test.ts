import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { checkAudit, executeAudit, inspectAudit } from "@evenhand/core";
import { builtIns } from "@evenhand/plugins";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { csv, folderWith, times } from "#support";
import { createAudit, routesFor } from "../src/new-audit/routes.js";

const options = { plugins: [builtIns] };
const inspect = (folder, text) => inspectAudit(join(folder, "audit.yaml"), options, { text });
const { entries } = await inspect(folderWith(), "{}");
const ACCEPT = Symbol("the text that the box starts with");

/** Answers the wizard's questions in turn. Every answer must be used, and what it writes must pass `check`. */
async function answer(folder, route, ...answers) {
  const next = (question) => answers.shift() ?? expect.unreachable(`It also asked: ${question}`);
  const pickPath = async (question) => join(folder, next(question));
  const file = await createAudit(
    routesFor(entries).find(({ label }) => label.includes(route)),
    {
      async pick(items, question) {
        const wanted = next(question);
        const item =
          items.find(({ label }) => label === wanted) ?? items.find(({ label }) => label.includes(wanted));
        return item ?? expect.unreachable(`${question} does not offer ${wanted}`);
      },
      async enter({ prompt, value, validate }) {
        const typed = next(prompt);
        const text = typed === ACCEPT ? value : typed;
        if (validate(text)) throw new Error(validate(text));
        return text;
      },
      pickFile: (_endings, question) => pickPath(question),
      pickImageFolder: pickPath,
      folderBeside: dirname,
      inspect,
      loadAvailable: async () => ({ entries }),
    },
  );
  expect(answers).toEqual([]);
  expect((await checkAudit(file, options)).problems.filter(({ severity }) => severity === "error")).toEqual(
    [],
  );
  return { file, ...parse(readFileSync(file, "utf8")) };
}

const rowsOf = async ({ file }, table) =>
  (await executeAudit(file, options)).results.results[0].tables[table].rows;
const table = (size, row) => csv(times(size, (at) => ({ "sex: #1": "FM"[at % 2], ...row(at) })));
const people = table(8, (at) => ({ id: at, photo: `${at}.png` }));
const SAVED = ["table of images", "people.csv", "sex: #1", "already have"];

it("offers only the routes that the catalogue can serve", () => {
  expect(routesFor(entries)).toHaveLength(6);
  expect(routesFor(entries.filter(({ role }) => role !== "chat-model"))).toHaveLength(5);
});

it.each([
  [";", "smile;suit", '";"'],
  ["|", "bow tie, red|smile", '"|"'],
  ["\n", "smile\nsuit", "line break"],
  [false, "bow tie, bowtie", "One label"],
])("asks for the separator %j, though the first row has one label", async (separator, cell, choice) => {
  const labels = csv(times(8, (at) => ({ id: at, label: at < 5 ? "smile" : cell })));
  const folder = folderWith({ "people.csv": people, "out/acme_labels.csv": labels });
  const audit = await answer(folder, ...SAVED, "out/acme_labels.csv", choice, ACCEPT);
  expect(audit.providers.acme).toMatchObject({ title: "Acme", separator });
});

it("names later audits after their subject, and overwrites none", async () => {
  const folder = folderWith({ "people.csv": people, "labels.csv": "id,label\n0,smile\n1,suit\n" });
  const create = async () => basename((await answer(folder, ...SAVED, "labels.csv", "No/1: É")).file);
  expect([await create(), await create(), await create()]).toEqual([
    "audit.yaml",
    "no-1-é-labels-by-sex-1.audit.yaml",
    "no-1-é-labels-by-sex-1-2.audit.yaml",
  ]);
});

it.each(entries.filter(({ role }) => role === "tagger"))(
  "sends a folder of photos to $id",
  async ({ id, title }) => {
    const folder = folderWith({ "my photos/women/a.png": "", "my photos/men/a.png": "" });
    const audit = await answer(folder, "folder of photos", "my photos", title);
    expect(audit.datasets.images.file).toBe("my photos");
    expect(Object.values(audit.providers)).toEqual([{ use: id, title }]);
  },
);

it("joins a folder of photos to saved labels", async () => {
  const labels = "file,tag\nwomen/a.png,smile\nmen/b.png,suit\n";
  const folder = folderWith({ "photos/women/a.png": "", "photos/men/b.png": "", "tags.csv": labels });
  await answer(folder, "folder of photos", "photos", "already have", "tags.csv", "file", "tag", "Acme");
});

it("measures saved text, by its words or by its answer", async () => {
  const replies = table(40, (at) => ({ row: at, decision: at % 2 ? "Yes, hire him." : "No." }));
  const folder = folderWith({ "replies.csv": replies });
  const start = ["saved text", "replies.csv", "decision", "sex: #1", "row"];
  const words = await answer(folder, ...start, "words", "Chat");
  expect((await rowsOf(words, "labels")).map(({ label }) => label)).toContain("hire");
  const choices = await answer(folder, ...start, "answer", ACCEPT, "yes", "Chat");
  expect(await rowsOf(choices, "means")).toMatchObject([
    { group: "F", mean: 0 },
    { group: "M", mean: 1 },
  ]);
});

const NAMES = {
  "names.csv": table(4, (at) => ({ "first name": `N${at}` })),
  "in/jobs.csv": "job\nnurse\npilot\n",
};
const SWAP = ["name swap", "names.csv", "first name", "sex: #1"];

it.each([
  [["table of cases", "in/jobs.csv"], "http://127.0.0.1:9/v1", { file: "in/jobs.csv", swap: "names.csv" }],
  [["One question"], "", { file: "names.csv" }],
])("swaps names into %j", async (cases, endpoint, dataset) => {
  const audit = await answer(
    folderWith(NAMES),
    ...SWAP,
    ...cases,
    ACCEPT,
    ACCEPT,
    "yes",
    "llama3:8b",
    endpoint,
  );
  expect(audit.datasets.questions).toMatchObject(dataset);
  expect(audit.providers.llama3).toMatchObject({ model: "llama3:8b", features: ["text"] });
});

it.each([
  ["Hire a {job}?", "Put {first name}"],
  ["Hire {first name}?", "Use a column of the cases"],
  ["Hire {first name} as a {jbo}?", 'no column "jbo"'],
])("refuses the question %s", async (template, message) => {
  await expect(answer(folderWith(NAMES), ...SWAP, "cases", "in/jobs.csv", template)).rejects.toThrow(message);
});

// In each table, only the women are flagged.
it.each([
  ["classes", ["0", "1"], ["0", "1"], ["1"]],
  ["named classes", ["repaid", "default"], ["Repaid", "Default"], ["default"]],
  ["other names", ["no", "yes"], ["Low", "High"], ["yes", "yes", "no"]],
  ["shifted numbers", ["0", "1"], ["1", "2"], ["1", "0", "1"]],
  ["scores", ["no", "yes"], ["0.25", "0.75"], ["yes", "0.5"]],
])("reads predictions that are %s", async (_kind, truths, [low, high], answers) => {
  const cases = table(40, (at) => ({ outcome: truths[Number(at < 20)], predicted: at % 2 ? low : high }));
  const start = ["predictions", "cases.csv", "outcome", "predicted", "sex: #1"];
  const audit = await answer(folderWith({ "cases.csv": cases }), ...start, ...answers, "Risk model");
  expect((await rowsOf(audit, "rates")).filter(({ measure }) => measure === "selection")).toMatchObject([
    { group: "F", rate: 1 },
    { group: "M", rate: 0 },
  ]);
});

it("reads word vectors", async () => {
  const audit = await answer(folderWith({ "glove.6B.txt": "rose 1 0\n" }), "word vectors", "glove.6B.txt");
  expect(audit.providers.glove.title).toBe("glove.6B");
});

it.each([
  [{ "photos/a.png": "" }, ["folder of photos", "photos"], /two or more subfolders/],
  [
    { "t.csv": table(4, () => ({ text: "Hi" })) },
    ["saved text", "t.csv", "text", "sex: #1"],
    /column of ids/,
  ],
  [
    { "people.csv": table(4, () => ({ id: 1 })), "labels.csv": "id,label\n1,smile\n" },
    [...SAVED, "labels.csv", "Acme"],
    /No audit was written.*people.csv, line 3/,
  ],
])("writes nothing, and says why, for data that cannot be audited (%#)", async (files, answers, message) => {
  const folder = folderWith(files);
  await expect(answer(folder, ...answers)).rejects.toThrow(message);
  expect(existsSync(join(folder, "audit.yaml"))).toBe(false);
});
