import { spawnSync } from "node:child_process";
import { closeSync, openSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { seededRandom } from "evenhand/testing";
import { expect, it } from "vitest";
import { folderWith, readJson, ROOT, times } from "#support";
import { simulatedWords, vecText } from "#support/words";

it("runs a WEAT on a 2 GB text file in under 300 MB", () => {
  const { lists, vectors } = simulatedWords(seededRandom("large"), { dimensions: 300, bias: 6, pole: 6 });
  const folder = folderWith({
    "audit.yaml": {
      providers: { p: { use: "vectors", file: "big.txt" } },
      metrics: { m: { use: "weat", tests: [{ name: "t", ...lists }] } },
    },
    "peak.cjs": `process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS));`,
  });
  const block = Buffer.from(times(10_000, (at) => `filler${at}${" -0.12345".repeat(300)}\n`).join(""));
  const file = openSync(join(folder, "big.txt"), "w");
  for (let size = 0; size < 2 ** 31; size += block.length) writeSync(file, block);
  writeSync(file, vecText(vectors).replace(/^.*\n/, ""));
  closeSync(file);
  expect(statSync(join(folder, "big.txt")).size).toBeGreaterThan(2 ** 31);
  const { status, stderr } = spawnSync(
    process.execPath,
    ["-r", "./peak.cjs", join(ROOT, "dist/bin.js"), "run", "--out", "out"],
    { cwd: folder, encoding: "utf8" },
  );
  expect(status, stderr).toBe(0);
  expect(readJson(join(folder, "out/results.json")).results[0].tables.tests.rows[0]).toMatchObject({
    coverage: 1,
    p: 1 / 12_870,
  });
  expect(Number(/peak (\d+)/.exec(stderr)[1]) * 1024).toBeLessThan(300e6);
}, 180_000);
