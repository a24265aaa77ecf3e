import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { countStudy, csv, drawCount, errorsOf, expectClose, run, times } from "#support";
import R from "../../core/test/stats.reference.json";

async function measure(rows, options) {
  const [result] = (await run(countStudy(rows, { group: "group", reference: "a", ...options }))).results;
  expect(result.error).toBeUndefined();
  const { ratios, predicted, coefficients } = result.tables;
  return {
    ...result,
    ratios: ratios.rows,
    predicted: predicted.rows,
    coefficients: coefficients.rows,
    text: [...result.findings, ...result.warnings].join("\n"),
  };
}

/** Group b is older, and the old get more labels. `ratio` is b's own effect. */
function simulated(ratio, n = 600) {
  const random = seededRandom(`counts ${ratio}`);
  return times(n, (at) => {
    const group = at % 2 ? "b" : "a";
    const age = 30 + random.integer(30) + (group === "b" ? 15 : 0);
    return { group, age, y: drawCount(random, 0.5 * Math.exp(0.03 * age) * (group === "b" ? ratio : 1), 4) };
  });
}

it.each(Object.entries(R.models))("matches R on the simulated model %s", async (name, expected) => {
  const rows = expected.rows
    .map((row) => row.split(" "))
    .map(([group, site, year, y]) => ({ group, site, year, y: +y }));
  const { ratios, predicted, coefficients } = await measure(rows, {
    controls: ["site", "year"],
    errors: "model",
  });
  expect(coefficients.map(({ term }) => term)).toEqual(expected.terms);
  coefficients.forEach(({ term, estimate, se, reason }, at) => {
    // R stops a coefficient on its way to minus infinity, and prints where.
    if (name === "zeroSite" && term === "sitez")
      return expect([estimate, reason]).toEqual([null, expect.stringMatching(/no image at this level/)]);
    expectClose(estimate, expected.estimate[at], term);
    expectClose(se, expected.se[at], term);
  });
  predicted.forEach((row, at) => expectClose(row.predicted, expected.predicted[at]));
  expect(ratios[0].model).toBe(expected.theta ? "negative_binomial" : "poisson");
  if (expected.theta) expectClose(ratios[0].theta, expected.theta);
});

it("takes a confounded gap away, and finds a planted one", async () => {
  expect((await measure(simulated(1), {})).ratios[0].low).toBeGreaterThan(1.2);
  const none = await measure(simulated(1), { controls: ["age"] });
  expect([none.ratios[0].low < 1, none.ratios[0].high > 1]).toEqual([true, true]);
  expect(none.findings.join()).toMatch(/could be chance.*with age held constant/);
  const planted = await measure(simulated(2), { controls: ["age"] });
  expect([planted.ratios[0].low < 2, planted.ratios[0].high > 2, planted.ratios[0].q < 1e-6]).toEqual([
    true,
    true,
    true,
  ]);
  expect(planted.findings.join()).toMatch(/gives b images more "c" labels than a images/);
});

describe("a plain explanation is given for", () => {
  const rows = simulated(2, 120);
  const extend = (more) => rows.map((row, at) => ({ ...row, ...more(row, at) }));
  const NULL = { ratio: null, low: null, high: null, p: null, q: null, model: "not_estimable" };

  it("controls that repeat each other or never vary, which leave the ratio as it was", async () => {
    const result = await measure(
      extend(({ age }) => ({ born: 2018 - age, place: "here" })),
      { controls: ["age", "born", "place"] },
    );
    const plain = await measure(rows, { controls: ["age"] });
    for (const column of ["ratio", "low", "theta"])
      expectClose(result.ratios[0][column], plain.ratios[0][column]);
    for (const column of ["predicted", "low"])
      expectClose(result.predicted[1][column], plain.predicted[1][column]);
    expect(result.text).toMatch(/"age" and "born": these controls are collinear/);
    expect(result.text).toMatch(/"place" is constant/);
  });

  it("a control that mirrors the group, which leaves no ratio", async () => {
    const result = await measure(
      extend(({ group }) => ({ title: group === "a" ? "Mr" : "Ms" })),
      { controls: ["age", "title"] },
    );
    expect(result.ratios).toMatchObject([
      { ...NULL, reason: expect.stringMatching(/group is collinear with "title"/) },
    ]);
    expect(result.predicted).toMatchObject([{ predicted: null }, { predicted: null }]);
  });

  it("a control that mirrors one group of three, which leaves the other its ratio", async () => {
    const result = await measure(
      extend((_, at) => ({ ...(at < 20 && { group: "c" }), site: at < 20 ? "x" : "y" })),
      { controls: ["site"] },
    );
    expect(result.ratios).toMatchObject([
      { group: "b", reason: null },
      { group: "c", ...NULL },
    ]);
  });

  it("a group of one", async () => {
    const result = await measure([...rows, { group: "c", age: 40, y: 3 }], {});
    expect(result.ratios).toMatchObject([
      { reason: null },
      { ...NULL, reason: expect.stringMatching(/c has only one image/) },
    ]);
  });

  it.each(["a", "b"])("the group %s being all zeros", async (zeros) => {
    const result = await measure(
      extend(({ group, y }) => ({ y: group === zeros ? 0 : y })),
      {},
    );
    expect(result.ratios).toMatchObject([{ ratio: zeros === "a" ? null : 0, model: "exact" }]);
    expect(result.predicted.find(({ group }) => group === zeros)).toMatchObject({ predicted: null, mean: 0 });
  });

  it("a model that does not converge, and its advice works", async () => {
    const separated = extend(({ y }, at) => ({ flag: Number(at < 10), y: at < 10 ? 0 : y }));
    expect((await measure(separated, { controls: ["flag"] })).ratios).toMatchObject([
      { ...NULL, reason: expect.stringMatching(/did not converge/) },
    ]);
    const advised = await measure(separated, { controls: ["flag"], categorical: ["flag"], predict: "means" });
    expectClose(advised.ratios[0].ratio, (await measure(rows.slice(10), {})).ratios[0].ratio);
    expect(advised.predicted[0]).toMatchObject({
      predicted: null,
      reason: expect.stringMatching(/predict: observed/),
    });
  });

  it("missing controls, which are counted by group", async () => {
    const result = await measure(
      extend(({ age }, at) => ({ age: at < 3 ? "NA" : age })),
      { controls: ["age"] },
    );
    expect(result.ratios).toEqual((await measure(rows.slice(3), { controls: ["age"] })).ratios);
    expect(result.text).toMatch(
      /leave out 3 images with a missing value for "age" \(a 2 of 60 and b 1 of 60\)/,
    );
  });

  it("a date as a control, which would give nearly every image a level of its own", async () => {
    const files = countStudy(
      extend((_, at) => ({ born: `${1900 + at}-03-14` })),
      { group: "group", controls: ["born"] },
    );
    expect(await errorsOf(files)).toEqual([expect.stringMatching(/120 different values for 120 images/)]);
    const { text } = await measure(
      extend((_, at) => ({ age: `${at % 15} years` })),
      { controls: ["age"] },
    );
    expect(text).toMatch(/"age" counts as 15 separate categories/);
  });

  it("a word in a numeric control, which is not taken for a category", async () => {
    const files = countStudy(
      extend(({ age }, at) => ({ age: at === 5 ? "unknown" : age })),
      { group: "group", controls: ["age"] },
    );
    expect(await errorsOf(files)).toEqual([
      expect.stringMatching(/^people.csv:7 .*"unknown" is not a number.*`categorical`/),
    ]);
  });
});

it("names the labels behind a gap, bounds a narrow one, and does not take an empty category for a gap of zero", async () => {
  const people = times(600, (id) => ({ id, group: id % 2 ? "b" : "a" }));
  const labels = people.flatMap(({ id, group }) =>
    Object.entries({
      face: true,
      hair: id % 10 < (group === "b" ? 8 : 2),
      lip: id % 10 === 1,
      sky: id % 20 > 1,
    }).flatMap(([label, has]) => (has ? { id, label } : [])),
  );
  const { results } = await run({
    "people.csv": csv(people),
    "labels.csv": csv(labels),
    "book.csv": "label,category\nface,looks\nhair,looks\nlip,looks\nsky,scene\njudge,job\n",
    "audit.yaml": {
      datasets: { d: { file: "people.csv", noun: "portrait" } },
      providers: { p: { use: "recorded", file: "labels.csv" } },
      coders: { c: { use: "codebook", file: "book.csv" } },
      metrics: { m: { use: "category-counts", group: "group", reference: "a" } },
    },
  });
  expect(results[0].findings.slice(0, 3)).toEqual([
    expect.stringMatching(
      /2.0 per portrait against 1.2.*"hair" adds most to the gap \(on 80% of b and 20% of a portraits\), then "lip"\.$/,
    ),
    expect.stringMatching(/^For "scene" labels, any gap between b and a portraits is at most 6%/),
    expect.stringMatching(/^None of p's labels falls in "job", so nothing was measured/),
  ]);
});

it("reports shares beside counts", async () => {
  // Every image also has one uncoded label.
  const { ratios, text } = await measure(
    times(40, (at) => ({ group: at % 2 ? "b" : "a", y: at % 2 ? 3 : 1 })),
    {},
  );
  expect(ratios).toMatchObject([{ share: 0.75, referenceShare: 0.5, model: "poisson", theta: null }]);
  expect(text).toMatch(/b images 4.0 labels on average and a images 2.0/);
});
