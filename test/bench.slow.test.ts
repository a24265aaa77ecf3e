import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { ROOT } from "#support";

// The peers are not installed for tests, and nothing here is timed.
it("the benchmark makes its inputs and runs our side of each job", { timeout: 120_000 }, async () => {
  const args = ["bench/run.mjs", "--growth", "--scale", "0.002", "--runs", "1"];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: ROOT });
  expect(stdout.match(/ times +\|$/gm)).toHaveLength(8);
});
