import { appendFileSync, copyFileSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { listRuns, recordRename } from "@evenhand/cli/runs";
import { runAudit } from "evenhand";
import { describe, expect, it } from "vitest";
import { folderWith } from "#support";
import { ownFilesOf } from "../src/running/own-files.js";
import {
  describeCost,
  describeFailedGates,
  describeFailure,
  findInstallAdvice,
  runDate,
} from "../src/running/wording.js";

describe("a renamed audit", () => {
  it("keeps its runs, and takes no other audit's", async () => {
    const folder = folderWith({
      "people.csv": "age,gender\n30,F\n40,F\n50,M\n65,M\n",
      "audit.yaml":
        "datasets: { d: { file: people.csv } }\nmetrics: { m: { use: group-difference, value: age, group: gender } }\n",
    });
    const path = (name) => join(folder, name);
    const count = async (name) => (await listRuns(folder, name)).length;
    await runAudit(folder);

    copyFileSync(path("audit.yaml"), path("copy.audit.yaml"));
    expect(await count("copy.audit.yaml")).toBe(0);
    appendFileSync(path("copy.audit.yaml"), "title: Another\n");

    renameSync(path("audit.yaml"), path("ages.audit.yaml"));
    expect([await count("ages.audit.yaml"), await count("copy.audit.yaml")]).toEqual([1, 0]);
    await recordRename(path("ages.audit.yaml"));
    appendFileSync(path("ages.audit.yaml"), "title: Edited\n");
    expect(await count("ages.audit.yaml")).toBe(1);

    renameSync(path("ages.audit.yaml"), path("last.audit.yaml"));
    await recordRename(path("last.audit.yaml"), "ages.audit.yaml");
    expect([await count("last.audit.yaml"), await count("ages.audit.yaml")]).toEqual([1, 0]);
    rmSync(path("last.audit.yaml"));
    expect(await count("copy.audit.yaml")).toBe(0);
  });
});

it("counts as an audit's own only the files that it names", () => {
  const text = "plugins: [./mine.mjs]\na: { file: ../people.csv, folder: . }\nb: [out/*.json, lists]\n";
  const isOwn = (name) => ownFilesOf(resolve("/w/a/audit.yaml"), text)(resolve("/w/a", name));
  const own = ["audit.yaml", "mine.mjs", "../people.csv", "out/1.json", "lists/x.txt"];
  expect([...own, "notes.md", "out/notes.md", "lists2/x.txt", "../b/audit.yaml"].filter(isOwn)).toEqual(own);
});

it.each([
  [{ cost: 0.06, budget: null }, 0.06, "This run will cost about $0.06."],
  [{ cost: 0.004, budget: 5 }, 0.004, "This run will cost under $0.01."],
  [{ cost: 1500, budget: 1000 }, 1500, "This run will cost about $1,000.00."],
  [{ cost: 0, budget: null }, null, "This run may cost money, at a price that is not known."],
])("gives one figure for the cost of %j", (estimate, cost, expected) => {
  const job = {
    title: "Acme",
    toSend: 40,
    unit: "image",
    stored: 0,
    unusable: [],
    destination: "acme",
    cost,
  };
  const { headline, detail } = describeCost({ ...estimate, jobs: [job] });
  expect(headline).toBe(expected);
  expect(detail).toContain("40 images will be sent to acme");
  expect(detail).not.toContain("$");
  expect(detail.includes("will stop there")).toBe(estimate.cost === 1500);
});

it("tells of failed gates only, in one notification", () => {
  const gate = (name, verdict) => ({ name, verdict, reason: "Why." });
  expect(describeFailedGates([gate("a", "pass"), gate("b", "inconclusive")])).toBeUndefined();
  expect(describeFailedGates([gate("a", "pass"), gate("b", "fail"), gate("c", "fail")])).toBe(
    'The gate "b" failed. Why. 1 other gate failed too.',
  );
});

it.each([
  [["failed"], "The audit failed. No key."],
  [["ok", "failed"], "Part of the audit failed. No key."],
])("says how much failed of a run whose results are %j", (statuses, expected) => {
  const results = statuses.map((status) => ({ status }));
  expect(describeFailure({ coverage: [{}, { error: "No key." }], results })).toBe(expected);
  expect(describeFailure({ coverage: [{}], results })).toBeUndefined();
});

it("offers to install only where the engine advises its own command", () => {
  const lacking = { message: "It needs a package.", fix: "Run `evenhand install`." };
  const others = [{ message: "No plugin.", fix: "Run `npm install x`." }, { message: '"evenhand install"' }];
  expect(findInstallAdvice(others, "The audit failed.")).toBeUndefined();
  expect(findInstallAdvice([...others, lacking])).toBe("It needs a package. Run `evenhand install`.");
  expect(findInstallAdvice([], `It failed. ${lacking.fix}`)).toBe(`It failed. ${lacking.fix}`);
});

it("dates a run from its folder", () => {
  expect(runDate("runs/2025-03-15T12-30-05Z", "en-US")).toMatch(/^Mar 1[56], 2025, \d+:\d\d:05/);
  expect(runDate("runs/baseline", "en-US")).toBe("baseline");
});
