import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { diffRuns, runAudit } from "evenhand";
import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { cli, describeShared, expectClose, folderWith, readJson, ROOT, shared, study, times } from "#support";

const METRIC = { use: "label-chi-square", group: "gender", reference: "M" };
const saved = async (files) => (await runAudit(folderWith(files))).out;
const diffOf = async (before, after) => (await diffRuns(await saved(before), await saved(after))).results;

describeShared("Google in 2018 and 2021", () => {
  it("says what became of smile, and that the later lists are capped", async () => {
    const data = (path) => shared("data/vision", path);
    const audit = (name, file) => ({
      "audit.yaml": {
        datasets: { congress: { file: data("schwemmer-2020/manifest.csv") } },
        providers: { [name]: { use: "recorded", file: data(file) } },
        metrics: { labels: { ...METRIC, reference: "Male" } },
      },
    });
    const runs = [
      await saved(audit("google2018", "schwemmer-2020/labels_google.csv")),
      await saved(audit("google2021", "gcv-2021-rerun/labels_google.csv")),
    ];
    const cwd = folderWith();
    const { code, stdout, stderr } = await cli(["diff", ...runs, "--out", "out"], { cwd });
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /The model differs[^]*No difference is recorded in the data[^]*"smile" went from 90% and 21% to 95% and 92%[^]*labels went[^]*labels came/,
    );
    expect(stderr).toContain("Every list of labels in the second run is capped at 10");
    const html = readFileSync(join(cwd, "out/report.html"), "utf8");
    expect(html).toContain("went from 90% and 21%");
    expect(html).toMatch(/<figure[^]*<svg/);
    expect(await cli(["diff", ...runs, "--out", runs[0]])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("holds a run"),
    });
  });
});

it("gives clubSandwich's paired change, widened only by its pseudo-counts", async () => {
  const { data, expected } = readJson(join(ROOT, "packages/core/test/clusters.reference.json"));
  const files = (hits) =>
    study(
      hits.map((hit, at) => ({
        person: data.person[at],
        gender: "MFX"[data.group[at]],
        labels: hit ? ["photo", "hat"] : ["photo"],
      })),
      METRIC,
      { dataset: { cluster: "person" } },
    );
  const row = (await diffOf(files(data.other), files(data.hit)))[1].tables.labels.rows.find(
    ({ label, group }) => label === "hat" && group === "F",
  );
  const { estimate, se, high } = expected.paired;
  expectClose(row.change, estimate);
  expectClose(row.high - row.change, ((high - estimate) / se) * Math.sqrt(se ** 2 + 4 / 12 ** 2));
});

it.each([true, false])("finds a planted change and few others, paired: %s", async (isPaired) => {
  const random = seededRandom(`drift ${isPaired}`);
  const rates = times(400, (at) => [0.02, 0.05, 0.2, 0.5][at % 4]);
  // Every label grows rarer for both groups alike, which changes no gap.
  const images = (scale, prefix) =>
    times(540, (at) => ({
      name: prefix + at,
      gender: at < 110 ? "F" : "M",
      labels: [
        "photo",
        ...rates.flatMap((rate, label) =>
          random.next() < (label === 3 && scale < 1 && at < 110 ? 0.8 : rate * scale) ? `l${label}` : [],
        ),
      ],
    }));
  const files = (scale, prefix) => {
    const made = study(images(scale, prefix), METRIC, { dataset: { id: "name" } });
    return { ...made, "labels.csv": made["labels.csv"].replace(/^"i(?=\d)/gm, `"${prefix}`) };
  };
  const [, { tables, warnings }] = await diffOf(files(1, "a"), files(0.5, isPaired ? "a" : "b"));
  const [planted, ...rest] = tables.labels.rows;
  expect([planted.label, planted.low < 0.55 && 0.55 < planted.high]).toEqual(["l3", true]);
  expect(rest.filter(({ p }) => p <= 0.01).length / rest.length).toBeLessThan(0.02);
  expect(rest.filter(({ low, high }) => low <= 0 && high >= 0).length / rest.length).toBeGreaterThan(0.93);
  expect(warnings.some((warning) => warning.includes("different images"))).toBe(!isPaired);
});

it("tells a change of data, codebook and options apart, and finds none between like runs", async () => {
  const images = times(60, (at) => ({
    gender: "FM"[at % 2],
    labels: ["photo", ...(at % 2 === 0 || at % 5 === 0 ? ["hair"] : [])],
  }));
  const files = (rows, category, more) =>
    study(
      rows,
      { ...METRIC, use: "category-counts", ...more },
      { codebook: { hair: category, photo: "other" } },
    );
  const base = files(images, "looks");
  const kinds = async (after) => [
    ...new Set((await diffOf(base, after))[0].tables.changes.rows.map(({ kind }) => kind)),
  ];
  expect((await diffOf(base, base)).map(({ findings }) => findings[0])).toEqual([
    expect.stringMatching(/^No difference/),
    expect.stringMatching(/^All 60 images have the same/),
    expect.stringMatching(/ 0 moved/),
  ]);
  expect(await kinds(files(images, "other"))).toEqual(["codebook"]);
  expect(await kinds(files(images, "looks", { predict: "means" }))).toEqual(["options"]);
  expect(await kinds(files(images.with(0, { ...images[0], gender: "M" }), "looks"))).toEqual(["data"]);

  const bare = await saved(base);
  rmSync(join(bare, "images.json.gz"));
  expect((await diffRuns(bare, await saved(base))).results[0].warnings).toEqual([
    expect.stringContaining("no images.json.gz"),
  ]);
});

it("compares a run that an earlier release saved", async () => {
  const earlier = join(ROOT, "test/formats/run-1");
  const [setup, labels] = (await diffRuns(earlier, earlier)).results;
  expect([setup.tables.changes.rows, labels.findings[0]]).toEqual([
    [],
    expect.stringContaining("the same labels"),
  ]);
});

describe("what it says", () => {
  /** 100 women and 100 men. Each label is on the first so many of each. */
  const people = (counts) =>
    times(200, (at) => ({
      gender: at < 100 ? "F" : "M",
      labels: ["photo", ...Object.keys(counts).filter((label) => at % 100 < counts[label][at < 100 ? 0 : 1])],
    }));
  const labelled = (counts, top) => study(people(counts), METRIC, top);

  it("ranks new and dropped labels with the rest, and says which way each gap went", async () => {
    const [, { findings, tables }] = await diffOf(
      labelled({ tie: [0, 40], smile: [60, 20], hat: [45, 20], suit: [10, 30], Woman: [90, 0] }),
      labelled({ beauty: [60, 0], smile: [60, 47], hat: [20, 45], suit: [10, 50], Woman: [10, 0] }),
    );
    expect(findings.slice(0, 7)).toEqual([
      expect.stringMatching(/6 of 7 labels. It grew for 2, shrank for 3 and reversed for 1.$/),
      expect.stringMatching(
        /^The new label "beauty" went from 0% and 0% to 60% and 0%.*grew from 0 to 60 points towards F /,
      ),
      expect.stringMatching(/^"hat".*reversed from 25 points towards F to 25 towards M /),
      expect.stringMatching(/^The dropped label "tie".*shrank from 40 to 0 points towards M/),
      expect.stringMatching(
        /^"smile".*shrank from 40 to 13 points towards F \(95% interval for the change: 17 to 37\)/,
      ),
      expect.stringMatching(/^"suit".*grew from 20 to 40 points towards M/),
      expect.stringContaining('"Woman", which names a group'),
    ]);
    expect(tables.labels.rows.find(({ label }) => label === "suit").direction).toBe("grew");
  });

  it("names both runs by what tells their folders apart, and uses the audit's noun", async () => {
    const folder = folderWith();
    for (const [name, smiles] of [
      ["may", 20],
      ["june", 60],
    ])
      cpSync(
        await saved(labelled({ smile: [smiles, 20] }, { dataset: { noun: "portrait" } })),
        join(folder, name, "results"),
        { recursive: true },
      );
    const changes = await diffRuns(join(folder, "may/results"), join(folder, "june/results/results.json"));
    expect(changes.title).toMatch(/from may\/results to june\/results$/);
    expect(changes.results[1].findings[0]).toMatch(
      /^From "may\/results" to "june\/results", on the same 200 portraits/,
    );
    expect(JSON.stringify(changes)).not.toContain(folder);
  });

  it.each([0, 1])("says first that run %i failed", async (side) => {
    const good = labelled({ smile: [60, 20] });
    const rows = good["labels.csv"].split("\n").slice(0, 40).join("\n");
    const bad = { ...labelled({}, { provider: { absent: "failed" } }), "labels.csv": rows };
    const [setup, labels] = await diffOf(...(side ? [good, bad] : [bad, good]));
    const which = side ? "second" : "first";
    expect(setup.findings[0]).toMatch(
      new RegExp(`^The ${which} run, ".+", failed in the provider "p".*The cause: `),
    );
    expect(labels.findings[0]).toMatch(`The provider failed in the ${which} run`);
  });

  describe("of categories", () => {
    const codebook = { photo: "other", smile: "looks", hair: "looks", suit: "work" };
    const coded = (smiles, book = codebook, coder) => {
      const counts = { smile: [smiles, 20], hair: [20, 20], suit: [30, 30] };
      const files = study(people(counts), { ...METRIC, use: "category-counts" }, { codebook: book });
      if (coder) files["audit.yaml"].coders = coder;
      return files;
    };
    const expectNotCompared = ([, labels, estimates], reason) => {
      expect([labels.tables.categories, estimates.tables.estimates.rows]).toEqual([undefined, []]);
      expect([labels.findings.at(-1), estimates.findings.at(-1)]).toEqual(
        times(2, () => expect.stringMatching(reason)),
      );
    };

    it("compares them under one coder, whatever it is called, and names the labels behind a change", async () => {
      const renamed = { book: { use: "codebook", file: "./codebook.csv" } };
      const [, labels, estimates] = await diffOf(coded(20), coded(100, codebook, renamed));
      expect(labels.findings.at(-1)).toMatch(
        /^The category "looks" went from 0.40 and 0.40 to 1.20 and 0.40.*grew.*most from "smile".$/,
      );
      expect(estimates.findings.join()).toMatch(/looks.* went from 1.0 to 3.0, so the gap grew/);
    });

    it("does not compare them across coders, codebooks or options", async () => {
      const rules = (looks) => ({
        c: { use: "rules", categories: { looks: { words: looks }, work: { words: ["suit"] } } },
      });
      expectNotCompared(
        await diffOf(coded(60), coded(60, codebook, rules(["smile"]))),
        /coder is codebook.*is rules/,
      );
      expectNotCompared(
        await diffOf(coded(60), coded(60, { ...codebook, smile: "work" })),
        /another codebook/,
      );
      expectNotCompared(
        await diffOf(coded(60, codebook, rules(["smile"])), coded(60, codebook, rules(["hair"]))),
        /other options/,
      );
    });

    it("does not compare them when equal settings coded a label differently", async () => {
      const earlier = await saved(coded(60));
      const results = readJson(join(earlier, "results.json"));
      results.results[0].tables.coding.rows.find(({ label }) => label === "hair").category = "work";
      writeFileSync(join(earlier, "results.json"), JSON.stringify(results));
      expectNotCompared(
        (await diffRuns(earlier, await saved(coded(60)))).results,
        /put "hair" in different categories/,
      );
    });
  });
});
