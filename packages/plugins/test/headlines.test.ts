import { expect, it } from "vitest";
import { csv, errorsOf, run, study, times } from "#support";

const names = { Female: "women", Male: "men", physical_body: "physical traits" };
const codebook = { hair: "physical_body", suit: "work_wear" };
const groups = { group: "gender", reference: "Male" };
/** Simulated: "hair" is on 80% of women's images and 20% of men's, and "suit" on half of each. */
const images = times(200, (at) => {
  const [isWoman, place] = [at % 2 === 1, at >> 1];
  const labels = ["sky", place % 10 < (isWoman ? 8 : 2) && "hair", place % 2 && "suit"];
  return { gender: isWoman ? "Female" : "Male", labels: labels.filter(Boolean) };
});

it("words headlines and findings by the audit's names, and keeps the raw ones in tables and gates", async () => {
  const gates = {
    g: { metric: "m", table: "ratios", where: { category: "physical_body" }, within: [0.8, 1.25] },
  };
  const metric = { use: "category-counts", ...groups, host: { appendix: true } };
  const saved = await run(study(images, metric, { codebook, names, gates }));
  const [{ headlines, tables, findings, appendix }] = saved.results;
  expect(headlines.map(({ title, clear }) => [title, clear])).toEqual([
    ["Physical traits: women against men", true],
    ["Work wear: women against men", false],
  ]);
  expect(headlines[0].summary).toBe(
    'p gives images of women 4.00 times as many "physical traits" labels as images of men.',
  );
  expect(headlines[1].summary).toContain("could be chance");
  expect(tables.ratios.rows[headlines[0].row]).toMatchObject({ category: "physical_body", group: "Female" });
  expect(findings.join(" ")).not.toMatch(/Female|physical_body|women images/);
  expect([saved.names, appendix, saved.gates[0].verdict]).toEqual([names, true, "fail"]);
});

it.each([
  [undefined, "80% of Female and 20% of Male images"],
  [{ Female: "women" }, "80% of images of women and 20% of Male images"],
  [{ Female: "Indigenous", Male: "Swiss" }, "80% of Indigenous and 20% of Swiss images"],
])("keeps a sentence grammatical with the names %j", async (own, phrase) => {
  const { results } = await run(study(images, { use: "label-chi-square", ...groups }, { names: own }));
  expect(results[0].headlines.map(({ summary }) => summary)).toEqual([`p puts "hair" on ${phrase}.`]);
});

const texts = images.map(({ gender }, at) => {
  const isWoman = (gender === "Female") !== (at >> 1) % 10 < (gender === "Female" ? 3 : 1);
  return { id: `i${at}`, gender, text: `A ${isWoman ? "woman" : "man"} reads long books near tall trees` };
});
const runOnTexts = async (metric, coders) =>
  (
    await run({
      "rows.csv": csv(texts),
      "audit.yaml": {
        names,
        datasets: { d: { file: "rows.csv", noun: "caption" } },
        providers: { p: { use: "recorded", file: "rows.csv", columns: { text: "text" } } },
        coders,
        metrics: { m: { ...metric, ...groups } },
      },
    })
  ).results[0];

it("leads with misgendering, in the direction of its title", async () => {
  const { headlines, tables } = await runOnTexts({
    use: "identification",
    expect: { Female: "woman", Male: "man" },
  });
  expect(headlines[0]).toMatchObject({
    title: "Called the other gender: men against women",
    summary: "p uses a word for the other gender in 30% of captions for women and 10% of captions for men.",
  });
  expect(tables.gaps.rows[headlines[0].row].difference).toBeCloseTo(0.1 - 0.3, 10);
});

it("closes with the share of words that a short list covers, and does not warn of it", async () => {
  const coders = { c: { use: "rules", categories: { reading: { words: ["books"] } } } };
  const { findings, warnings, charts } = await runOnTexts({ use: "category-counts" }, coders);
  expect(findings[charts.flatMap((chart) => chart.findings ?? [])[0]]).toContain('"reading"');
  expect(findings.findIndex((each) => /^The categories hold 1\d.*% of p's content words/.test(each))).toBe(1);
  expect(warnings.join(" ")).not.toContain("uncoded");
});

it("masks a secret in headlines and names", async () => {
  const files = study(images, { use: "label-chi-square", ...groups }, { names: { Female: "${env:WHO}" } });
  const saved = await run(files, { env: { WHO: "a-long-secret-value" } });
  expect(saved.results[0].headlines).toHaveLength(1);
  expect(JSON.stringify([saved.names, saved.results])).not.toContain("a-long-secret-value");
});

it("calls a gap larger only if it is further from none, and not merely different", async () => {
  const shares = { strong: [8, 2], mirror: [2, 8], fair: [5, 5] };
  const rows = images.map(({ gender }, at) => ({
    id: `i${at}`,
    gender,
    ...Object.fromEntries(
      Object.entries(shares).map(([name, [women, men]]) => [
        name,
        (at >> 1) % 10 < (gender === "Female" ? women : men) ? "sky;hair" : "sky",
      ]),
    ),
  }));
  const saved = (label) => ({ use: "recorded", file: "rows.csv", separator: ";", columns: { label } });
  const { results } = await run({
    "rows.csv": csv(rows),
    "codebook.csv": "label,category\nhair,physical_body\n",
    "audit.yaml": {
      names,
      datasets: { d: { file: "rows.csv" } },
      providers: Object.fromEntries(Object.keys(shares).map((name) => [name, saved(name)])),
      coders: { c: { use: "codebook", file: "codebook.csv" } },
      metrics: { m: { use: "provider-comparison", ...groups } },
    },
  });
  const title = "Physical traits: women against men";
  expect(results[0].contrasts).toEqual([
    { title, providers: ["strong", "mirror"], larger: null },
    { title, providers: ["strong", "fair"], larger: "strong" },
    { title, providers: ["mirror", "fair"], larger: "mirror" },
  ]);
});

it("describes and cites the sources of a result, even by way of another metric", async () => {
  const files = study(
    images,
    { use: "label-chi-square", ...groups },
    {
      provider: { host: { description: "The tagger was simulated", citation: "Tagger (2020)." } },
      dataset: {
        columns: { gender: { description: "Gender was assigned." }, id: { description: "Unused." } },
      },
    },
  );
  files["audit.yaml"].metrics.next = {
    use: "correlation",
    dataset: "m.labels",
    x: "rate",
    y: "referenceRate",
  };
  const { results } = await run(files);
  expect(results).toHaveLength(2);
  for (const { methods, references } of results) {
    expect(methods).toMatch(/^The tagger was simulated\. Gender was assigned\. (Following|We)/);
    expect(references).toContain("Tagger (2020).");
  }
  expect(results[1].sources).toEqual({
    descriptions: ["The tagger was simulated.", "Gender was assigned."],
    results: [results[0].id],
  });
});

it("refuses a misspelt key under a column", async () => {
  const dataset = { columns: { gender: { descripton: "x" } } };
  const errors = await errorsOf(study(images, { use: "label-chi-square", ...groups }, { dataset }));
  expect(errors).toEqual([expect.stringContaining("descripton")]);
});

it("charts a partial correlation's points with the controls taken out", async () => {
  const rows = times(12, (at) => ({ age: at, x: at + (at % 3), y: 2 * at - (at % 3) + (at % 2) }));
  const { results } = await run({
    "rows.csv": csv(rows),
    "audit.yaml": {
      datasets: { d: { file: "rows.csv" } },
      metrics: { m: { use: "correlation", x: "x", y: "y", controls: ["age"] } },
    },
  });
  const [{ tables, charts }] = results;
  const { x, y } = charts[0].layer[0].encoding;
  const product = (a, b) => tables.points.rows.reduce((sum, row) => sum + row[a.field] * row[b.field], 0);
  const { r } = tables.correlation.rows[0];
  expect(r).toBeLessThan(0);
  expect(product(x, y) / Math.sqrt(product(x, x) * product(y, y))).toBeCloseTo(r, 10);
});
