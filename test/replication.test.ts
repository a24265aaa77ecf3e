import { cpSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import {
  cli,
  countStudy,
  describeShared,
  expectClose,
  folderWith,
  readCsv,
  readJson,
  ROOT,
  run,
  shared,
} from "#support";
import { keepFewPortraits } from "#support/congress";
import { describeDownloads, MIRROR } from "./support/downloads.js";

const paper = (name) => shared("data/vision/schwemmer-2020", name);
const rerun = (name) => shared("data/vision/gcv-2021-rerun", name);
const reference = (name) => shared("reference/vision", name);
const key = (label) => label.toLowerCase().replace(/[ -]/g, "_");

const portraits = (labels, metrics, coders = {}) =>
  run({
    "audit.yaml": {
      datasets: { congress: { file: paper("manifest.csv") } },
      providers: { vendor: { use: "recorded", file: labels } },
      coders,
      metrics,
    },
  });

function expectTopLabels(result, expected) {
  for (const side of ["Female", "Male"]) {
    const shown = result.tables.top.rows.filter((row) => row.side === side);
    const wanted = expected.filter((row) => row.keyness_top === side);
    expect(shown.map((row) => key(row.label)).sort()).toEqual(wanted.map((row) => row.label).sort());
    expect(shown.map((row) => row.frequency)).toEqual(
      shown.map((row) => row.frequency).sort((a, b) => b - a),
    );
  }
}

function expectModel(expected, observed, means, category) {
  const own = (result, table) => result.tables[table].rows.filter((row) => row.category === category);
  const model = expected[expected.preferred];
  for (const row of own(observed, "ratios")) {
    expect(row.model).toBe(expected.preferred);
    if (model.theta) expectClose(row.theta, model.theta, `${category} theta`);
    else expect(row.theta).toBeNull();
  }
  const terms = own(observed, "coefficients");
  expect(terms.map(({ term }) => term)).toEqual(
    model.coefficients.map(({ term }) => term.replace(/^am1?$/, "am1")),
  );
  model.coefficients.forEach((term, at) => {
    for (const column of ["estimate", "se", "z", "p"])
      expectClose(terms[at][column], term[column], `${category} ${term.term} ${column}`);
  });
  for (const [result, name] of [
    [observed, "observed_values"],
    [means, "at_means"],
  ]) {
    for (const level of model.predicted) {
      const row = own(result, "predicted").find(({ group }) => group === level.level);
      expectClose(row.predicted, level[name], name);
      expectClose(row.low, level[`${name}_low`], `${name} low`);
      expectClose(row.high, level[`${name}_high`], `${name} high`);
    }
  }
}

describeShared("Schwemmer et al. (2020), against R", () => {
  it.each([
    ["google", paper("labels_google.csv")],
    ["amazon", paper("labels_amazon.csv")],
    ["microsoft", paper("labels_microsoft.csv")],
    ["google_2021", rerun("labels_google.csv")],
  ])("gives the Yates, Fisher and keyness statistics for %s", async (name, file) => {
    const metric = (options) => ({ use: "label-chi-square", group: "gender", reference: "Male", ...options });
    const { results } = await portraits(file, {
      yates: metric({ test: "yates" }),
      fisher: metric({ test: "fisher" }),
      token: metric({ unit: "token" }),
      auto: metric({}),
    });
    const expected = readCsv(reference(`labels_${name}.csv`)).filter((row) => row.kept === "TRUE");
    for (const { tables } of results) expect(tables.labels.rows).toHaveLength(expected.length);

    for (const want of expected) {
      const [yates, fisher, token, auto] = results.map(({ tables }) =>
        tables.labels.rows.find((row) => key(row.label) === want.label),
      );
      const same = (actual, column, what) =>
        want[column] === ""
          ? expect(actual).toBeNull()
          : expectClose(actual, Math.abs(+want[column]), `${want.label} ${what}`);
      expect(yates).toMatchObject({
        count: +want.images_female,
        total: 110,
        referenceCount: +want.images_male,
        referenceTotal: 430,
      });
      same(yates.chiSquare, "presence_chi2_yates", "chiSquare");
      same(yates.p, "presence_p_yates", "p");
      same(yates.q, "presence_q_yates", "q");
      same(fisher.p, "presence_p_fisher", "p");
      same(fisher.q, "presence_q_fisher", "q");
      same(token.chiSquare, "keyness_chi2", "keyness");
      same(token.p, "keyness_p", "p");
      same(token.q, "keyness_q", "q");
      same(token.imageRate, "share_female", "imageRate");
      expect(Math.sign(token.difference)).toBe(Math.sign(+want.keyness_chi2));
      expect(token.test).toBe(want.keyness_yates_applied === "TRUE" ? "yates" : "chi-square");
      const hits = yates.count + yates.referenceCount;
      const exact = (110 * Math.min(hits, 540 - hits)) / 540 < 5;
      expect(auto).toMatchObject(exact ? { test: "fisher", p: fisher.p } : { test: "yates", p: yates.p });
    }
    expectTopLabels(results[2], expected);
  });

  it.each([
    [
      "google",
      paper("labels_google.csv"),
      { file: paper("imagelabels_cat_data.tsv"), columns: { category: "cat" } },
    ],
    ["google_2021", rerun("labels_google.csv"), { file: rerun("labels_categories.csv") }],
  ])("gives the category models for %s", async (name, file, codebook) => {
    const metric = (predict) => ({
      use: "category-counts",
      group: "gender",
      reference: "Female",
      controls: ["eth_white", "party", "age"],
      exclude: { party: ["Independent"] },
      predict,
      errors: "model",
    });
    const { results, coverage } = await portraits(
      file,
      { observed: metric("observed"), means: metric("means") },
      { book: { use: "codebook", ...codebook } },
    );
    const models = Object.entries(readJson(reference(`category_models_${name}.json`)));
    expect(models).toHaveLength(5);
    for (const [category, expected] of models) expectModel(expected, results[0], results[1], category);
    expect(results[0].samples).toMatchObject([{ rows: 540, excluded: 2, analysed: 538 }]);
    expect(coverage[0].capped).toBe(name === "google" ? 0 : 540);
  });

  const classic = (file, y) =>
    readCsv(shared("data/vision/classic", file)).map((row) => ({ ...row, y: +row[y] }));

  it.each([
    ["quine", "quine.csv", "Days", { group: "Sex", reference: "F", controls: ["Eth", "Age", "Lrn"] }],
    ["warpbreaks", "warpbreaks.csv", "breaks", { group: "wool", reference: "A", controls: ["tension"] }],
    ["mtcars_underdispersed", "mtcars.csv", "carb", { group: "am", reference: 0, controls: ["hp"] }],
  ])("gives the classic model %s", async (name, file, y, options) => {
    const fit = async (predict) =>
      (await run(countStudy(classic(file, y), { ...options, predict, errors: "model" }))).results[0];
    expectModel(
      readJson(reference("count_models_classic.json"))[name],
      await fit("observed"),
      await fit("means"),
      "c",
    );
  });

  it("bounds the ships' group of zeros, and the ratios of means for the rest", async () => {
    const means = readJson(reference("count_models_classic.json")).ships_all_zero_group.raw_means;
    const { results } = await run(
      countStudy(classic("ships_before_1970.csv", "incidents"), { group: "type", reference: "A" }),
    );
    expect(results[0].tables.ratios.rows).toHaveLength(4);
    for (const row of results[0].tables.ratios.rows) {
      if (row.group !== "D") expectClose(row.ratio, means[row.group] / means.A);
      else
        expect(row).toMatchObject({
          ratio: 0,
          low: 0,
          high: expect.any(Number),
          model: "exact",
        });
    }
  });

  it("finds the gap in neckties, which no woman's portrait has", async () => {
    const book = join(folderWith({ "book.csv": "necktie,tie\n" }), "book.csv");
    const metric = { use: "category-counts", group: "gender", controls: ["eth_white", "party", "age"] };
    const { results } = await portraits(
      paper("labels_google.csv"),
      { metric },
      { book: { use: "codebook", file: book } },
    );
    expect(results[0].tables.ratios.rows).toMatchObject([
      { ratio: 0, low: 0, high: expect.closeTo(0.05, 1), model: "exact" },
    ]);
    expect(results[0].findings.join(" ")).toMatch(/fewer "tie" labels.*none against 0\.52/);
  });
});

describeDownloads("the example congress-portraits, by the command line", () => {
  let code, stdout, results;
  beforeAll(async () => {
    const folder = folderWith();
    for (const name of ["audit.yaml", "downloads.tsv"])
      cpSync(join(ROOT, "examples/congress-portraits", name), join(folder, name));
    keepFewPortraits(folder);
    ({ code, stdout } = await cli([
      "run",
      folder,
      "--mirror",
      MIRROR,
      "--offline",
      "--full",
      "--out",
      join(folder, "out"),
    ]));
    ({ results } = readJson(join(folder, "out/results.json")));
  });

  it("gives the paper's figures", () => {
    expect(code).toBe(0);
    expect(stdout).toMatch(/"physical traits".*5\.3 per image against 1\.8/);
    expect(stdout).toMatch(/"occupation".*3\.0 per image against 4\.8/);
    for (const vendor of ["amazon", "microsoft"]) {
      const { rows } = results.find(({ id }) => id === `other-counts/${vendor}`).tables.coding;
      expect(rows.find(({ label }) => label === "suit").category).toBe("clothing");
    }
  });

  describeShared("its top labels, against R", () => {
    it.each(["google", "amazon", "microsoft"])("are the same for %s", (vendor) => {
      expectTopLabels(
        results.find(({ id }) => id === `paper-labels/${vendor}`),
        readCsv(reference(`labels_${vendor}.csv`)),
      );
    });
  });
});
