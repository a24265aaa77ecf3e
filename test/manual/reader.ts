/** Does what a page tells its reader to do, one block at a time. */
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { runAudit } from "evenhand";
import { expect, vi } from "vitest";
import { parse, stringify } from "yaml";
import { cleanUps, cli, ROOT, shared } from "#support";
import { CREDENTIALS } from "#support/vendors";
import { main } from "../../packages/cli/src/program.js";
import { read } from "./pages.js";

const EVENHAND = /^(?:npx evenhand|evenhand|node (\S*dist\/bin\.js)) (.*)/;
const { scripts } = JSON.parse(read("package.json"));

export const auditIn = (text) => parse(text, { merge: true });
const statedExit = (text) => Number(/\b(?:exits with|with exit) (\d)\b/.exec(text)?.[1] ?? 0);
const squeezed = (text) => text.replace(/\s+/g, " ").trim();

export const commandsIn = (text) =>
  text
    .split("\n")
    .map((line) => ({ command: line.replace(/(^|\s)#.*/, "").trim(), exitCode: statedExit(line) }))
    .filter(({ command }) => command);

export const argumentsOf = (command) => EVENHAND.exec(command)?.[2].split(/ +/);

let turn = Promise.resolve();

/** As `cli`, without the second that it takes to start. Commands take turns, since they share this process's folder and streams. */
function cliInProcess(args, { cwd }) {
  const command = async () => {
    const output = { stdout: "", stderr: "" };
    const spies = Object.keys(output).map((name) =>
      vi.spyOn(process[name], "write").mockImplementation((text) => Boolean((output[name] += text))),
    );
    process.chdir(cwd);
    try {
      return { code: await main(args), ...output };
    } finally {
      process.chdir(ROOT);
      for (const spy of spies) spy.mockRestore();
    }
  };
  return (turn = turn.then(command, command));
}

export class Reader {
  /** What the last command printed. */
  output = "";

  /** `world` has the `folder` of simulated files, and `endpointOf` a live provider. */
  constructor(rule, cwd, world) {
    Object.assign(this, { rule, cwd, world });
  }

  async follow(block) {
    const { language, text, place } = block;
    const special = this.rule.blocks?.find(([pattern]) => pattern.test(`${language}\n${text}`));
    if (special) return special[1](block, this);
    if (language === "formula") return;
    if (language === "text") return this.compare(block);
    if (language === "sh" && this.cwd) return this.type(text, place);
    const name = language === "yaml" && /^# (\S+\.yaml)/.exec(text)?.[1];
    if (name && this.cwd) return this.save(name, text);
    if (language === "yaml" && this.rule.base) return this.runFragment(block);
    throw new Error(`${place}: no rule in test/manual/rules.ts covers this block.`);
  }

  /** The quote must be in the output, however it is wrapped. A line of three dots skips ahead. */
  compare({ text, place }) {
    let rest = squeezed(this.output);
    for (const part of text.split(/^\.\.\.$/m).map(squeezed)) {
      expect(rest, place).toContain(part);
      rest = rest.slice(rest.indexOf(part) + part.length);
    }
  }

  /** A block that starts with a file's name is that file, or replaces those of its sections. */
  save(name, text) {
    const file = join(this.cwd, name);
    const earlier = existsSync(file) ? auditIn(readFileSync(file, "utf8")) : {};
    writeFileSync(file, stringify(this.onLoopback({ ...earlier, ...auditIn(text) })));
  }

  /** Any other block takes the sections that it lacks from the page's `base`, and runs on simulated files. */
  async runFragment({ text, place, lead }, base = this.rule.base, earlierMetrics = {}) {
    const own = auditIn(text);
    const rest = typeof base === "function" ? base(own) : base;
    const file = join(this.world.folder, `${place.replace(/\W/g, "-")}.yaml`);
    const metrics = { ...earlierMetrics, ...(own.metrics ?? rest.metrics) };
    writeFileSync(file, stringify(this.onLoopback({ ...rest, ...own, metrics }, { perSecond: 1000 })));
    const { exitCode, results } = await runAudit(file, {
      out: false,
      env: CREDENTIALS,
      mirror: shared("data"),
    }).catch((error) => expect.fail(`${place}: ${error.message}`));
    const faults = results.filter(({ status, findings }) => status !== "ok" || findings.length === 0);
    const asked = results.flatMap(({ providers }) => providers);
    const isAsked = (name) =>
      asked.some((each) => (own.providers[name].host?.each ? each.startsWith(`${name}-`) : each === name));
    expect(
      {
        exitCode,
        faults: faults.map(({ id, error }) => `${id}: ${error ?? "no findings"}`),
        unused: Object.keys(own.providers ?? {}).filter((name) => !isAsked(name)),
      },
      place,
    ).toEqual({ exitCode: statedExit(lead), faults: [], unused: [] });
  }

  onLoopback(audit, settings) {
    for (const provider of Object.values(audit.providers ?? {})) {
      const endpoint = this.world.endpointOf(provider);
      if (endpoint) Object.assign(provider, { endpoint }, settings);
    }
    return audit;
  }

  async type(text, place) {
    for (const { command, exitCode } of commandsIn(text)) {
      if (this.rule.notRun?.test(command)) continue;
      const where = `${place}: ${command}`;
      const line = scripts[/^npm run (\S+)$/.exec(command)?.[1]] ?? command;
      const [program, ...args] = line.replace(/http:\/\/127\S+/, this.ratingUrl).split(/ +/);
      const bin = EVENHAND.exec(line)?.[1];
      if (bin)
        expect(realpathSync(resolve(this.cwd, bin)), where).toBe(realpathSync(join(ROOT, "dist/bin.js")));
      if (EVENHAND.test(line)) await this.evenhand(argumentsOf(line), exitCode, where);
      else if (program === "cd") this.cwd = realpathSync(resolve(this.cwd, args[0]));
      else if (program === "node") await this.node(args);
      else throw new Error(`${where}: no rule in test/manual/rules.ts covers this command.`);
    }
  }

  async node(args) {
    this.output = (await promisify(execFile)(process.execPath, args, { cwd: this.cwd })).stdout;
  }

  async evenhand(args, exitCode, where) {
    if (args[0] === "rate") return this.startRating(args, where);
    // With a mirror, a missing download is an error, and never a request.
    const mirror = ["run", "sample", "export"].includes(args[0]) ? ["--mirror", shared("data")] : [];
    // Only the built command line has the files that `init` copies.
    const start = this.rule.inProcess && args[0] !== "init" ? cliInProcess : cli;
    const { code, stdout, stderr } = await start([...args, ...mirror], { cwd: this.cwd, env: CREDENTIALS });
    this.output = stdout + stderr;
    expect(code, `${where}\n${stderr}`).toBe(exitCode);
  }

  /** On a free port, which later commands get in place of the page's. */
  async startRating(args, where) {
    const anyPort = args.map((each, at) => (args[at - 1] === "--port" ? "0" : each));
    const running = cli(anyPort, { cwd: this.cwd });
    cleanUps.push(() => running.child.kill());
    const [said] = await Promise.race([
      once(running.child.stdout, "data"),
      running.then(({ stderr }) => [stderr]),
    ]);
    expect(said, where).toMatch(/^Open http:/);
    this.ratingUrl = /http:\S+/.exec(said)[0];
  }
}
