import { describe, expect, it } from "vitest";
import { csv, errorsOf, run, times } from "#support";

/** By label, its share of the F and of the M images. */
function set(prefix, [women, men], shares) {
  const images = times(women + men, (at) => ({
    id: prefix + at,
    gender: at < women ? "F" : "M",
    place: at < women ? at / women : (at - women) / men,
  }));
  const labels = images.flatMap(({ id, gender, place }) =>
    Object.entries({ photo: [1, 1], ...shares }).flatMap(([label, both]) =>
      place < both[Number(gender === "M")] ? { id, label } : [],
    ),
  );
  return { images: csv(images), labels };
}

describe("confounding", () => {
  // The two sets have different largest groups.
  const control = set("c", [400, 600], {
    girl: [0.2, 0],
    tie: [0, 0.5],
    flag: [0.05, 0.05],
    suit: [0.5, 0.5],
    sea: [0.01, 0.01],
  });
  const found = set("f", [600, 400], {
    girl: [0.2, 0.05],
    tie: [0.1, 0.1],
    flag: [0.1, 0.3],
    suit: [0.1, 0.4],
    beach: [0.3, 0.1],
    sea: [0.5, 0.2],
  });
  const files = (providers, metrics) => ({
    ...{ "control.csv": control.images, "found.csv": found.images },
    ...{
      "all.csv": csv([...control.labels, ...found.labels]),
      "c.csv": csv(control.labels),
      "f.csv": csv(found.labels),
    },
    "audit.yaml": {
      datasets: { control: { file: "control.csv" }, found: { file: "found.csv" } },
      providers,
      metrics,
    },
  });
  const direct = (more = {}) =>
    files(
      { p: { use: "recorded", file: "all.csv" } },
      { m: { use: "confounding", control: "control", found: "found", group: "gender", ...more } },
    );
  const verdicts = ({ results }) =>
    Object.fromEntries(
      results
        .at(-1)
        .tables.labels.rows.map(({ label, verdict, differs }) => [label, `${verdict} ${differs}`]),
    );
  const EXPECTED = {
    girl: "suspect true",
    tie: "suspect false",
    flag: "clear true",
    suit: "untested true",
    beach: "untested true",
    sea: "untested true",
    photo: "clear false",
  };

  it("marks each difference, and does not clear a label that the control set never shows", async () => {
    const outcome = await run(direct());
    expect(verdicts(outcome)).toEqual(EXPECTED);
    expect(outcome.results[0].tables.labels.rows[0]).toMatchObject({
      reference: "F",
      difference: expect.closeTo(-0.15),
      controlDifference: expect.closeTo(-0.2),
    });
    expect(verdicts(await run(direct({ margin: 0.1 }))).suit).toBe("clear true");
  });

  it("gives the same from two tables of labels, unless their references differ", async () => {
    const chained = (more) =>
      files(
        { c: { use: "recorded", file: "c.csv" }, f: { use: "recorded", file: "f.csv" } },
        {
          ...Object.fromEntries(
            ["control", "found"].map((dataset) => [
              `in-${dataset}`,
              { use: "label-chi-square", dataset, group: "gender", ...more },
            ]),
          ),
          m: { use: "confounding", control: "in-control.labels", found: "in-found.labels" },
        },
      );
    const outcome = await run(chained({ reference: "F" }));
    expect(verdicts(outcome)).toEqual(EXPECTED);
    expect(outcome.results.at(-1).warnings).toContainEqual(
      expect.stringContaining("is from c, and the found table from f"),
    );
    expect((await run(chained({ reference: "F", unit: "token" }))).results.at(-1).error).toContain(
      "`unit: image`",
    );
    expect((await run(chained({}))).results.at(-1).error).toContain("different references");
  });

  describe("compares the two gaps", () => {
    const compared = async (sizes, inControl, inFound, copies = 1) => {
      const [c, f] = [set("c", sizes, { x: inControl }), set("f", sizes, { x: inFound })];
      const repeat = (rows, of) => rows.flatMap((row) => times(copies, (copy) => of(row, copy)));
      const people = ({ labels }) =>
        csv(
          repeat(
            labels.filter(({ label }) => label === "photo"),
            ({ id }, copy) => ({
              id: `${id}-${copy}`,
              person: id,
              gender: id.slice(1) < sizes[0] ? "F" : "M",
            }),
          ),
        );
      const audit = direct({ reference: "M" })["audit.yaml"];
      for (const dataset of Object.values(audit.datasets)) dataset.cluster = "person";
      const { results } = await run({
        "control.csv": people(c),
        "found.csv": people(f),
        "all.csv": csv(
          repeat([...c.labels, ...f.labels], ({ id, label }, copy) => ({ id: `${id}-${copy}`, label })),
        ),
        "audit.yaml": audit,
      });
      return {
        ...results[0].tables.labels.rows.find(({ label }) => label === "x"),
        text: results[0].findings.join(" "),
      };
    };

    it.each([
      [
        "far beyond a slight bias",
        [0.02, 0],
        [0.7, 0.2],
        "real",
        true,
        /gap is real: the control set leans only 2 points to F/,
      ],
      [
        "the same, toward the reference",
        [0.001, 0.025],
        [0.2, 0.7],
        "real",
        true,
        /leans only 2.4 points to M/,
      ],
      ["far beyond a large bias", [0.5, 0.4], [0.7, 0.1], "real", true, /that part is bias/],
      ["against a slight bias", [0.1, 0.15], [0.6, 0.2], "real", true, /bias hides that much more/],
      [
        "far beyond an open bias",
        [0.52, 0.5],
        [0.7, 0.2],
        "untested",
        true,
        /gap is real: any bias .* at most 6.4 points/,
      ],
      ["a little beyond a large bias", [0.5, 0.3], [0.5, 0.2], "suspect", false, /Do not build on "x"/],
      [
        "with a clear bias's ratio",
        [0.08, 0.04],
        [0.6, 0.3],
        "suspect",
        false,
        /2.00 in the found set and 2.00 in the control/,
      ],
      [
        "with an unclear bias's ratio",
        [0.06, 0.05],
        [0.3, 0.23],
        "untested",
        false,
        /1.30 in the found set and 1.20 in the control/,
      ],
      ["with no bias", [0.1, 0.1], [0.4, 0.2], "clear", true, /gap is real: any bias/],
    ])("for a gap %s", async (_, inControl, inFound, verdict, beyond, sentence) => {
      const row = await compared([1000, 1000], inControl, inFound);
      expect(row).toMatchObject({ verdict, beyond, text: expect.stringMatching(sentence) });
      expect(row.text).not.toContain("clear of bias");
    });

    it("with the delta method's intervals in large groups, which copies of a person do not narrow", async () => {
      const [sizes, ...rates] = [
        [600, 1200],
        [0.4, 0.3],
        [0.6, 0.25],
      ];
      const reach = (variance) =>
        1.96 * Math.sqrt(rates.flat().reduce((sum, rate, at) => sum + variance(rate) / sizes[at % 2], 0));
      for (const copies of [1, 3]) {
        const row = await compared(sizes, ...rates, copies);
        expect(row).toMatchObject({ excess: expect.closeTo(0.25, 9), relativeRatio: expect.closeTo(1.8, 9) });
        expect((row.excessHigh - row.excessLow) / 2).toBeCloseTo(
          reach((rate) => rate * (1 - rate)),
          2,
        );
        expect(Math.log(row.relativeRatioHigh / row.relativeRatioLow) / 2).toBeCloseTo(
          reach((rate) => (1 - rate) / rate),
          2,
        );
      }
    });
  });

  it("refuses one set as both", async () =>
    expect(await errorsOf(direct({ found: "control" }))).toEqual([expect.stringContaining("are the same")]));
});

it("provider-comparison tells counts from shares, and follows the floor and the cap", async () => {
  // Both give women `hair`. The wordy one says everything twice, the second time with a low score.
  const { images, labels } = set("i", [100, 100], { hair: [0.8, 0.2] });
  const terse = labels.map((row) => ({ ...row, score: row.label === "hair" ? 0.95 : 0.9 }));
  const wordy = [...terse.map((row) => ({ ...row, label: `${row.label} 2`, score: 0.5 })), ...terse];
  const { results } = await run({
    ...{
      "images.csv": images,
      "terse.csv": csv(terse),
      "wordy.csv": csv(wordy),
      "unscored.csv": csv(labels),
    },
    "codebook.csv": "label,category\nhair,looks\nhair 2,looks\n",
    "audit.yaml": {
      datasets: { d: { file: "images.csv" } },
      providers: Object.fromEntries(
        ["wordy", "terse", "unscored"].map((name) => [name, { use: "recorded", file: `${name}.csv` }]),
      ),
      coders: { c: { use: "codebook", file: "codebook.csv" } },
      metrics: {
        m: { use: "provider-comparison", group: "gender", reference: "M", floors: [0.7], caps: [1] },
      },
    },
  });
  const { differences, sensitivity, disparities } = results[0].tables;
  const pair = ({ rows }, other) =>
    rows
      .filter((row) => row.provider === "wordy" && row.other === other)
      .map(({ difference }) => difference && Number(difference.toFixed(9)) + 0);
  expect([
    pair(differences, "terse"),
    pair(sensitivity, "terse"),
    pair(sensitivity, "unscored").slice(0, 2),
  ]).toEqual([
    [0.6, 0],
    [0, 0, 0, 0],
    [null, null],
  ]);
  expect(disparities.rows.find(({ measure }) => measure === "share").disparity).toBeCloseTo(
    80 / 180 - 20 / 120,
    12,
  );
  expect(results[0].findings[1]).toMatch(
    /shares do not clearly differ. It stops being clear at a floor of 0.7/,
  );
});

describe("provider-comparison, where a group does not vary", () => {
  const compare = async (sizes, shares) => {
    const [a, b] = shares.map((hat) => set("i", sizes, { hat }));
    const { results } = await run({
      ...{ "images.csv": a.images, "a.csv": csv(a.labels), "b.csv": csv(b.labels) },
      "audit.yaml": {
        datasets: { d: { file: "images.csv" } },
        providers: { a: { use: "recorded", file: "a.csv" }, b: { use: "recorded", file: "b.csv" } },
        metrics: { m: { use: "provider-comparison", by: "label", group: "gender", reference: "M" } },
      },
    });
    return results[0];
  };

  it("does not take a small group's lack of a label for certainty", async () => {
    // Ten images lack a label of one in ten about a third of the time.
    const { tables } = await compare(
      [10, 500],
      [
        [0, 0.102],
        [0, 0.002],
      ],
    );
    const row = tables.differences.rows.find(({ category }) => category === "hat");
    expect(row.difference).toBeCloseTo(-0.1, 12);
    expect(row.p).toBeGreaterThan(0.3);
  });

  it("states a total difference, though it has no interval", async () => {
    const { findings } = await compare(
      [50, 50],
      [
        [1, 0],
        [1, 1],
      ],
    );
    expect(findings).toContainEqual(
      expect.stringMatching(/"hat", a gives F images 1.00 more.*, and b no more/),
    );
  });
});
