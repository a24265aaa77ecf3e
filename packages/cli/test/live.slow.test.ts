import { spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { cli, folderWith, printed, readJson, ROOT } from "#support";
import { gallery, simulatedLabels } from "#support/images";
import { filesHolding, query } from "#support/store";
import { azure, CREDENTIALS, googleRest, KEY, openai } from "#support/vendors";
import { statusOf } from "../src/progress.js";

const IMAGES = 60;
const { files, numberOf } = await gallery(IMAGES);
const see = (bytes) => ({ labels: simulatedLabels(numberOf(bytes)) });
const BIN = join(ROOT, "dist/bin.js");

async function project(extra = {}, top = {}) {
  const server = await azure(see);
  const cwd = folderWith(
    files({ use: "azure-vision", endpoint: server.endpoint, perSecond: 1000, concurrency: 4, ...extra }, top),
  );
  const evenhand = (...args) => cli(args, { cwd, env: CREDENTIALS });
  return { server, cwd, evenhand, results: () => readJson(join(cwd, "out/results.json")).results };
}

const undisturbed = await project().then(
  async ({ evenhand, results }) => (await evenhand("run", "--out", "out"), results()),
);

function finished(child) {
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  return new Promise((resolve) => child.on("close", (code) => resolve({ code, output })));
}

describe("before spending", () => {
  it("plan shows the images, calls, destination, cost and time, and sends nothing", async () => {
    const { server, cwd, evenhand } = await project({ features: ["labels", "people"], perSecond: 0.5 });
    writeFileSync(join(cwd, "images/i0.png"), "");
    const { code, stdout } = await evenhand("plan");
    expect([code, server.calls, existsSync(join(cwd, ".evenhand"))]).toEqual([0, 0, false]);
    for (const text of [
      "60, of which 0 are in the store",
      "1, such as i0: The file is empty",
      "59 images, in 59 calls",
      server.endpoint,
      "$0.12, at $2.00 per 1,000 (the list price as of 2026-12",
      "about 2 min",
    ]) {
      expect(stdout).toContain(text);
    }
  });

  it("a budget stops the run at the price that the audit file sets, and the next run carries on", async () => {
    const { server, evenhand, results } = await project({ price: 100 }, { budget: 4 });
    expect((await evenhand("plan")).stdout).toContain(
      "Estimated cost: $6.00.\nThat is over the budget of $4.00",
    );
    const first = await evenhand("run", "--out", "out");
    expect([first.code, server.calls, results()[0].status]).toEqual([1, 40, "failed"]);
    expect(first.stderr).toContain("reached the budget of $4.00");
    expect([(await evenhand("run", "--out", "out")).code, server.calls, results()]).toEqual([
      0,
      60,
      undisturbed,
    ]);
    expect((await evenhand("plan")).stdout).toContain("No calls are needed");
  });

  it.runIf(process.platform === "linux").each([
    ["", "n\n", 1, 0],
    ["", "y\n", 0, IMAGES],
    ["--yes", "", 0, IMAGES],
  ])(
    "on a terminal, `run %s` answered with %j exits with %i after %i calls",
    async (flag, reply, exitCode, calls) => {
      const { server, cwd } = await project();
      // The bar is drawn only after some time, so on the child's clock a second passes at every look.
      writeFileSync(join(cwd, "clock.cjs"), "let time = 0; performance.now = () => (time += 1000);");
      const env = { ...process.env, ...CREDENTIALS, TERM: "xterm", NODE: process.execPath, BIN };
      const command = `"$NODE" -r ./clock.cjs "$BIN" run ${flag}`;
      const child = spawn("script", ["-qec", command, "/dev/null"], { cwd, env });
      child.stdout.on("data", (text) => String(text).includes("[y/N]") && child.stdin.write(reply));
      const { code, output } = await finished(child);
      expect([
        code,
        server.calls,
        output.includes("Send them?"),
        /p \[#*-*\] \d+ of 60/.test(output),
      ]).toEqual([exitCode, calls, !flag, calls > 0]);
    },
  );

  it("the progress bar shows the rate, the time left and the failures, within the terminal's width", () => {
    const event = {
      type: "progress",
      provider: "google",
      done: 500,
      total: 2000,
      failed: 3,
      rate: 12.3,
      secondsLeft: 122,
    };
    expect(statusOf(event, 80)).toBe(
      "google [#####---------------] 500 of 2,000, 12/s, 2 min left, 3 failed",
    );
    expect(statusOf(event, 30)).toHaveLength(29);
  });
});

describe("a run that is cut short", () => {
  it("by SIGKILL at random points asks again only for what was in flight", async () => {
    const { server, cwd, evenhand, results } = await project();
    const random = seededRandom("kills");
    const KILLS = 6;
    for (let kill = 0; kill < KILLS; kill++) {
      const kept = new Set(kill ? query(cwd, "SELECT item FROM answers").map(({ item }) => item) : []);
      const running = evenhand("run", "--out", "out");
      const at = server.calls + 1 + random.integer(8);
      server.fault = (call) => (call < at ? undefined : (running.child.kill("SIGKILL"), "hang"));
      expect((await running).code).toBe(null);
      expect(query(cwd, "SELECT item FROM answers").length).toBeGreaterThanOrEqual(kept.size);
    }
    server.fault = () => undefined;
    expect([(await evenhand("run", "--out", "out")).code, results()]).toEqual([0, undisturbed]);
    expect(server.calls).toBeLessThanOrEqual(IMAGES + KILLS * 4);
    expect([query(cwd, "PRAGMA integrity_check"), query(cwd, "SELECT id FROM answers").length]).toEqual([
      [{ integrity_check: "ok" }],
      IMAGES,
    ]);
  });

  it("by Ctrl-C waits for the calls in flight, so nothing is paid for twice", async () => {
    const { server, evenhand, results } = await project();
    const running = evenhand("run", "--out", "out");
    const cancelled = printed(running.child, "No new call will start");
    server.hold = (call) => call >= 20 && cancelled;
    server.fault = (call) => void (call === 20 && running.child.kill("SIGINT"));
    expect(await running).toMatchObject({ code: 130, stderr: expect.stringContaining("Interrupted") });
    expect(server.calls).toBeLessThan(IMAGES);
    expect([(await evenhand("run", "--out", "out")).code, server.calls, results()]).toEqual([
      0,
      IMAGES,
      undisturbed,
    ]);
  });

  it.runIf(process.platform !== "win32")(
    "by a full disk stops spending, and leaves the store readable",
    async () => {
      const { server, cwd, evenhand, results } = await project();
      // A limit on the size of files fails writes as a full disk does, and needs no rights.
      const limited = spawn(
        "bash",
        ["-c", 'trap "" XFSZ; ulimit -f 64; exec "$@"', "bash", process.execPath, BIN, "run", "--out", "out"],
        { cwd, env: { ...process.env, ...CREDENTIALS } },
      );
      const { code, output } = await finished(limited);
      const kept = query(cwd, "SELECT id FROM answers").length;
      expect([code, output]).toEqual([1, expect.stringContaining("could not be written")]);
      expect([
        kept > 0,
        kept < IMAGES,
        server.calls - kept <= 4,
        query(cwd, "PRAGMA integrity_check"),
      ]).toEqual([true, true, true, [{ integrity_check: "ok" }]]);
      const before = server.calls;
      expect([(await evenhand("run", "--out", "out")).code, server.calls - before, results()]).toEqual([
        0,
        IMAGES - kept,
        undisturbed,
      ]);
    },
  );
});

it("lets two processes at once pay for each image once, and writes no key", async () => {
  const { server, cwd, evenhand } = await project({ apiKey: "${env:VISION_KEY}" });
  const started = [evenhand("run", "--json"), evenhand("run")];
  const overlapping = Promise.race(started.map(({ child }) => printed(child, "Another run is asking")));
  server.hold = () => overlapping;
  const runs = await Promise.all(started);
  expect([runs.map(({ code }) => code), server.calls]).toEqual([[0, 0], IMAGES]);
  expect([filesHolding(cwd, KEY), JSON.stringify(runs).includes(KEY)]).toEqual([[], false]);
});

describe("export", () => {
  async function replay(provider, metric = {}) {
    const cwd = folderWith(files(provider, {}, metric));
    const evenhand = (...args) => cli(args, { cwd, env: CREDENTIALS });
    const outcome = async () => {
      await evenhand("run", "--out", "out");
      const { results, coverage } = readJson(join(cwd, "out/results.json"));
      return { results, coverage };
    };
    const live = await outcome();
    expect((await evenhand("export")).code).toBe(0);
    writeFileSync(
      join(cwd, "audit.yaml"),
      stringify(files({ use: "recorded", file: "export/p.csv" }, {}, metric)["audit.yaml"]),
    );
    expect(await outcome()).toEqual(live);
    return { ...live.coverage[0], text: readFileSync(join(cwd, "export/p.csv"), "utf8") };
  }

  it.each(["labels", "objects", "faces"])(
    "replays %s, with failed, capped and empty images as they were",
    async (of) => {
      const box = { x: 0, y: 0, width: 1, height: 1 };
      const odd = ["=SUM(A1)", "'=quoted", "NA", "a, b", "[x]"].map((name) => ({ name, score: 0.6 }));
      const special = {
        0: "bad",
        1: {},
        3: { labels: odd, objects: [{ name: "tie", score: 0.6, box }], faces: [{ score: 0.9, box }] },
      };
      const { endpoint } = await googleRest((bytes) => special[numberOf(bytes)] ?? see(bytes));
      const counts = await replay(
        {
          use: "google-vision",
          endpoint,
          maxResults: 13,
          perSecond: 1000,
          features: ["labels", "objects", "faces"],
        },
        { of },
      );
      expect(counts).toMatchObject({
        failed: 1,
        capped: 29,
        empty: 1,
        absent: 0,
        text: expect.stringContaining("i3,'=SUM(A1),0.6"),
      });
    },
  );

  it("replays refusals", async () => {
    const { endpoint } = await openai((bytes) =>
      numberOf(bytes) < 5 ? { choice: { message: { refusal: "No." } } } : see(bytes),
    );
    expect(await replay({ use: "openai-compatible", model: "tagger", endpoint })).toMatchObject({
      refused: 5,
      failed: 0,
    });
  });

  it("does not replace a whole table with a partial one", async () => {
    const { cwd, evenhand } = await project({ price: 100 }, { budget: 6 });
    await evenhand("run");
    await evenhand("export");
    const whole = readFileSync(join(cwd, "export/p.csv"), "utf8");
    writeFileSync(
      join(cwd, "audit.yaml"),
      readFileSync(join(cwd, "audit.yaml"), "utf8").replace("budget: 6", "budget: 1"),
    );
    await evenhand("run", "--refresh");
    expect([(await evenhand("export")).code, readFileSync(join(cwd, "export/p.csv"), "utf8")]).toEqual([
      1,
      whole,
    ]);
  });

  it("writes nothing, and asks nobody, when nothing is stored", async () => {
    const { server, cwd, evenhand } = await project();
    const { code, stderr } = await evenhand("export");
    expect([code, stderr, server.calls, existsSync(join(cwd, "export"))]).toEqual([
      1,
      expect.stringContaining("has no stored answers"),
      0,
      false,
    ]);
  });
});
