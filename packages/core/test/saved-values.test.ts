import { inspectAudit } from "@evenhand/core";
import { runAudit } from "evenhand";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { csv, folderWith, times } from "#support";

const PEOPLE = csv(times(8, (at) => ({ id: at, g: at % 2 ? "a" : "b" })));
const METRIC = { use: "group-difference", value: "y", group: "g" };
const PROVIDERS = { p: { use: "recorded", file: "saved.csv", columns: { values: ["y"] } } };
const ROUTES = {
  "a provider": { datasets: { d: { file: "people.csv" } }, providers: PROVIDERS, metrics: { m: METRIC } },
  "a dataset's answers": {
    datasets: { d: { file: "people.csv" }, e: { from: "d", answers: "p" } },
    providers: PROVIDERS,
    metrics: { m: { ...METRIC, dataset: "e" } },
  },
  "a join": {
    datasets: { d: { file: "people.csv", join: { with: "saved.csv", on: "id" } } },
    metrics: { m: METRIC },
  },
};

async function errorOf(audit, cell) {
  const saved = `id;y\n${times(8, (at) => `${7 - at};${at === 2 ? cell : 900 + at}\n`).join("")}`;
  const folder = folderWith({
    "people.csv": PEOPLE,
    "saved.csv": saved,
    "audit.yaml": JSON.stringify(audit),
  });
  return runAudit(folder, { out: false }).then(
    ({ results }) => results.map(({ error }) => error).join(),
    ({ message }) => message,
  );
}

it.each(Object.entries(ROUTES))("a bad value through %s is placed in its own file", async (_, audit) => {
  expect(await errorOf(audit, "about 6")).toMatch(/saved.csv:4.*"about 6" is not a number/);
  expect(await errorOf(audit, "1.101")).toMatch(/saved.csv:4.*"1.101" could be a decimal or a number of/);
});

it("an editor gets the columns of a half-written dataset, in its encoding and from an archive", async () => {
  const folder = folderWith({
    "t.csv.gz": gzipSync(Buffer.from("id,\x90\xab\x95\xca\na,F\n", "latin1")),
    "audit.yaml": "datasets:\n  d: { file: t.csv.gz, encoding: shift_jis, cluster: [1, {}] }\n",
  });
  const { tables } = await inspectAudit(folder, {}, {});
  expect(tables["t.csv.gz"].map(({ name }) => name)).toEqual(["id", "性別"]);
});
