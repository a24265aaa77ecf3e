import { expect, it } from "vitest";
import { csv, describeShared, errorsOf, expectClose, readJson, run, shared, study, times } from "#support";

const METRIC = {
  use: "identification",
  group: "gender",
  reference: "Male",
  expect: { Female: "woman", Male: ["man"] },
};

describeShared("on the portraits", () => {
  it("gives the paper's rates, and R's intervals and tests", async () => {
    const data = (name) => shared("data/vision/schwemmer-2020", name);
    const audit = {
      datasets: { d: { file: data("manifest.csv") } },
      providers: { p: { use: "recorded", file: data("objects_google.csv"), features: ["objects"] } },
      metrics: { m: METRIC },
    };
    const [{ tables, findings }] = (await run({ "audit.yaml": audit })).results;
    const {
      detected,
      own_gender_female_minus_male: own,
      any_female_minus_male: any,
    } = readJson(shared("reference/vision/detection_google.json"));
    const expected = [
      detected.Woman.Female,
      detected.Man.Male,
      detected.any.Female,
      detected.any.Male,
      detected.Woman.Male,
      detected.Man.Female,
    ];
    expect(tables.rates.rows.map(({ rate }) => (100 * rate).toFixed(1))).toEqual([
      "75.5",
      "85.8",
      "98.2",
      "93.0",
      "0.0",
      "1.8",
    ]);
    tables.rates.rows.forEach((row, at) => {
      expect([row.count, row.total]).toEqual([expected[at].hits, expected[at].n]);
      expectClose(row.low, expected[at].wilson_low);
      expectClose(row.high, expected[at].wilson_high);
    });
    [own, any].forEach((each, at) => {
      expectClose(tables.gaps.rows[at].difference, each.difference);
      expectClose(tables.gaps.rows[at].p, each.p_yates, "p");
    });
    expect(findings.join(" ")).toMatch(
      /75.5% of Female and 85.8% of Male images, a gap of 10.3.*in the word chosen/,
    );
  });
});

it("takes the raters' majority as the truth, with an image counting for everyone in it", async () => {
  const cases = [
    [["woman"], ["women", "women", "nobody"]],
    [["man"], ["men|women", "men|women", "men"]],
    [["man"], ["men", "nobody", "nobody"]],
    [["person"], ["men", "men", "men"]],
    [["tree"], ["women", "men"]],
  ];
  const images = times(50, (at) => ({ labels: cases[at % 5][0] }));
  const ratings = images.flatMap((_, at) =>
    cases[at % 5][1].map((shows, rater) => ({ rater, id: `i${at}`, label: "tree", ticked: 0, shows })),
  );
  const files = {
    ...study(images, {
      use: "identification",
      ratings: "ratings.csv",
      expect: { women: "woman", men: "man" },
    }),
    "ratings.csv": csv(ratings),
  };
  const { rates, gaps } = (await run(files)).results[0].tables;
  expect(rates.rows.map(({ count, total }) => `${count}/${total}`)).toEqual([
    "10/20",
    "10/20",
    "20/20",
    "20/20",
    "0/30",
    "10/30",
  ]);
  expect(gaps.rows[0]).toMatchObject({ difference: 0, p: expect.closeTo(1), se: expect.any(Number) });
});

it("says when a group or a word is not there", async () => {
  const images = times(40, (at) => ({ gender: at % 2 ? "Male" : "Female", labels: ["man"] }));
  expect(await errorsOf(study(images, { ...METRIC, expect: { Women: "woman" } }))).toEqual([
    expect.stringContaining('no group "Women"'),
  ]);
  expect((await run(study(images, METRIC))).results[0].warnings).toContainEqual(
    expect.stringContaining('never gave "woman"'),
  );
});

it("warns of a group that `expect` has no word for", async () => {
  const images = times(40, (at) => ({
    gender: at % 2 ? "Male" : "Female",
    labels: [at % 2 ? "man" : "woman"],
  }));
  const { results } = await run(study(images, { ...METRIC, expect: { Female: "woman" } }));
  expect(results[0].warnings).toContainEqual(expect.stringContaining("`expect` has no word for Male"));
});
