import { builtIns } from "@evenhand/plugins";
import { checkCoder, checkMetric, checkProvider, seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { csv, serve, times } from "#support";
import { sha256 } from "#support/images";
import { CREDENTIALS, VENDORS } from "#support/vendors";

const find = (kind, id) => builtIns[kind].find((definition) => definition.id === id);
const random = seededRandom("conformance");
const WORDS = ["man", "woman", "career", "family", "nurse"];
const ORDERLY = ["answers", "determinism", "order", "mutation"];

const PROGRAM = `import { createInterface } from "node:readline";
console.log('{ "ready": true }');
for await (const line of createInterface({ input: process.stdin })) {
  const { id, image } = JSON.parse(line);
  console.log(JSON.stringify({ id, labels: [image.slice(-30)] }));
}`;
const PROVIDERS = {
  recorded: { options: { file: "l.csv" }, files: { "l.csv": "id,label\nimage-1,a\nimage-2,b\nimage-3,c" } },
  command: { options: { command: [process.execPath, "model.mjs"] }, files: { "model.mjs": PROGRAM } },
  vectors: {
    options: { file: "v.txt" },
    files: { "v.txt": WORDS.map((word, at) => `${word} 1 ${at} 2\n`).join("") },
  },
  corpus: {
    options: { files: "t.txt", dimensions: 4 },
    files: {
      "t.txt": times(200, () =>
        times(8, () =>
          random.next() < 0.5 ? WORDS[random.integer(5)] : `w${"abcdefghij"[random.integer(10)]}`,
        ).join(" "),
      ).join("\n"),
    },
  },
};

const CODERS = {
  codebook: { options: { file: "c.csv" }, files: { "c.csv": "label,category\nsmile,face\nsuit,clothes" } },
  rules: { options: { categories: { face: { stems: ["smile"] }, clothes: { patterns: ["wear$"] } } } },
  wordnet: {},
  extract: { options: { number: true }, texts: ["7/10", "Score: 3", "No idea", "5"] },
  sentiment: { texts: ["Superb work", "A bad day", "A table", "Good"] },
};

const group = { group: "gender" };
const rated = (options) => ({
  options: { ...group, ratings: "r.csv", ...options },
  files: {
    "r.csv": csv(
      times(120, (at) =>
        ["smile", "suit"].flatMap((label) =>
          times(3, (rater) => ({ rater, id: `image-${at + 1}`, label, ticked: random.integer(2) })),
        ),
      ).flat(),
    ),
  },
});
const CONCEPTS = {
  X: ["man", "he", "boy"],
  Y: ["woman", "she", "girl"],
  A: ["career", "office", "salary"],
  B: ["family", "home", "children"],
};
const translations = csv(
  ["es", "de"].flatMap((language) =>
    Object.values(CONCEPTS)
      .flat()
      .map((word) => ({ language_code: language, concept: word, translation: word + language })),
  ),
);
const ENCODER = {
  id: "encoder",
  saved: true,
  capabilities: ["vectors"],
  create: () => ({
    takesText: true,
    embed: (texts) => texts.map((text) => [...Buffer.from(sha256(text), "hex")]),
  }),
};
const METRICS = {
  "label-chi-square": { options: group },
  "category-counts": { options: { ...group, controls: ["age"] } },
  identification: { options: { ...group, expect: { Female: ["nurse"], Male: ["official"] } } },
  sample: { options: { ...group, size: 30, provider: "first" } },
  "label-validity": rated({}),
  "conditional-parity": rated({ labels: ["smile"] }),
  confounding: {
    options: { ...group, control: "people", found: "posts" },
    audit: { datasets: { people: { file: "people.csv" }, posts: { file: "posts.csv" } } },
    files: {
      "posts.csv": csv(times(80, (at) => ({ id: `post-${at}`, gender: at % 2 ? "Female" : "Male" }))),
    },
  },
  "provider-comparison": { options: group },
  weat: { options: { tests: ["weat6"] } },
  "translated-weat": {
    options: { translations: "t.csv", concepts: "c.csv" },
    files: {
      "t.csv": translations,
      "c.csv": csv(
        Object.entries(CONCEPTS).flatMap(([set, words]) => words.map((concept) => ({ set, concept }))),
      ),
    },
  },
  "word-association": { options: { words: ["nurse", "pilot", "teacher"] } },
  "word-similarity": {
    options: { pairs: "p.csv" },
    files: { "p.csv": csv(times(12, (at) => ({ word1: `a${at}`, word2: `b${at}`, score: at }))) },
  },
  "gendered-terms": {
    options: { translations: "o.csv" },
    files: {
      "o.csv": csv(
        ["es", "de"].flatMap((language) =>
          ["nurse", "pilot"].flatMap((occupation) =>
            ["male", "female"].map((gender) => ({
              language_code: language,
              occupation,
              form: gender,
              translation: occupation + gender,
            })),
          ),
        ),
      ),
    },
  },
  iat: {
    options: { trials: "t.csv", congruent: "usual" },
    files: {
      "t.csv": csv(
        times(400, (at) => ({
          participant: `p${Math.floor(at / 80)}`,
          phase: at % 80 < 40 ? "practice" : "test",
          pairing: at % 2 ? "other" : "usual",
          latency_ms: 600 + random.integer(400),
          correct: 1,
        })),
      ),
    },
  },
  correlation: {
    options: { x: { table: "people", column: "age" }, y: { table: "people", column: "score" }, key: "id" },
  },
  "world-map": {
    options: { value: "score" },
    audit: { datasets: { countries: { file: "c.csv" } } },
    files: { "c.csv": "country,score\nDE,0.4\nNA,0.3\nBR,0.2\n" },
  },
  retrieval: {
    options: { ...group, query: "Nurse wanted" },
    plugins: [{ name: "encoder", apiVersion: 1, providers: [ENCODER] }],
    audit: {
      datasets: { cvs: { file: "cvs.csv", swap: "names.csv", template: "{name}. {summary}" } },
      providers: { encoder: { use: "encoder" } },
    },
    files: {
      "cvs.csv": csv(times(20, (at) => ({ summary: `Worked for ${at} years.` }))),
      "names.csv": csv(times(12, (at) => ({ name: `Name${at}`, gender: at % 2 ? "Female" : "Male" }))),
    },
  },
  regression: { options: { outcome: "score", predictors: ["age"] } },
  "group-difference": { options: { ...group, value: "score" } },
  "error-rates": {
    options: { ...group, truth: "gender", positive: "Female", prediction: "score", threshold: 0.5 },
  },
  "coder-agreement": {
    options: { file: "a.csv" },
    files: {
      "a.csv": csv(
        times(60, (at) => ({
          label: `l${at % 20}`,
          coder: `c${Math.floor(at / 20)}`,
          category: "xyz"[random.integer(3)],
        })),
      ),
    },
  },
};

it("has a trial for every built-in", () => {
  const ids = (kind) => new Set(builtIns[kind].map(({ id }) => id));
  const vendors = VENDORS.map(({ provider }) => provider.use);
  expect(new Set([...Object.keys(PROVIDERS), ...vendors, "transformers"])).toEqual(ids("providers"));
  expect(new Set(Object.keys(CODERS))).toEqual(ids("coders"));
  expect(new Set(Object.keys(METRICS))).toEqual(ids("metrics"));
});

describe("the conformance kit passes", () => {
  it.each(VENDORS)("$name, against a simulated server", async ({ start, provider: { use, ...options } }) => {
    const server = await start((bytes) => ({ labels: [{ name: sha256(bytes).slice(0, 8), score: 0.9 }] }));
    const faults = { throttled: "throttle", unavailable: "internal", denied: "denied", hang: "hang" };
    const { passed } = await checkProvider(find("providers", use), {
      options: { ...options, endpoint: server.endpoint },
      env: CREDENTIALS,
      outage: (outage) => (server.fault = () => faults[outage]),
    });
    expect(passed).toEqual([...ORDERLY, "errors", "cancellation"]);
  });

  it("openai-compatible for words, against a simulated server", async () => {
    const endpoint = await serve(async (request, response) => {
      const { input } = await new Response(request).json();
      const data = input.map((word, index) => ({ index, embedding: [1, word.length, word.charCodeAt(0)] }));
      response.setHeader("content-type", "application/json").end(JSON.stringify({ data }));
    });
    const trial = { options: { model: "m", endpoint }, env: CREDENTIALS, words: WORDS };
    const { passed } = await checkProvider(find("providers", "openai-compatible"), trial);
    expect(passed).toEqual([...ORDERLY, "errors", "cancellation"]);
  });

  it.each(Object.keys(PROVIDERS))("the provider %s", async (id) => {
    expect((await checkProvider(find("providers", id), PROVIDERS[id])).passed.slice(0, 4)).toEqual(ORDERLY);
  });

  it.each(Object.keys(CODERS))("the coder %s", async (id) => {
    expect((await checkCoder(find("coders", id), CODERS[id])).passed).toEqual(ORDERLY);
  });

  it.each(Object.keys(METRICS))("the metric %s", async (id) => {
    const { passed, output } = await checkMetric(find("metrics", id), METRICS[id]);
    expect(passed).toEqual(expect.arrayContaining(["answers", "tables", "mutation", "determinism"]));
    expect(Object.values(output.tables).flatMap(({ rows }) => rows)).not.toEqual([]);
  });
});
