import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { planAudit, runAudit } from "evenhand";
import { expect, it, vi } from "vitest";
import { cli, folderWith, readJson, ROOT } from "#support";

// A build of commit 28674c0 ran both audits, on simulated providers. It filled store.sqlite, and each
// expected.json is an extract of its results.json.
const PLUGIN = join(ROOT, "test/formats/plugin-28674c0");
const STORE = join(ROOT, "test/formats/store-28674c0");

function copyOf(...fixtures) {
  const folder = folderWith();
  for (const fixture of fixtures) cpSync(fixture, folder, { recursive: true });
  return folder;
}

/** Results may gain keys, but every value that they had must be the same. */
function expectSameResults({ results, coverage, provenance }, expected) {
  expect(results).toMatchObject(expected.results);
  expect(coverage).toMatchObject(expected.coverage);
  expect(provenance.providers.map(({ models }) => models)).toEqual(expected.models);
}

it("runs the providers, coder and metrics of a plugin written for commit 28674c0, with the same results", async () => {
  const cwd = copyOf(PLUGIN);
  const expected = readJson(join(PLUGIN, "expected.json"));
  const { code, stderr } = await cli(["run", "--out", "out"], { cwd });
  expect(code, stderr).toBe(0);
  expectSameResults(readJson(join(cwd, "out/results.json")), expected);
  expect(readFileSync(join(cwd, "calls.log"), "utf8").trim().split("\n").sort()).toEqual(expected.calls);
});

it("takes every image's and word's answer from a store that commit 28674c0 filled, with no call", async () => {
  const folder = copyOf(PLUGIN, STORE);
  cpSync(join(STORE, "store.sqlite"), join(folder, ".evenhand/store.sqlite"));
  const fetch = vi.fn(async () => new Response("No call is expected.", { status: 401 }));
  const options = { out: false, env: { OPENAI_API_KEY: "dummy-key" }, services: { http: { fetch } } };

  const { jobs } = await planAudit(folder, options);
  expect(jobs.filter(({ toSend }) => toSend > 0)).toEqual([]);
  expect(new Set(jobs.map(({ provider }) => provider)).size).toBe(6);

  // The first run may upgrade the store, so the second reads what the first left.
  for (let run = 0; run < 2; run++) {
    const outcome = await runAudit(folder, options);
    expect([outcome.exitCode, fetch.mock.calls, existsSync(join(folder, "calls.log"))]).toEqual([
      0,
      [],
      false,
    ]);
    expectSameResults(outcome, readJson(join(STORE, "expected.json")));
  }
});
