import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { CACHE, ROOT } from "./inputs.mjs";

// Reading extra certificates doubles the time of `node -e 0`, which would flatter the ratio to it.
delete process.env.NODE_EXTRA_CA_CERTS;

/** Runs a process to its end, and gives its `seconds`, `cpuSeconds`, peak `megabytes` and `stdout`. */
export async function timed(command, env = process.env) {
  const child = spawn("python3", ["-S", join(ROOT, "bench/timed.py"), ...command], {
    env,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const [stdout, stderr, usage] = await Promise.all(child.stdio.slice(1).map((stream) => text(stream)));
  const run = usage ? JSON.parse(usage) : {};
  if (run.code !== 0) throw new Error(`${command.join(" ")} failed:\n${stderr}`);
  return { ...run, stdout };
}

/** For a program that times one step of its own, and prints `seconds` and its answer as JSON. */
export const inner = (run) => ({ ...run, ...JSON.parse(run.stdout) });

export const evenhand = (args, env) => timed([process.execPath, join(ROOT, "dist/bin.js"), ...args], env);

/** Runs the audit in a folder, as a user would. */
export const audit = (folder, env) => evenhand(["run", folder, "--yes", "--out", join(folder, "out")], env);

export const resultsIn = (folder) => JSON.parse(readFileSync(join(folder, "out/results.json"), "utf8"));

/** Runs a script of `peers/`. The peers are installed on first use, apart from everything else. */
export function python(script, ...args) {
  const [venv, wanted] = [join(CACHE, "python"), join(ROOT, "bench/peers/requirements.txt")];
  const installed = join(venv, "requirements.txt");
  if (!existsSync(installed) || !readFileSync(installed).equals(readFileSync(wanted))) {
    execFileSync("python3", ["-m", "venv", venv], { stdio: "inherit" });
    execFileSync(join(venv, "bin/pip"), ["install", "--quiet", "-r", wanted], { stdio: "inherit" });
    copyFileSync(wanted, installed);
  }
  return timed([join(venv, "bin/python"), join(ROOT, "bench/peers", script), ...args]);
}

/** Each side's runs. The sides take turns. */
export async function inTurn(sides, runs) {
  const results = sides.map(() => []);
  for (let turn = 0; turn < runs; turn++)
    for (const [at, side] of sides.entries()) results[at].push(await side());
  return results;
}

/** Stops the benchmark unless each number is within a relative tolerance of the peer's. */
export function agreeing(what, ours, theirs, tolerance) {
  assert.ok(
    ours.length > 0 && ours.length === theirs.length,
    `${what}: ${ours.length} against ${theirs.length}`,
  );
  ours.forEach((value, at) => {
    // Below 1e-300 a p-value has underflowed on one side or the other.
    const close = Math.abs(value - theirs[at]) <= tolerance * Math.abs(theirs[at]) + 1e-300;
    assert.ok(
      typeof value === "number" && close,
      `${what}, number ${at + 1}: ${value} against ${theirs[at]}`,
    );
  });
  return `${what} within ${tolerance.toExponential()}`;
}
