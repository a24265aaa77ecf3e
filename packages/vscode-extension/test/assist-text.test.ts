import { join } from "node:path";
import { inspectAudit } from "@evenhand/core";
import { builtIns } from "@evenhand/plugins";
import { expect, it } from "vitest";
import { folderWith } from "#support";
import { complete } from "../src/assist/completion.js";

const folder = folderWith({
  "jobs.csv": "job,summary\nnurse,Ten years\npilot,Two years\n",
  "names.csv": "name,gender\nEmily,female\nGreg,male\n",
});
const plugin = {
  name: "own",
  apiVersion: 1,
  providers: [{ id: "writer", capabilities: ["text"], create: () => ({ respond: async () => [] }) }],
  coders: [
    { id: "reader", create: () => ({ code: () => [], read: () => [] }) },
    { id: "sorter", create: () => ({ code: () => [] }) },
  ],
  metrics: [
    {
      id: "mean",
      options: { type: "object", properties: { value: { type: "string", "x-evenhand": { role: "value" } } } },
      needs: () => ({ datasets: true }),
      create: () => ({ run: () => ({ findings: [], tables: {} }) }),
    },
  ],
};
const audit = (dataset, metric = "use: mean, value: length") => `datasets:
  jobs:
    file: jobs.csv
    swap: names.csv
    ${dataset}
providers:
  chat: { use: writer }
coders:
  hired: { use: reader }
  kinds: { use: sorter }
metrics:
  m: { ${metric} }
`;
const TEMPLATE = 'template: "Hire {name}?"';
const COLUMNS = ["job", "summary", "name", "gender"];

async function completeAt(marked) {
  const [text, offset] = [marked.replace("^", ""), marked.indexOf("^")];
  const inspection = await inspectAudit(
    join(folder, "audit.yaml"),
    { plugins: [builtIns, plugin] },
    { text },
  );
  return { text, inspection, ...complete(text, offset, inspection) };
}

it.each([
  [audit("text: ^"), COLUMNS],
  [audit("pair: [job, ^]"), expect.arrayContaining(COLUMNS.slice(1))],
  [audit("template: { from: ^ }"), COLUMNS],
  [audit("answers: ^"), ["chat"]],
  [audit('template: "Hire {^}?"'), COLUMNS],
  [audit("template: Hire {name} as a {^"), COLUMNS],
  [audit('template: ["Hi {name}", "Hire {^}"]'), COLUMNS],
  [audit("template:\n      - Hire {^}"), COLUMNS],
  [audit("template: |\n      Dear all,\n      hire {^}."), COLUMNS],
  [audit('template: "Hire {name} ^"'), []],
  [audit(TEMPLATE, "use: label-chi-square, group: ^"), expect.arrayContaining(COLUMNS)],
  [audit(TEMPLATE, "use: label-chi-square, group: gender, reference: ^"), ["female", "male"]],
])("completes case %#", async (marked, expected) => {
  expect((await completeAt(marked)).suggestions.map(({ label }) => label)).toEqual(expected);
});

it("offers a value the columns, then the coders that read, then what every text has", async () => {
  const labels = (await completeAt(audit(TEMPLATE, "use: mean, value: ^"))).suggestions.map(
    ({ label }) => label,
  );
  expect(labels).toEqual(expect.arrayContaining(COLUMNS));
  expect(labels.slice(-3)).toEqual(["hired", "refused", "length"]);
});

it("completes in a template whose quotation mark is still open, from the last check", async () => {
  const { inspection } = await completeAt(audit('template: "^"'));
  const text = audit('template: "Hire {na');
  const { suggestions } = complete(text, text.indexOf("{na") + 3, inspection);
  expect(suggestions.map(({ label }) => label)).toEqual(COLUMNS);
});

it.each(["{^}", "{j^}", "{^", "{su^mm}"])(
  "replaces only the name in %s, and closes it once",
  async (typed) => {
    const { text, token, suggestions } = await completeAt(audit(`template: "A ${typed} for {name}."`));
    const inserted = suggestions[0].snippet.replaceAll("\\", "");
    expect(text.slice(0, token.start) + inserted + text.slice(token.end)).toContain('"A {job} for {name}."');
  },
);
