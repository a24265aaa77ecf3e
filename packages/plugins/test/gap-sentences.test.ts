import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { csv, run, study, times } from "#support";
import { onlyNamesGroup } from "../src/shared/images/group-words.js";
import { chanceSentence, gapFigures } from "../src/shared/images/gaps.js";

const findingsOf = async (...args) => (await run(study(...args))).results[0].findings;
/** `size` rows of each gender, with the labels that `labelsOf` gives. */
const people = (size, labelsOf) =>
  ["Female", "Male"].flatMap((gender) =>
    times(size, (at) => ({
      gender,
      truth: "1",
      labels: ["photo", ...labelsOf(gender === "Female", at / size).filter(Boolean)],
    })),
  );
const BY_GENDER = { group: "gender", reference: "Male" };

describe("a gap's figures", () => {
  it("take a decimal where whole numbers would not add up", () => {
    expect(
      gapFigures({ rate: 0.7547, referenceRate: 0.8578, difference: -0.1031, low: -0.196, high: -0.022 }),
    ).toEqual({
      rate: "75.5%",
      referenceRate: "85.8%",
      gap: "a gap of 10.3 percentage points (95% interval 2.2 to 19.6)",
    });
  });

  it("always add up, at one precision, and never round a rate to 0% or 100%", () => {
    const random = seededRandom("figures");
    for (let round = 0; round < 500; round++) {
      const [rate, referenceRate] = times(2, () => 0.0001 + 0.9998 * random.next() ** (1 + (round % 6)));
      const difference = rate - referenceRate;
      const printed = gapFigures({
        rate,
        referenceRate,
        difference,
        low: difference - 0.03,
        high: difference + 0.04,
      });
      const figures = Object.values(printed)
        .join(" ")
        .replace("95% interval", "")
        .match(/[\d.]+/g);
      expect(new Set(figures.map((each) => each.split(".")[1]?.length)).size).toBe(1);
      expect(Math.abs(figures[0] - figures[1])).toBeCloseTo(Number(figures[2]), 8);
      expect(figures.slice(0, 2).every((each) => each > 0 && each < 100)).toBe(true);
    }
  });

  it.each([
    [{ low: -0.012, high: 0.0311, p: 0.4 }, "Any real gap is at most 3.2 percentage points."],
    [{ low: -0.1, high: 0.3, p: 0.4 }, "That could be chance, and does not show equal treatment."],
    [{ low: 0.002, high: 0.3, p: 0.04 }, "Allowing for the number of tests"],
    [{ low: 0.002, high: 0.3, p: 0.06 }, "stricter than the interval"],
  ])("that are not clear say why: %j", (row, text) => expect(chanceSentence(row)).toContain(text));
});

describe("a label that names a group", () => {
  it.each([
    ["Woman", "Female", "Male", true],
    ["Female person", "F", "M", true],
    ["Gentleman", "men", "women", true],
    ["Asian", "Asian", "White", true],
    ["Woman", "Male", "Female", false],
    ["Woman", "White, Female", "Black, Female", false],
    ["Businesswoman", "Female", "Male", false],
    ["Black hair", "Black", "White", false],
    ["Person", "Female", "Male", false],
  ])("%s, more often for %s than %s: %s", (label, group, reference, expected) =>
    expect(onlyNamesGroup(label, { group, reference }, 0.2)).toBe(expected),
  );

  it("is set aside in findings, and stays in the table", async () => {
    const images = people(200, (female, at) => [
      female && at < 0.9 && "Female",
      at < (female ? 0.5 : 0.2) && "Smile",
    ]);
    const [{ findings, tables }] = (await run(study(images, { use: "label-chi-square", ...BY_GENDER })))
      .results;
    expect(findings[1]).toMatch(/^"Smile" is on 50% of Female images and 20% of Male images/);
    expect(findings[2]).toMatch(/^"Female" is set aside/);
    expect(tables.labels.rows[0].label).toBe("Female");
  });

  it("is no disparity by itself", async () => {
    const findings = await findingsOf(
      people(200, (female) => [female && "Woman"]),
      { use: "label-chi-square", ...BY_GENDER },
    );
    expect(findings).toEqual([
      expect.stringMatching(/no clear disparity.*at most 1.9 percentage points/),
      expect.stringContaining("set aside"),
    ]);
  });
});

it.each([
  { use: "label-chi-square" },
  { use: "identification", person: "risk" },
  { use: "conditional-parity", labels: { risk: "truth" } },
])("$use calls rows by the dataset's noun, and a column no judgement of people's", async (metric) => {
  const rows = people(100, (female, at) => [at < (female ? 0.6 : 0.2) && "risk"]);
  const files = study(rows, { ...metric, ...BY_GENDER }, { dataset: { noun: "case" } });
  const [{ findings, methods }] = (await run(files)).results;
  expect(findings.join(" ")).toContain("20% of Male cases");
  expect([...findings, methods].join(" ")).not.toMatch(/image|people/i);
});

it("states no gap for a label that neither group gets", async () => {
  const findings = await findingsOf(
    people(100, () => []),
    { use: "conditional-parity", labels: { risk: "truth" }, ...BY_GENDER },
  );
  expect(findings[0]).toContain("no gap to measure");
});

it("says that a system has no label of a category, and names the labels behind another's gap", async () => {
  const images = people(100, (female, at) => [at < (female ? 0.6 : 0.2) && "hair", at < 0.3 && "chin"]);
  const files = study(
    images,
    { use: "provider-comparison", ...BY_GENDER },
    { codebook: { hair: "body", chin: "body", photo: "other" } },
  );
  files["other.csv"] = csv(images.map((_, at) => ({ id: `i${at}`, label: "photo" })));
  files["audit.yaml"].providers.q = { use: "recorded", file: "other.csv" };
  expect((await run(files)).results[0].findings.join(" ")).toContain(
    'For "body", p gives Female images 0.40 more per image than Male images (led by "hair"), and q gives no label of that kind to anyone.',
  );
});
