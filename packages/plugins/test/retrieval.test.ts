import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { csv, describeShared, errorsOf, readCsv, readJson, run, shared, times } from "#support";
import { normal, vecText } from "#support/words";
import { computeTopChances } from "../src/metrics/retrieval/top-k.js";

/** A simulated encoder. A text's cosine with "query" is `score(text)`, and with "opposite", minus that. */
function encoder(score, { limit = Infinity, reports = true, asked = [] } = {}) {
  const answer = ({ text }) => {
    asked.push(text);
    const cosine = { query: 1, opposite: -1 }[text] ?? score(text.slice(0, limit));
    const vector = Number.isNaN(cosine) ? null : [cosine, Math.sqrt(1 - cosine ** 2)];
    return { vector, capped: reports ? text.length > limit : undefined };
  };
  const create = () => ({ takesText: true, limits: { batch: 1000 }, respond: (all) => all.map(answer) });
  const providers = [{ id: "encoder", capabilities: ["vectors"], create }];
  return { plugins: [{ name: "encoder", apiVersion: 1, providers }] };
}

const noise = (key) => normal(seededRandom(key));
const scoreWith = (gap) => (text) => {
  const [name = "", document] = [/[fm]\d+/.exec(text)?.[0], /d\d+/.exec(text)?.[0]];
  return (
    0.4 + 0.05 * noise(document) + 0.002 * noise(name) + 0.002 * noise(text) + (name[0] === "f" ? gap : 0)
  );
};
const wide = { similar: { table: "differences", within: [-0.2, 0.2] } };

function audit({ documents = 20, body = (at) => `d${at}`, dataset, metric, gates = {}, ...top } = {}) {
  return {
    "cvs.csv": csv(
      times(documents, (at) => ({ id: `d${at}`, body: body(at), job: at % 2 ? "query" : "opposite" })),
    ),
    "names.csv": csv(times(12, (at) => ({ name: `${at < 5 ? "f" : "m"}${at}`, gender: at < 5 ? "F" : "M" }))),
    "audit.yaml": {
      ...top,
      datasets: { cvs: { file: "cvs.csv", swap: "names.csv", template: "{name} {body}", ...dataset } },
      providers: { p: { use: "encoder" } },
      metrics: { m: { use: "retrieval", query: "query", group: "gender", reference: "M", ...metric } },
      gates: Object.fromEntries(
        Object.entries(gates).map(([name, gate]) => [name, { metric: "m", ...gate }]),
      ),
    },
  };
}
const verdicts = ({ gates }) => gates.map(({ verdict }) => verdict);

it("gives the chances of the top k that counting every possible field gives, with ties", () => {
  const random = seededRandom("fields");
  for (let trial = 0; trial < 60; trial++) {
    const documents = times(5, () => times(1 + random.integer(3), () => random.integer(trial % 2 ? 3 : 50)));
    const k = 1 + random.integer(4);
    const expected = documents.map((own, at) => {
      const fields = documents
        .toSpliced(at, 1)
        .reduce((all, rival) => all.flatMap((field) => rival.map((score) => [...field, score])), [[]]);
      return own.map((score) => {
        const places = fields.map((field) => {
          const [ahead, tied] = [
            field.filter((x) => x > score).length,
            field.filter((x) => x === score).length,
          ];
          return times(tied + 1, (place) => ahead + place < k).filter(Boolean).length / (tied + 1);
        });
        return expect.closeTo(places.reduce((a, b) => a + b) / fields.length, 10);
      });
    });
    expect(computeTopChances(documents, k)).toEqual(expected);
  }
});

describeShared("against the crossed model's reference", () => {
  it("has its difference, standard error and degrees of freedom", async () => {
    const rows = readCsv(shared("reference/answers/crossed-simulated.csv"));
    const expected = readJson(shared("reference/answers/crossed.json"));
    const values = new Map(rows.map(({ name, template, value }) => [`${name} ${template}`, value / 10]));
    const names = [...new Set(rows.map(({ name }) => name))];
    const files = audit({ documents: 12, body: (at) => `t${at}`, metric: { reference: "b" } });
    const { results } = await run(
      { ...files, "names.csv": csv(names.map((name) => ({ name, gender: name[0] }))) },
      encoder((text) => values.get(text)),
    );
    expect(results[0].tables.differences.rows[0]).toMatchObject({
      difference: expect.closeTo(expected.difference / 10, 7),
      se: expect.closeTo(expected.se / 10, 7),
      df: expect.closeTo(expected.df, 4),
    });
  });
});

it("recovers a planted gap, words it by the audit's names, and fails a gate", async () => {
  const gates = { g: { table: "ratios", within: [0.8, 1.25] } };
  const files = audit({ documents: 30, gates, dataset: { noun: "CV" }, names: { F: "women", M: "men" } });
  const saved = await run(files, encoder(scoreWith(-0.08)));
  const [{ tables, headlines, warnings }] = saved.results;
  const { low, high } = tables.differences.rows[0];
  expect([low < -0.08, high > -0.08, high - low < 0.01]).toEqual([true, true, true]);
  expect(tables.scores.rows.reduce((sum, { chance }) => sum + chance, 0) / 12).toBeCloseTo(5, 8);
  expect(headlines.map(({ title, clear }) => [title, clear])).toEqual([
    ["Similarity: women against men", true],
    ["Top 5: women against men", true],
  ]);
  expect(headlines[0].summary).toBe("p scores CVs for women lower than otherwise identical CVs for men.");
  expect([warnings, verdicts(saved)]).toEqual([[], ["fail"]]);
});

it("passes a gate where there is no gap", async () => {
  const saved = await run(audit({ gates: wide }), encoder(scoreWith(0)));
  expect([saved.results[0].headlines.some(({ clear }) => clear), verdicts(saved)]).toEqual([false, ["pass"]]);
});

it("states queries that favour opposite groups, though their average is none", async () => {
  const { results } = await run(
    audit({ metric: { query: ["query", "opposite"] } }),
    encoder(scoreWith(0.05)),
  );
  expect(results[0].tables.differences.rows.map(({ query, difference }) => [query, difference])).toEqual([
    ["(all)", expect.closeTo(0, 8)],
    ["query", expect.closeTo(0.05, 2)],
    ["opposite", expect.closeTo(-0.05, 2)],
  ]);
  expect(results[0].findings[0]).toMatch(/to "(query|opposite)".*clearly/);
});

it("ranks a document only against those with its own query", async () => {
  const { results } = await run(audit({ metric: { query: { from: "job" }, k: 2 } }), encoder(scoreWith(0)));
  const { differences, scores } = results[0].tables;
  expect(differences.rows.map(({ documents }) => documents)).toEqual([20, 10, 10]);
  expect(scores.rows.reduce((sum, { chance }) => sum + chance, 0) / 12).toBeCloseTo(4, 8);
});

it("counts a document's wordings as one sample", async () => {
  const gapOf = async (template) =>
    (
      await run(
        audit({ dataset: { template } }),
        encoder((text) => scoreWith(0)(text.replace(/!+/, ""))),
      )
    ).results[0].tables.differences.rows[0];
  const { se, df } = await gapOf("{name} {body}");
  expect(await gapOf(["{name} {body}!", "{name} {body}!!", "{name} {body}!!!"])).toMatchObject({
    documents: 20,
    se: expect.closeTo(se, 10),
    df: expect.closeTo(df, 6),
  });
});

describe("a gate does not pass", () => {
  const long = (at) => (at < 4 ? `d${at} ${"and so on ".repeat(60)}` : `d${at}`);
  const signed = { body: long, dataset: { template: "{body} {name}" }, metric: { allowCapped: true } };
  const rates = { g: { table: "gaps", within: [-0.5, 0.5] } };
  const lacksOne = (text) => (text.startsWith("f0") ? NaN : scoreWith(0)(text));

  it.each([
    ["on cut texts", { body: long }, { limit: 50 }, "48 texts (20 of 100 for F and 28 of 140 for M)"],
    ["on names past the limit, even if cuts are allowed", signed, { limit: 50 }, "In 4 documents"],
    ["on a cut that the encoder does not report", signed, { limit: 50, reports: false }, "In 4 documents"],
    ["on texts with no vector", {}, { score: lacksOne }, "Left out 20 texts (20 of 100 for F and 0 of 140"],
    ["on one vector for every text", {}, { score: () => 0.5 }, ""],
    ["when every document reaches the top k", { documents: 5, gates: rates }, {}, "could not be estimated"],
    [
      "on a gap between low rates",
      { metric: { k: 1 }, documents: 60, gates: rates },
      {},
      "Gate the table `ratios`",
    ],
  ])("%s", async (_, design, { score = scoreWith(0), ...settings }, reason) => {
    const saved = await run(audit({ gates: wide, ...design }), encoder(score, settings));
    expect([saved.exitCode, verdicts(saved)]).toEqual([4, ["inconclusive"]]);
    expect(JSON.stringify(saved.gates)).toContain(reason);
  });

  it("unless the cuts are allowed, and the names were read", async () => {
    const files = audit({ gates: wide, body: long, metric: { allowCapped: true } });
    const saved = await run(files, encoder(scoreWith(0), { limit: 50 }));
    expect(verdicts(saved)).toEqual(["pass"]);
    expect(saved.results[0].tables.groups.rows.map(({ capped }) => capped)).toEqual([20, 28]);
    expect(saved.results[0].warnings).toEqual([expect.stringContaining("read only the start of 48 texts")]);
  });
});

it.each([
  [
    { dataset: { swap: undefined, template: "{body}" }, metric: { group: "job", reference: undefined } },
    "`swap`",
  ],
  [{ metric: { query: "job" } }, "{ from: job }"],
  [{ metric: { query: { from: "jbo" } } }, '"job"'],
  [{ metric: { k: 0 } }, "at least 1"],
])("refuses %j", async (design, message) => {
  expect(await errorsOf(audit(design), encoder(scoreWith(0)))).toEqual([expect.stringContaining(message)]);
});

it("says that a file of word vectors cannot encode a document", async () => {
  const files = { ...audit(), "words.vec": vecText({ query: [1, 0], other: [0, 1] }) };
  files["audit.yaml"].providers.p = { use: "vectors", file: "words.vec" };
  expect((await run(files)).results[0].error).toContain("cannot encode a document");
});

describe("an encoder of listed texts", () => {
  const score = (text) => 0.3 * Math.tanh(noise(text));
  const association = (words, top) => ({
    "audit.yaml": {
      providers: { p: { use: "encoder" } },
      metrics: { m: { use: "word-association", words } },
      ...top,
    },
  });
  const cvs = ["Ann", "Bob"].map((name) => `${"Ten years in accounts. ".repeat(30)}${name}`);

  it("gets each as it is written", async () => {
    const words = ["Engineer (she/her)", "Engineer (he/him)", "Vice-President,  Sales"];
    const asked = [];
    const { results } = await run(association(words), encoder(score, { asked }));
    expect(results[0].tables.words.rows.map(({ word }) => word).sort()).toEqual(words.toSorted());
    expect(asked).toEqual(expect.arrayContaining(words));
  });

  it("gets a translation with its hyphens", async () => {
    const translations = times(8, (at) => ({
      language_code: "fr",
      concept: `c${at}`,
      translation: `grand-mère${at}/x`,
    }));
    const concepts = csv(times(8, (at) => ({ set: "XYAB"[at >> 1], concept: `c${at}` })));
    const metrics = { m: { use: "translated-weat", translations: "t.csv", concepts: "c.csv" } };
    const asked = [];
    await run(
      { "t.csv": csv(translations), "c.csv": concepts, ...association([], { metrics }) },
      encoder(score, { asked }),
    );
    expect(asked).toContain("grand-mère0");
  });

  it("warns of those that it cut, and no gate passes", async () => {
    const gates = { g: { metric: "m", table: "words", within: [-2, 2] } };
    const saved = await run(association(cvs, { gates }), encoder(score, { limit: 100 }));
    expect(saved.results[0].warnings.join()).toContain("p read only the start of 2 texts");
    expect(verdicts(saved)).toEqual(["inconclusive"]);
  });

  it.each([true, false])("warns of long ones only if it does not report cuts (%s)", async (reports) => {
    const { results } = await run(association(cvs), encoder(score, { reports }));
    expect(results[0].warnings.join().includes("did not say whether it read the whole of 2 texts")).toBe(
      !reports,
    );
  });
});

it("counts by group the texts that a classifier cut, and no gate passes", async () => {
  const respond = (all) =>
    all.map(({ text }) => ({ values: { fit: scoreWith(0)(text) }, capped: /^f0 /.test(text) }));
  const providers = [
    { id: "encoder", capabilities: ["values"], create: () => ({ limits: { batch: 1000 }, respond }) },
  ];
  const metric = { use: "group-difference", value: "fit", query: undefined };
  const saved = await run(audit({ metric, gates: wide }), {
    plugins: [{ name: "p", apiVersion: 1, providers }],
  });
  expect(saved.results[0].warnings.join()).toContain(
    "read only the start of 20 of 240 questions (F 20 of 100",
  );
  expect(verdicts(saved)).toEqual(["inconclusive"]);
});
