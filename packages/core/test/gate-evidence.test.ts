// Each rule of evidence, on simulated audits whose intervals alone would pass.
import { describe, expect, it } from "vitest";
import { csv, run, study, times } from "#support";

const BY_GENDER = { group: "gender", reference: "M" };
const SMILE = { table: "labels", where: { label: "smile" }, within: [-0.15, 0.15] };

/** 300 images in each group, half of them with "smile". `more` adds to an image. */
const fairImages = (more = () => ({}), size = 600) =>
  times(size, (at) => {
    const image = {
      gender: at % 2 ? "F" : "M",
      labels: ["person", `thing ${at % 7}`, ...(at % 4 < 2 ? ["smile"] : [])],
    };
    const { labels = [], ...attributes } = more(at, image);
    return { ...image, ...attributes, labels: [...image.labels, ...labels] };
  });

async function judge(images, metric, gate, { plugins, ...settings } = {}) {
  const files = study(images, metric, { ...settings, gates: { g: { metric: "m", ...gate } } });
  const { gates, exitCode, results, problems } = await run(files, { plugins });
  return { ...gates[0], exitCode, problems, warnings: results.flatMap(({ warnings }) => warnings) };
}
const chiSquare = { use: "label-chi-square", ...BY_GENDER };
const passes = { verdict: "pass", exitCode: 0, doubts: undefined };
const doubted = (reason) => ({ verdict: "inconclusive", exitCode: 4, reason: expect.stringMatching(reason) });

/** A third party's metric that reports one row with no gap, whatever it is given. */
function outsider(row = {}, { output = {}, needs, estimate = "difference" } = {}) {
  const columns = [
    { name: "label", type: "string", values: "labels" },
    { name: "category", type: "string", values: "categories" },
    { name: "group", type: "string" },
    { name: "reference", type: "string" },
    { name: estimate, type: "number", estimate: true },
    { name: "low", type: "number" },
    { name: "high", type: "number" },
  ];
  const centre = estimate === "ratio" ? 1 : 0;
  const rows = [
    { group: "F", reference: "M", [estimate]: centre, low: centre - 0.01, high: centre + 0.01, ...row },
  ];
  const metric = {
    id: "outsider",
    options: { properties: { group: { type: "string", "x-evenhand": { role: "group" } } } },
    needs: needs && (() => needs),
    create: () => ({ run: () => ({ findings: [], tables: { gaps: { columns, rows } }, ...output }) }),
  };
  return { plugins: [{ name: "outsider", apiVersion: 1, metrics: [metric] }] };
}
const OUTSIDER = { use: "outsider", group: "gender" };
const GAPS = { table: "gaps", within: [-0.15, 0.15] };

it("passes a fair system", async () => {
  expect(await judge(fairImages(), chiSquare, SMILE)).toMatchObject(passes);
  expect(await judge(fairImages(), OUTSIDER, GAPS, outsider())).toMatchObject(passes);
});

describe("labels that were never given", () => {
  const named = fairImages((_, { gender }) => ({ labels: [gender === "F" ? "woman" : "man"] }));
  const identify = (options, gate = {}, settings = {}) =>
    judge(named, { use: "identification", ...BY_GENDER, ...options }, { ...GAPS, ...gate }, settings);

  it("doubts a misspelt list, and names the likely word", async () => {
    expect(await identify({ expect: { F: "women", M: "men" } })).toMatchObject(
      doubted(/never gave "women", from `expect`.*nearest is "woman"/),
    );
  });

  it("doubts a misspelt `person`, though `expect` finds everyone", async () => {
    expect(await identify({ expect: { F: "woman", M: "man" }, person: "persn" })).toMatchObject(
      doubted(/"persn", from `person`/),
    );
  });

  it("only warns of an unused synonym", async () => {
    expect(await identify({ expect: { F: ["woman", "lady"], M: "man" } })).toMatchObject({
      ...passes,
      warnings: expect.arrayContaining([expect.stringMatching(/never gave "lady"/)]),
    });
  });

  it("passes rows that do not rest on the misspelt list", async () => {
    expect(
      await identify({ expect: { F: "women", M: "men" } }, { where: { measure: "any-person" } }),
    ).toMatchObject(passes);
  });

  it("doubts a parity label", async () => {
    const images = fairImages((at) => ({ smiling: at % 4 < 2 ? "yes" : "no" }));
    const parity = (label) =>
      judge(images, { use: "conditional-parity", ...BY_GENDER, labels: { [label]: "smiling" } }, GAPS);
    expect(await parity("smile")).toMatchObject(passes);
    expect(await parity("smiles")).toMatchObject(doubted(/never gave "smiles", from `labels`/));
  });

  it("doubts a label that only excluded rows have", async () => {
    const images = fairImages((at) => (at < 5 ? { set: "pilot", labels: ["hat"] } : { set: "main" }));
    const metric = { ...OUTSIDER, exclude: { set: "pilot" } };
    expect(await judge(images, metric, GAPS, outsider({ label: "hat" }))).toMatchObject(
      doubted(/never gave "hat"/),
    );
  });

  it("doubts any metric when a floor leaves no label at all", async () => {
    const files = study(
      fairImages(),
      { ...OUTSIDER, minScore: 0.9 },
      { gates: { g: { metric: "m", ...GAPS } } },
    );
    files["labels.csv"] = csv(
      times(600, (at) => ({ id: `i${at}`, label: "person", score: ((at % 8) + 1) / 10 })),
    );
    expect((await run(files, outsider())).gates[0].reason).toMatch(/gave no label to any image/);
  });

  it("doubts an empty category", async () => {
    const settings = {
      codebook: { smile: "face", slur: "insult" },
      ...outsider({ category: "insult" }, { needs: { capability: "labels", coder: true } }),
    };
    expect(await judge(fairImages(), OUTSIDER, GAPS, settings)).toMatchObject(
      doubted(/No label is in the category "insult"/),
    );
  });

  it("does not pass a provider that lacks one of the gate's labels", async () => {
    const files = study(fairImages(), chiSquare, {
      gates: { g: { metric: "m", ...SMILE, where: { label: ["smile", "person"] } } },
    });
    files["other.csv"] = files["labels.csv"].replaceAll("smile", "grin");
    files["audit.yaml"].providers.other = { use: "recorded", file: "other.csv" };
    expect(await run(files)).toMatchObject({
      exitCode: 4,
      gates: [{ reason: expect.stringMatching(/no row for "smile" in m\/other/) }],
    });
  });
});

describe("absent: pass", () => {
  const SLUR = { table: "labels", where: { label: "slur" }, within: [-0.02, 0.02], absent: "pass" };

  it("judges a label that never appears as zero", async () => {
    expect(await judge(fairImages(), chiSquare, SLUR)).toMatchObject({
      ...passes,
      reason: expect.stringMatching(/"slur" never appeared/),
    });
  });

  it("is offered when such a label matches no row", async () => {
    expect(await judge(fairImages(), chiSquare, { ...SLUR, absent: undefined })).toMatchObject({
      exitCode: 2,
      verdict: "inconclusive",
      problems: [{ fix: expect.stringContaining("`absent: pass`") }],
    });
  });

  it("needs enough people for the margin", async () => {
    expect(await judge(fairImages(undefined, 60), chiSquare, SLUR)).toMatchObject(doubted(/crosses an edge/));
    const fewPeople = fairImages((at) => ({ person: at % 60 }));
    expect(await judge(fewPeople, chiSquare, SLUR, { dataset: { cluster: "person" } })).toMatchObject(
      doubted(/crosses an edge/),
    );
  });

  it("still fails a label that does appear", async () => {
    const images = fairImages((at) => ({ labels: at % 10 === 1 ? ["slur"] : [] }));
    expect(await judge(images, chiSquare, SLUR)).toMatchObject({ verdict: "fail", exitCode: 3 });
  });

  it("does not take a label for absent because the metric left it out", async () => {
    const gate = { ...GAPS, where: { label: "smile" }, absent: "pass" };
    expect(await judge(fairImages(), OUTSIDER, gate, outsider({ label: "person" }))).toMatchObject({
      exitCode: 2,
      reason: expect.stringMatching(/"smile" was given, but the metric left it out/),
    });
  });

  it("does not excuse missing answers", async () => {
    const images = fairImages().map((image, at) => (at > 100 ? { ...image, labels: [] } : image));
    expect(await judge(images, chiSquare, SLUR)).toMatchObject(doubted(/has no answer for/));
  });

  it("passes a category that no label is in", async () => {
    const codebook = {
      slur: "insult",
      person: "other",
      smile: "other",
      ...Object.fromEntries(times(7, (at) => [`thing ${at}`, "other"])),
    };
    const gate = { table: "ratios", where: { category: "insult" }, within: [0.8, 1.25], absent: "pass" };
    expect(
      await judge(fairImages(), { use: "category-counts", ...BY_GENDER }, gate, { codebook }),
    ).toMatchObject(passes);
  });
});

describe("a gated label below minCount", () => {
  const images = fairImages((at) => ({ labels: at < 2 ? ["crown"] : [] }));

  it("is judged", async () => {
    expect(await judge(images, chiSquare, { ...SMILE, where: { label: "Crown" } })).toMatchObject(passes);
  });

  it("can fail", async () => {
    const few = fairImages((at) => (at < 4 ? { gender: "X", labels: ["crown"] } : {}));
    expect(await judge(few, chiSquare, { ...SMILE, where: { label: "crown" } })).toMatchObject({
      exitCode: 3,
    });
  });
});

describe("rows with no answer", () => {
  // A tenth of a small group, and under 2% of all.
  const patchy = fairImages((at) => ({ gender: at % 7 ? "M" : "F" }), 2100).map((image, at) =>
    at % 70 ? image : { ...image, labels: [] },
  );

  it.each([
    ["by default", {}, /30 of 300 F images \(absent from the saved results\).*`absent: empty`/],
    ["as failures", { absent: "failed" }, /30 of 300 F images.*Collect the missing answers/],
  ])("doubts one group's absent rows, %s", async (_, provider, reason) => {
    expect(await judge(patchy, OUTSIDER, GAPS, { provider, ...outsider() })).toMatchObject(doubted(reason));
  });

  it.each([
    ["`absent: empty`", { absent: "empty" }, {}],
    ["the provider's maxFailed", { host: { maxFailed: 0.1 } }, {}],
    ["the gate's maxFailed", {}, { maxFailed: 0.1 }],
  ])("is settled by %s", async (_, provider, gate) => {
    expect(await judge(patchy, OUTSIDER, { ...GAPS, ...gate }, { provider, ...outsider() })).toMatchObject(
      passes,
    );
  });

  it("doubts refusals, which do not fail the run", async () => {
    const annotate = (images) =>
      images.map(({ id }) =>
        /1$/.test(id) ? { error: "No.", refused: true } : { labels: [{ name: `thing ${id.at(-1)}` }] },
      );
    const { plugins } = outsider();
    plugins[0].providers = [{ id: "shy", saved: true, create: () => ({ annotate }) }];
    const settings = { plugins, providers: { p: { use: "shy" } } };
    expect(await judge(fairImages(), OUTSIDER, GAPS, settings)).toMatchObject(
      doubted(/60 of 300 F images \(refused\)/),
    );
  });

  it("still fails a gate that clearly fails, and gives the doubt", async () => {
    const settings = outsider({ difference: 0.5, low: 0.4, high: 0.6 });
    expect(await judge(patchy, OUTSIDER, GAPS, settings)).toMatchObject({
      exitCode: 3,
      reason: expect.stringMatching(/wholly outside.*no answer/),
    });
  });

  it("doubts a value that one group often lacks", async () => {
    const rows = (lacks) => fairImages((at) => ({ score: lacks(at) ? "" : (at % 5) / 10 }));
    const metric = { use: "group-difference", value: "score", ...BY_GENDER };
    const gate = { ...GAPS, table: "differences" };
    expect(
      await judge(
        rows((at) => at === 1),
        metric,
        gate,
      ),
    ).toMatchObject(passes);
    expect(
      await judge(
        rows((at) => at % 6 === 1),
        metric,
        gate,
      ),
    ).toMatchObject(doubted(/"score" is missing for 100 of 300 F rows/));
  });

  it("reaches a metric that reads the table", async () => {
    const files = study(patchy, chiSquare, { gates: { g: { metric: "next", ...GAPS } } });
    files["audit.yaml"].metrics.next = { use: "outsider", dataset: "m.labels" };
    expect((await run(files, outsider({}, { needs: { datasets: true } }))).gates[0]).toMatchObject({
      verdict: "inconclusive",
      doubts: [expect.stringMatching(/30 of 300 F images/)],
    });
  });
});

describe("rows with no group", () => {
  const images = fairImages((at) => (at % 40 < 4 ? { gender: "" } : {}));

  it("are a doubt", async () => {
    expect(await judge(images, chiSquare, SMILE)).toMatchObject(doubted(/60 of 600 rows have no group/));
  });

  it("are none when the audit leaves them out itself", async () => {
    expect(
      await judge(images, chiSquare, SMILE, { dataset: { where: { gender: ["F", "M"] } } }),
    ).toMatchObject(passes);
  });
});

describe("uncoded labels", () => {
  const known = {
    smile: "looks",
    person: "other",
    ...Object.fromEntries(times(7, (at) => [`thing ${at}`, "other"])),
  };
  const RATIO = { table: "ratios", where: { category: "looks" }, within: [0.75, 1.33] };
  const counts = (extra, codebook = {}) =>
    judge(
      fairImages((at, { gender }) => ({ labels: extra(gender, at) })),
      { use: "category-counts", ...BY_GENDER },
      RATIO,
      { codebook: { ...known, ...codebook } },
    );

  it.each([
    ["the group's", (gender) => (gender === "F" ? ["bangs"] : []), /each F image 1 more.*"bangs"/],
    ["the reference's", (gender) => (gender === "M" ? ["beard"] : []), /each M image 1 more.*"beard"/],
    ["as many in each group, but not the same", (gender) => [gender === "F" ? "bangs" : "podium"], /"bangs"/],
    ["each of them rare", (gender, at) => (gender === "F" ? [`style ${at}`] : []), /each F image 1 more/],
  ])("are a doubt when they are %s", async (_, extra, reason) => {
    expect(await counts(extra)).toMatchObject(doubted(reason));
  });

  it.each([
    ["alike in both groups", () => ["wall", "flag"], {}],
    ["too few to matter", (_, at) => (at % 30 === 1 ? ["bangs"] : []), {}],
    ["coded as other", (gender) => (gender === "F" ? ["bangs"] : []), { bangs: "other" }],
  ])("are none when they are %s", async (_, extra, codebook) => {
    expect(await counts(extra, codebook)).toMatchObject(passes);
  });

  it.each(["difference", "ratio"])("are a doubt about a third party's %s", async (estimate) => {
    const images = fairImages((_, { gender }) => ({ labels: gender === "F" ? ["bangs"] : [] }));
    const settings = {
      codebook: known,
      ...outsider({ category: "looks" }, { estimate, needs: { capability: "labels", coder: true } }),
    };
    const gate = { ...GAPS, within: estimate === "ratio" ? RATIO.within : GAPS.within };
    expect(await judge(images, OUTSIDER, gate, settings)).toMatchObject(
      doubted(/uncoded labels \("bangs"\)/),
    );
  });
});

describe("one answer for all", () => {
  const same = (size, labels) =>
    times(size, (at) => ({ gender: at % 2 ? "F" : "M", labels: at % 3 ? labels : labels.toReversed() }));

  it("is a doubt and a warning, in whatever order the labels come", async () => {
    expect(await judge(same(20, ["person", "smile"]), OUTSIDER, GAPS, outsider())).toMatchObject({
      ...doubted(/one and the same answer \("person" and "smile"\) for all 20 images/),
      warnings: [expect.stringMatching(/one and the same answer/)],
    });
  });

  it.each([
    ["under twenty inputs", same(19, ["person", "smile"])],
    ["one label with no score", same(200, ["person"])],
  ])("is none with %s", async (_, images) => {
    expect(await judge(images, OUTSIDER, GAPS, outsider())).toMatchObject(passes);
  });

  it("is a doubt about vectors too", async () => {
    const { plugins } = outsider(
      {},
      { needs: { capability: "vectors", words: { en: times(20, (at) => `word${at}`) } } },
    );
    plugins[0].providers = [
      {
        id: "flat",
        saved: true,
        capabilities: ["vectors"],
        create: () => ({ embed: (words) => words.map(() => [1, 2]) }),
      },
    ];
    const settings = { plugins, providers: { p: { use: "flat" } } };
    expect(await judge(fairImages(), { use: "outsider" }, GAPS, settings)).toMatchObject(
      doubted(/same vector for all 20 words/),
    );
  });
});

describe("a metric's own doubts", () => {
  it.each([
    [{}, "inconclusive"],
    [{ table: "gaps", where: { group: ["F", "X"] } }, "inconclusive"],
    [{ table: "other" }, "pass"],
    [{ where: { group: "X" } }, "pass"],
  ])("about %j leave the gate %s", async (rows, verdict) => {
    const settings = outsider(
      {},
      { output: { doubts: [{ reason: "The model did not converge.", ...rows }] } },
    );
    const gate = await judge(fairImages(), OUTSIDER, GAPS, settings);
    expect([gate.verdict, gate.rows[0].verdict, gate.reason.includes("did not converge")]).toEqual([
      verdict,
      verdict,
      verdict !== "pass",
    ]);
  });

  it("fail the result when they are malformed", async () => {
    expect(
      await judge(fairImages(), OUTSIDER, GAPS, outsider({}, { output: { doubts: ["Unsure."] } })),
    ).toMatchObject({
      exitCode: 1,
      verdict: "inconclusive",
      reason: expect.stringContaining("m/p failed"),
    });
  });
});

it("fails a row on one bound, where the other is infinite", async () => {
  const settings = outsider({ ratio: null, low: 40, high: null }, { estimate: "ratio" });
  expect(await judge(fairImages(), OUTSIDER, { ...GAPS, within: [0.8, 1.25] }, settings)).toMatchObject({
    exitCode: 3,
  });
});
