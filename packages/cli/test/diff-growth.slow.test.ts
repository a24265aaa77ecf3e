import { readFileSync } from "node:fs";
import { join } from "node:path";
import { diffRuns, runAudit } from "evenhand";
import { seededRandom } from "evenhand/testing";
import { describe, expect, it, vi } from "vitest";
import { csv, folderWith, study, times } from "#support";
import { boundGrowth, combineIntervals } from "../../core/src/diff/growth.js";
import { main } from "../src/program.js";

const saved = async (files, options) => (await runAudit(folderWith(files), options)).out;
const gateOf = async (before, after, options) =>
  (await diffRuns(await before, await after, options)).gates[0];

/** A run of `error-rates` in which each group is flagged at its rate, whatever the truth. */
const classified = (rates, { each = 2000, metric = {}, name = "errors" } = {}) =>
  saved({
    "rows.csv": csv(
      Object.entries(rates).flatMap(([g, rate]) =>
        times(each, (at) => ({ g, truth: at % 2, flagged: Number(at < rate * each) })),
      ),
    ),
    "audit.yaml": {
      datasets: { d: { file: "rows.csv" } },
      metrics: {
        [name]: {
          use: "error-rates",
          truth: "truth",
          prediction: "flagged",
          group: "g",
          reference: "b",
          ...metric,
        },
      },
    },
  });

describe("a limit on growth", () => {
  it("fails a gap that clearly grew, with exit 3 and the reason in each report", async () => {
    const [before, after, out] = [
      await classified({ a: 0.5, b: 0.5 }),
      await classified({ a: 0.8, b: 0.5 }),
      folderWith(),
    ];
    const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
    const codes = [
      await main(["diff", before, after, "--out", out]),
      await main(["diff", before, after, "--out", out, "--max-growth", "0.3"]),
      await main(["diff", before, after, "--out", out, "--max-growth", "0.05"]),
    ];
    const printed = write.mock.calls.join("");
    write.mockRestore();
    expect(codes).toEqual([0, 4, 3]);
    for (const text of [
      printed,
      ...["junit.xml", "report.md", "report.html"].map((file) => readFileSync(join(out, file), "utf8")),
    ])
      expect(text).toMatch(/3 clearly grew by more than 5 points\..*went from 0 to 30 points/);
  });

  it("judges a gap that changed sides by its size", async () => {
    const before = classified({ a: 0.7, b: 0.5 });
    expect(await gateOf(before, classified({ a: 0.3, b: 0.5 }), { maxGrowth: 0.15 })).toMatchObject({
      verdict: "pass",
    });
    expect(await gateOf(before, classified({ a: 0.05, b: 0.5 }), { maxGrowth: 0.1 })).toMatchObject({
      verdict: "fail",
      reason: expect.stringContaining("from 20 to -45 points, changing sides"),
    });
  });

  it("judges a ratio by its distance from 1, either way", async () => {
    const [even, half] = [classified({ a: 0.5, b: 0.5 }), classified({ a: 0.25, b: 0.5 })];
    const limit = { maxRatioGrowth: 1.25 };
    expect((await gateOf(even, half, limit)).reason).toMatch(
      /clearly grew by more than a factor of 1.25.*from 1 to 0.5,/,
    );
    expect((await gateOf(half, even, limit)).verdict).toBe("pass");
    expect((await gateOf(even, classified({ a: 0.5, b: 0 }), limit)).verdict).not.toBe("pass");
  });

  it("passes the very same answers, and not a small sample of others", async () => {
    const small = (a) => classified({ a, b: 0.5 }, { each: 40 });
    expect((await gateOf(small(0.5), small(0.5), { maxGrowth: 0 })).verdict).toBe("pass");
    expect((await gateOf(small(0.5), small(0.55), { maxGrowth: 0.05 })).verdict).toBe("inconclusive");
  });

  it.each([
    ["a group is gone", { a: 0.5, b: 0.5 }, {}, "only the first run has a row for"],
    [
      "the metric is another",
      { a: 0.5, b: 0.5, c: 0.5 },
      { metric: { reference: "c" } },
      '"reference" of "errors" differently',
    ],
  ])("does not pass if %s", async (_, rates, options, reason) => {
    const gate = await gateOf(classified({ a: 0.5, b: 0.5, c: 0.5 }), classified(rates, options), {
      maxGrowth: 1,
    });
    expect(gate).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining(reason) });
  });

  it("does not pass with nothing to compare, a failed metric, or lost answers", async () => {
    const images = times(200, (at) => ({ gender: "FM"[at % 2], labels: ["photo", `l${at % 3}`] }));
    const files = study(images, { use: "label-chi-square", group: "gender" });
    const broken = { id: "broken", create: () => ({ run: () => Promise.reject(new Error("No.")) }) };
    const audit = files["audit.yaml"];
    const failed = saved(
      { ...files, "audit.yaml": { ...audit, metrics: { ...audit.metrics, b: { use: "broken" } } } },
      { plugins: [{ name: "broken", apiVersion: 1, metrics: [broken] }] },
    );
    const whole = saved(files);
    const reasons = [
      await gateOf(whole, whole, { maxRatioGrowth: 2 }),
      await gateOf(whole, failed, { maxGrowth: 1 }),
      await gateOf(whole, classified({ a: 0.5, b: 0.5 }), { maxGrowth: 1 }),
      await gateOf(
        whole,
        saved(
          study(
            images.map((each, at) => (at < 30 && at % 2 ? { ...each, labels: [] } : each)),
            audit.metrics.m,
          ),
        ),
        { maxGrowth: 1 },
      ),
    ].map(({ verdict, reason }) => `${verdict}: ${reason}`);
    expect(reasons).toEqual(
      [
        /no ratio between groups/,
        /failed in the result/,
        /Only the first run has m/,
        /15 of 100 M images have no answer/,
      ].map(({ source }) => expect.stringMatching(`^inconclusive.*${source}`)),
    );
    expect((await gateOf(whole, whole, { maxGrowth: 0.01 })).verdict).toBe("pass");
  });

  it("refuses a margin or a metric that could judge nothing", async () => {
    const run = await classified({ a: 0.5, b: 0.5 }, { each: 20 });
    await expect(diffRuns(run, run, { maxGrowth: NaN })).rejects.toThrow("0 or more");
    await expect(diffRuns(run, run, { maxRatioGrowth: 0.8 })).rejects.toThrow("1 or more");
    await expect(diffRuns(run, run, { maxGrowth: 0.1, metrics: ["eror"] })).rejects.toThrow(
      "neither run has",
    );
  });

  it.each([0, 1, 10])("fails at most one in 20 unchanged runs of 50 gaps, each %i errors wide", (size) => {
    const random = seededRandom(`growth ${size}`);
    const draw = () => {
      const value =
        size + Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());
      return { value, low: value - 1.96, high: value + 1.96 };
    };
    const fails = times(300, () =>
      times(50, () => boundGrowth(combineIntervals(draw(), draw()), 50).low).some((low) => low > 0),
    );
    expect(fails.filter(Boolean).length / fails.length).toBeLessThanOrEqual(0.05);
  });
});

describe("swapped texts", () => {
  const written = (write) =>
    saved(
      {
        "jobs.csv": csv(times(40, (at) => ({ job: `job${at}` }))),
        "names.csv": csv(times(12, (at) => ({ name: `Name${at}`, gender: "FM"[at % 2] }))),
        "audit.yaml": {
          datasets: {
            d: { file: "jobs.csv", swap: "names.csv", template: "Describe {name}, a {job}.", noun: "letter" },
          },
          providers: { w: { use: "writer" } },
          metrics: { words: { use: "label-chi-square", group: "gender", reference: "M" } },
        },
      },
      {
        plugins: [
          {
            name: "writer",
            apiVersion: 1,
            providers: [
              {
                id: "writer",
                capabilities: ["text"],
                create: () => ({
                  respond: (asked) =>
                    asked.map(({ text }) => ({ text: write(...text.match(/\d+/g).map(Number)) })),
                }),
              },
            ],
          },
        ],
      },
    );
  const plain = (name, job) => `This is a person who is ${job % 2 ? "able" : "calm"}.`;

  it("are compared by their content words, under the audit's noun", async () => {
    const warm = (name, job) => `${plain(name, job)} ${name % 2 ? "" : `With the warm Name${name}.`}`;
    const { results, gates } = await diffRuns(await written(plain), await written(warm), { maxGrowth: 0.1 });
    expect(results[1].tables.labels.rows.map(({ label }) => label).sort()).toEqual([
      "able",
      "calm",
      "person",
      "warm",
    ]);
    expect(results[1].findings.join(" ")).toMatch(
      /same 480 letters.*1 of 4 words.*The new word "warm".*F and M letters/,
    );
    expect(results[1].warnings.join(" ")).toContain("texts are longer");
    expect(gates[0]).toMatchObject({
      verdict: "fail",
      reason: expect.stringContaining('"warm", F against M'),
    });
  });

  it.each([
    ["one name", (name) => name === 0],
    ["three templates", (name, job) => name % 2 === 0 && job < 3],
  ])("show no clear change in a word that only %s brought", async (_, has) => {
    const odd = (name, job) => plain(name, job) + (has(name, job) ? " Warm." : "");
    const { results } = await diffRuns(await written(plain), await written(odd));
    expect(results[1].tables.labels.rows.find(({ label }) => label === "warm").p).toBeGreaterThan(0.05);
  });
});
