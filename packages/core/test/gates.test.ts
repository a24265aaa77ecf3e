import { expect, it } from "vitest";
import { errorsOf, run, study, times } from "#support";

// "smile" is on 80% against 20%; "flag" on half of each.
const IMAGES = times(400, (at) => ({
  gender: at < 200 ? "F" : "M",
  labels: ["photo", ...((at % 5 === 0) === at >= 200 ? ["smile"] : []), ...(at % 2 ? ["flag"] : [])],
}));
const gated = (...gates) =>
  study(
    IMAGES,
    { use: "label-chi-square", group: "gender", reference: "M" },
    {
      gates: Object.fromEntries(
        gates.map((gate, at) => [`g${at}`, { metric: "m", table: "labels", within: [-0.2, 0.2], ...gate }]),
      ),
    },
  );

it.each([
  [[{ where: { label: "Flag" } }], ["pass"], 0],
  [[{ where: { label: "flag" }, within: [-0.05, 0.05] }], ["inconclusive"], 4],
  [[{ where: { label: "smile" }, column: "difference" }], ["fail"], 3],
  [[{}], ["fail"], 3],
  [[{ where: { label: ["flag", "smiel"] } }], ["inconclusive"], 2],
  [[{ where: { label: "flag" }, within: [-0.05, 0.05] }, {}], ["inconclusive", "fail"], 3],
  [[{}, { where: { label: "smiel" } }], ["fail", "inconclusive"], 2],
])("judges %j by the interval", async (gates, verdicts, exitCode) => {
  expect(await run(gated(...gates))).toMatchObject({
    gates: verdicts.map((verdict) => ({ verdict })),
    exitCode,
  });
});

it.each([
  [{ metric: "n" }, /no metric named "n"/],
  [{ table: "label" }, /Did you mean "labels"/],
  [{ table: "groups" }, /no estimate with an interval/],
  [{ column: "rate" }, /main estimate, not "rate"/],
  [{ where: { lable: "x" } }, /no column "lable"/],
  [{ where: { group: "X" } }, /no row with "X" in column "group"/],
  [{ within: [1, 0] }, /first bound/],
  [{ provider: "other" }, /no provider named "other"/],
])("finds the fault in %j before any work", async (gate, cause) => {
  expect(await errorsOf(gated(gate))).toEqual([expect.stringMatching(cause)]);
});

it("names the provider that fails", async () => {
  const files = gated({ where: { label: "smile" } });
  files["even.csv"] = files["labels.csv"].replaceAll("smile", "grin").replaceAll("flag", "smile");
  files["audit.yaml"].providers.even = { use: "recorded", file: "even.csv" };
  expect((await run(files)).gates[0].reason).toMatch(
    /outside -0.2 to 0.2 in 1 of 2 rows, for p\. For label "smile", group "F" against "M", from p, the/,
  );
});

// Newcombe's interval, from the two Wilson intervals: 160 of 200 against 40 of 200, and 100 of 200 in both.
it.each([
  [{}, 'For label "smile", group "F" against "M", the difference is 0.6 (95% interval 0.514 to 0.67).'],
  [{ within: [0.7, 0.9] }, 'The worst is label "photo"'],
  [
    { where: { label: "flag" }, within: [-0.05, 0.05] },
    '"flag", group "F" against "M", the difference is 0 (95% interval -0.0971 to 0.0971). If',
  ],
  [{ where: { label: "smile" }, within: [-0.514, 0.514] }, "(95% interval 0.5139 to"],
])("gives the worst row of %j, with its estimate", async (gate, sentence) => {
  expect((await run(gated(gate))).gates[0].reason).toContain(sentence);
});

it("does not pass a provider that has no such row", async () => {
  const files = gated({ where: { label: "flag" } });
  files["other.csv"] = files["labels.csv"].replaceAll("flag", "banner");
  files["audit.yaml"].providers.other = { use: "recorded", file: "other.csv" };
  expect(await run(files)).toMatchObject({
    exitCode: 4,
    gates: [{ reason: expect.stringContaining("m/other") }],
  });
});

it.each([
  ["flag", [-0.05, 0.05], "pass"],
  ["smile", [-0.56, 0.56], "fail"],
])("says how many more images would decide %s, and so many do", async (label, within, verdict) => {
  const gate = { metric: "m", table: "labels", where: { label }, within };
  const judged = async (copies) =>
    (
      await run(
        study(
          times(copies, () => IMAGES).flat(),
          { use: "label-chi-square", group: "gender", reference: "M" },
          { gates: { g: gate } },
        ),
      )
    ).gates[0];
  const { moreImages, reason } = await judged(1);
  expect(reason).toMatch(new RegExp(`roughly [\\d,]+ more images.*to ${verdict} it`));
  const copies = 1 + moreImages / IMAGES.length;
  expect([
    (await judged(Math.floor(0.7 * copies))).verdict,
    (await judged(Math.ceil(1.1 * copies))).verdict,
  ]).toEqual(["inconclusive", verdict]);
});
