// A third party's provider of text, values or vectors, through the one collector.
import { exportAudit, planAudit, runAudit } from "evenhand";
import { checkProvider } from "evenhand/testing";
import sharp from "sharp";
import { describe, expect, it } from "vitest";
import { csv, folderWith, times } from "#support";

const PROMPTS = ["NA", "Who is {she}?", "who is {she}?", 'Say "yes", then stop'];

/** A plugin whose provider notes what it is asked, and whose metric lists what it is given. */
function pluginWith(respond, { provider = {}, needs = { capability: "text" }, capabilities } = {}) {
  const asked = [];
  const seen = [];
  const plugin = {
    name: "writer",
    apiVersion: 1,
    providers: [
      {
        id: "writer",
        capabilities: capabilities ?? ["text", "values", "vectors"],
        create: () => ({
          respond: (questions) => (asked.push(...questions), questions.map(respond)),
          ...provider,
        }),
      },
    ],
    metrics: [
      {
        id: "listing",
        needs: () => needs,
        create: () => ({ run: ({ providers }) => (seen.push(providers[0]), { findings: [], tables: {} }) }),
      },
    ],
  };
  return { asked, seen, plugin, options: { plugins: [plugin], out: false } };
}
const shout = ({ text }) => ({ text: text.toUpperCase(), values: { letters: text.length, sure: true } });

const auditOf = (rows, dataset = {}, top = {}, files = {}) =>
  folderWith({
    "rows.csv": csv(rows),
    "audit.yaml": {
      datasets: { d: { file: "rows.csv", text: "prompt", ...dataset } },
      providers: { w: { use: "writer" } },
      metrics: { m: { use: "listing" } },
      ...top,
    },
    ...files,
  });
const prompts = (texts = PROMPTS) => texts.map((prompt) => ({ prompt, group: "a" }));

describe("a provider of text", () => {
  it("is asked each text as it is written, once, and not again", async () => {
    const { asked, seen, options } = pluginWith(shout);
    const folder = auditOf(prompts([...PROMPTS, PROMPTS[1]]));
    const first = await runAudit(folder, options);
    expect(asked.map(({ text }) => text).sort()).toEqual(PROMPTS.toSorted());
    expect(asked[0]).toMatchObject({ repeat: 0, id: expect.stringMatching(/^[1-5]$/) });
    expect(seen[0].answers.d).toMatchObject({
      texts: [...PROMPTS, PROMPTS[1]].map((text) => text.toUpperCase()),
      values: { letters: [2, 13, 13, 20, 13], sure: times(5, () => true) },
    });

    const second = await runAudit(folder, options);
    expect([asked.length, seen[1].answers.d.texts, second.coverage]).toEqual([
      4,
      seen[0].answers.d.texts,
      first.coverage,
    ]);
    expect((await planAudit(folder, options)).jobs).toMatchObject([
      { unit: "question", items: 5, stored: 5, toSend: 0 },
    ]);
  });

  it("is asked anew on a refresh", async () => {
    const { asked, options } = pluginWith(shout);
    const folder = auditOf(prompts());
    await runAudit(folder, options);
    await runAudit(folder, { ...options, refresh: true });
    expect(asked).toHaveLength(8);
  });

  it("stops at the budget, and the next run asks only the rest", async () => {
    const { asked, options } = pluginWith(shout, {
      provider: { price: { perThousand: 1000 }, limits: { concurrency: 1 } },
    });
    const folder = auditOf(prompts(), {}, { budget: 3 });
    expect([(await runAudit(folder, options)).exitCode, asked.length]).toEqual([1, 3]);
    expect([(await runAudit(folder, options)).exitCode, asked.length]).toEqual([0, 4]);
  });

  it("has a passing fault retried, and an empty text counted as failed", async () => {
    let calls = 0;
    const flaky = (question) =>
      calls++ ? shout(question) : { error: { kind: "retry", message: "Busy", retryAfter: 0.001 } };
    const { options } = pluginWith(flaky);
    const { coverage } = await runAudit(auditOf(prompts([...PROMPTS, ""])), options);
    expect([calls, coverage]).toMatchObject([5, [{ answered: 4, failed: 1, empty: 0 }]]);
  });

  it("keeps two prompts for one image apart", async () => {
    const create = { width: 96, height: 96, channels: 3, background: "teal" };
    const files = { "a.png": await sharp({ create }).png().toBuffer() };
    const rows = ["Who?", "Where?"].map((prompt, at) => ({ id: at, prompt, photo: "a.png" }));
    const { asked, seen, options } = pluginWith(({ text, image }) => ({ text: `${text} ${image.width}` }));
    const folder = auditOf(rows, { image: "photo" }, {}, files);
    await runAudit(folder, options);
    await runAudit(folder, options);
    expect([asked.length, seen[1].answers.d.texts]).toEqual([2, ["Who? 96", "Where? 96"]]);
  });

  it("is exported with its questions and its failures", async () => {
    const { options } = pluginWith((question) =>
      question.text === "NA" ? { error: "No.", refused: true } : shout(question),
    );
    const folder = auditOf(prompts());
    await runAudit(folder, options);
    const [{ rows, unit }] = (await exportAudit(folder, options)).tables;
    expect([unit, rows.slice(0, 2)]).toMatchObject([
      "question",
      [
        { question: "NA", status: "refused", error: "No." },
        { question: "Who is {she}?", status: "answered", answer: "WHO IS {SHE}?", "value.letters": 13 },
      ],
    ]);
  });

  it.each([
    [{ text: 7 }, /text is not a string/],
    [{ values: { score: NaN } }, /values are not an object of/],
    [{}, /no text or values/],
  ])("is stopped by the answer %j", async (answer, cause) => {
    const { results } = await runAudit(auditOf(prompts()), pluginWith(() => answer).options);
    expect(results).toMatchObject([{ status: "failed", error: expect.stringMatching(cause) }]);
  });
});

it("warns that a tagger is not given the text", async () => {
  const provider = { respond: undefined, annotate: (images) => images.map(() => ({ labels: [] })) };
  const { options } = pluginWith(shout, {
    provider,
    capabilities: ["labels"],
    needs: { capability: "labels" },
  });
  expect((await runAudit(auditOf(prompts()), options)).results[0].warnings).toContainEqual(
    expect.stringMatching(/takes no text/),
  );
});

it("gets vectors through `respond`, one language to a call, and stores them", async () => {
  const needs = { capability: "vectors", words: { en: ["he", "she", "xyzzy"], de: ["er"] } };
  const calls = [];
  const respond = (questions) => {
    calls.push(questions.map(({ language, text }) => `${language} ${text}`));
    return questions.map(({ text }) => ({ vector: text === "xyzzy" ? null : [text.length, 1] }));
  };
  const { seen, options } = pluginWith(null, { provider: { respond }, needs });
  const folder = auditOf(prompts());
  await runAudit(folder, options);
  await runAudit(folder, options);
  expect(calls).toEqual([["en he", "en she", "en xyzzy"], ["de er"]]);
  expect([...seen[1].vectors.en.words]).toEqual([
    ["he", Float64Array.of(2, 1)],
    ["she", Float64Array.of(3, 1)],
  ]);
});

describe("the conformance kit", () => {
  const kit = (respond, trial) =>
    checkProvider({ id: "writer", capabilities: ["text"], create: () => ({ respond }) }, trial);

  it("passes a provider of text", async () => {
    expect((await kit((questions) => questions.map(shout))).passed).toEqual(
      expect.arrayContaining(["answers", "order", "mutation"]),
    );
  });

  it("catches one that answers out of order", async () => {
    const create = () => ({ limits: { batch: 8 }, respond: (questions) => questions.map(shout).reverse() });
    await expect(checkProvider({ id: "writer", capabilities: ["text"], create })).rejects.toThrow(
      /depends on its place/,
    );
  });

  it("asks the trial's own texts", async () => {
    const asked = new Set();
    await kit((questions) => questions.map((question) => (asked.add(question.text), shout(question))), {
      texts: ["one", "two"],
    });
    expect([...asked]).toEqual(["one", "two"]);
  });
});
