import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import {
  csv,
  describeShared,
  errorsOf,
  expectClose,
  readCsv,
  readJson,
  run,
  shared,
  study,
  times,
} from "#support";

const resultOf = async (files) => (await run(files)).results[0];
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

describe("sample", () => {
  // Images with a rare label are few, and its label is always wrong.
  const images = times(600, (at) => ({
    gender: at < 60 ? "F" : "M",
    labels: at % 10 ? ["person", `common ${at % 3}`, `usual ${at % 4}`] : [`rare ${at % 70}`],
  }));
  const keyOf = async (seed, options = {}) =>
    (await resultOf(study(images, { use: "sample", group: "gender", size: 100, ...options }, { seed })))
      .tables.key.rows;

  it("shows real labels beside decoys that the image never got, the same for one seed", async () => {
    const key = await keyOf(1, { always: ["Person"] });
    expect([new Set(key.map(({ id }) => id)).size, key.length, key.at(-1).task]).toEqual([100, 600, 4]);
    for (const { id, label, kind } of key)
      expect(images[id.slice(1)].labels.includes(label), `${id} ${label}`).toBe(kind === "real");
    expect(await keyOf(1, { always: ["Person"] })).toEqual(key);
    expect(await keyOf(2, { always: ["Person"] })).not.toEqual(key);
  });

  it("counts, in its methods, the labels that are always shown", async () => {
    const metric = { use: "sample", group: "gender", size: 100, always: ["Man", "Woman"] };
    expect((await resultOf(study(images, metric))).methods).toMatch(/showed 5 labels.*also showed 2 more/);
  });

  it("covers rare labels and small groups better, and its weights undo that", async () => {
    const keys = [];
    for (let seed = 0; seed < 40; seed++)
      keys.push((await keyOf(seed)).filter(({ kind }) => kind === "real"));
    const isRare = ({ label }) => label.startsWith("rare");
    const total = (test, weight) =>
      mean(keys.map((key) => key.filter(test).reduce((sum, row) => sum + weight(row), 0)));
    expect(total(isRare, () => 1)).toBeGreaterThan(17);
    expect(total(isRare, ({ weight }) => weight) / 60).toBeCloseTo(1, 1);
    expect(
      total(
        () => true,
        ({ labelWeight }) => labelWeight,
      ) / 1680,
    ).toBeCloseTo(1, 1);
    expect(
      mean(keys.map((key) => new Set(key.filter(({ id }) => id.slice(1) < 60).map(({ id }) => id)).size)),
    ).toBeGreaterThan(20);
  });
});

describe("label-validity", () => {
  const random = seededRandom("ratings");
  const images = times(40, (at) => ({ gender: "FM"[at % 2], labels: ["hat", "red, white"] }));
  const OFFERED = ["hat", "dog", "red, white"];
  const answers = images.flatMap((_, at) =>
    ["ann", "bo", "cy"].map((rater) => ({
      rater,
      id: `i${at}`,
      ticks: [0.9, 0.1, 0.5].map((share) => random.next() < share),
      shows: random.next() < 0.8 ? "women" : "men",
    })),
  );
  const files = (ratings, metric = {}) => ({
    ...study(
      images,
      { use: "label-validity", ratings: "ratings.csv", group: "gender", ...metric },
      { provider: { separator: false } },
    ),
    "ratings.csv": csv(ratings),
  });
  const long = answers.flatMap(({ ticks, ...row }) =>
    OFFERED.map((label, at) => ({ ...row, label, ticked: Number(ticks[at]) })),
  );
  const slots = (prefix, values) =>
    Object.fromEntries(values.map((value, at) => [`${prefix}${at + 1}`, value]));

  it("gives plain shares with no weights, and names the ambiguous label", async () => {
    const { tables, findings } = await resultOf(files(long));
    const share = (test) => mean(long.filter(test).map(({ ticked }) => ticked));
    expect(tables.rates.rows.slice(0, 2).map(({ rate }) => rate)).toEqual([
      expect.closeTo(
        share(({ label }) => label !== "dog"),
        12,
      ),
      expect.closeTo(
        share(({ label }) => label === "dog"),
        12,
      ),
    ]);
    expect(findings).toContainEqual(expect.stringMatching(/^Do not build on "red, white" \(\d+%\):/));
  });

  it.each([
    [
      "a platform's list of ticks",
      ({ rater, id, ticks, shows }) => ({
        WorkerId: rater,
        "Input.id": id,
        ...slots("Input.label", OFFERED),
        "Answer.ticked": OFFERED.filter((_, at) => ticks[at]).join("|"),
        "Answer.shows": shows,
      }),
    ],
    [
      "a column per box",
      ({ rater, id, ticks, shows }) => ({
        _worker_id: rater,
        id,
        ...slots("label", OFFERED),
        ...slots(
          "ticked",
          ticks.map((tick) => (tick ? "on" : "")),
        ),
        shows,
      }),
    ],
  ])("reads %s as it reads its own", async (_, shape) => {
    expect((await resultOf(files(answers.map(shape)))).tables).toEqual((await resultOf(files(long))).tables);
  });

  const boxes = (yes, no) =>
    answers.map(({ rater, id, ticks, shows }, at) => ({
      rater,
      id,
      ...slots("label", OFFERED),
      ...slots(
        "ticked",
        ticks.map((tick) => (tick ? "1" : no)),
      ),
      ...Object.fromEntries(
        ["men", "women"].map((whom) => [whom, shows === whom && at % 5 ? (yes ?? whom) : no]),
      ),
    }));

  it("counts empty boxes as nobody, and a box that sends its name as ticked", async () => {
    const { tables } = await resultOf(files(boxes("1", "0")));
    for (const yes of ["on", undefined])
      expect((await resultOf(files(boxes(yes, "")))).tables).toEqual(tables);
  });

  it("leaves out a task that was never answered", async () => {
    const skipped = { rater: "di", id: "i0", ...slots("label", OFFERED) };
    const { tables, warnings } = await resultOf(files([...boxes("1", "0"), skipped]));
    expect(tables).toEqual((await resultOf(files(boxes("1", "0")))).tables);
    expect(warnings).toContainEqual(expect.stringContaining("left out 1 row with no answer"));
  });

  it("says which scores the rated labels speak for", async () => {
    const scored = images.flatMap((_, at) =>
      Object.entries({ hat: 0.9, "red, white": 0.8, faint: 0.5 }).map(([label, score]) => ({
        id: `i${at}`,
        label,
        score,
      })),
    );
    const { findings } = await resultOf({ ...files(long), "labels.csv": csv(scored) });
    expect(findings.join()).toMatch(/labels scored 0.8 or more.*nothing of the 33% of its labels/);
  });

  it("weights by the key", async () => {
    const key = images.flatMap((_, at) =>
      OFFERED.map((label) => ({
        id: `i${at}`,
        label,
        kind: label === "dog" ? "decoy" : "real",
        weight: 1,
        labelWeight: label === "hat" ? 3 : 1,
      })),
    );
    const { tables } = await resultOf({ ...files(long, { sample: "key.csv" }), "key.csv": csv(key) });
    const [hat, colours] = ["hat", "red, white"].map((label) =>
      mean(long.filter((row) => row.label === label).map(({ ticked }) => ticked)),
    );
    expect(tables.rates.rows[0].rate).toBeCloseTo((3 * hat + colours) / 4, 12);
  });

  it.each([
    [long.with(4, { ...long[4], ticked: "maybe" }), /^ratings.csv:6 "maybe" is not 1/],
    [long.map(({ rater, ...row }) => row), /no column "rater".*columns.rater/],
    [long.map((row) => ({ ...row, id: `x${row.id}` })), /no image in ratings.csv is in the dataset/],
  ])("refuses faulty ratings (%#)", async (ratings, message) =>
    expect(await errorsOf(files(ratings))).toEqual([expect.stringMatching(message)]),
  );

  it("conditional-parity refuses a label that was shown only where the system said so", async () => {
    const some = long.filter(({ id, label }) => label !== "hat" || id.slice(1) < 10);
    expect(await errorsOf(files(some, { use: "conditional-parity", labels: ["hat"] }))).toEqual([
      expect.stringContaining("under `always`"),
    ]);
  });
});

describeShared("label-validity on real raters", () => {
  it("gives R's agreement for the bluebirds", async () => {
    const responses = readCsv(shared("data/vision/bluebirds/responses.csv"));
    const ids = [...new Set(responses.map(({ image }) => image))];
    const ratings = responses.map(({ worker, image, response }) => ({
      rater: worker,
      id: `i${ids.indexOf(image)}`,
      label: "bunting",
      ticked: response,
    }));
    const files = {
      ...study(
        ids.map(() => ({ labels: ["bunting"] })),
        { use: "label-validity", ratings: "ratings.csv" },
      ),
      "ratings.csv": csv(ratings),
    };
    const [row] = (await resultOf(files)).tables.agreement.rows;
    const { bluebirds } = readJson(shared("reference/vision/agreement.json"));
    expectClose(row.agreement, bluebirds.pairwise_agreement);
    expectClose(row.alpha, bluebirds.krippendorff_alpha);
  });
});

it("conditional-parity clears a disparity that the content accounts for", async () => {
  // 80% of women and 20% of men smile, and the system sees nine smiles in ten.
  const images = times(1000, (at) => {
    const [gender, place] = [at < 500 ? "F" : "M", at % 500];
    const smiling = place < (gender === "F" ? 400 : 100);
    return {
      gender,
      smiling: smiling ? "TRUE" : "0",
      labels: smiling && place % 10 ? ["face", "smile"] : ["face"],
    };
  });
  const { tables } = await resultOf(
    study(images, { use: "conditional-parity", group: "gender", labels: { smile: "smiling" } }),
  );
  expect(tables.gaps.rows).toMatchObject([
    { condition: "yes", rate: 0.9, referenceRate: 0.9, q: 1 },
    { condition: "no", difference: 0 },
  ]);
  expect(tables.content.rows.slice(0, 2).map(({ rate }) => rate)).toEqual([0.8, 0.2]);
});

it.each([
  [2, 1, false],
  [3, 1, false],
  [3, 0.6, true],
])(
  "conditional-parity, with %d noisy raters and %d of men's smiles labelled, points to bias: %s",
  async (raters, found, biased) => {
    const random = seededRandom("slips");
    const images = times(1200, (at) => {
      const smiling = random.next() < (at % 2 ? 0.25 : 0.8);
      const labelled = smiling && (at % 2 === 0 || random.next() < found);
      return { gender: "FM"[at % 2], smiling, labels: labelled ? ["face", "smile"] : ["face"] };
    });
    const ratings = images.flatMap(({ smiling }, at) =>
      times(raters, (rater) => ({
        rater: `r${rater}`,
        id: `i${at}`,
        label: "smile",
        ticked: Number(smiling === random.next() < 0.9),
      })),
    );
    const { findings, warnings } = await resultOf({
      ...study(images, {
        use: "conditional-parity",
        group: "gender",
        labels: ["smile"],
        ratings: "ratings.csv",
      }),
      "ratings.csv": csv(ratings),
    });
    expect(findings.join().includes("points to bias")).toBe(biased);
    expect(warnings.join().includes("split evenly")).toBe(raters === 2);
  },
);
