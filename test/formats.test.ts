import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runAudit } from "evenhand";
import { expect, it } from "vitest";
import { cli, folderWith, readCsv, ROOT } from "#support";

// The files in formats/ were written by the release that introduced each format, from simulated data.

it("opens results of format 1 whole", async () => {
  const out = folderWith();
  expect((await cli(["report", join(ROOT, "test/formats/run-1"), "--out", out])).code).toBe(0);
  const html = readFileSync(join(out, "report.html"), "utf8");
  expect(html).toContain("is on 32% of Female images and 0.4% of Male images");
  // The first screen repeats one of the four charts.
  expect(new Set(html.match(/<figcaption><strong>[^<]*/g)).size).toBe(4);
  expect(html).not.toContain("could not be drawn");
  expect(readCsv(join(out, "labels.tagger.labels.csv"))).toHaveLength(15);
  expect(readCsv(join(out, "counts.tagger.ratios.csv"))).toHaveLength(4);
});

it("answers every built-in live provider from a store of format 1, with no call", async () => {
  const folder = folderWith();
  cpSync(join(ROOT, "test/formats/store-1"), folder, { recursive: true });
  cpSync(join(folder, "store.sqlite"), join(folder, ".evenhand/store.sqlite"));
  const { coverage, results } = await runAudit(folder, { out: false, offline: true, env: {} });
  expect(coverage.map(({ provider, answered, error }) => [provider, answered, error])).toEqual(
    ["google", "amazon", "azure", "openai", "transformers", "command"].map((name) => [name, 2, undefined]),
  );
  expect(results.map(({ tables }) => tables.labels.rows.length > 0)).not.toContain(false);
});

it("opens a sample and its ratings, in their first format", async () => {
  const { results } = await runAudit(join(ROOT, "test/formats/ratings-1"), { out: false });
  expect(results[0].tables.rates.rows.map(({ rate }) => rate)).toEqual([0.75, 0]);
});
