import { createReadStream, existsSync, statSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { builtIns } from "@evenhand/plugins";
import { exportAudit, runAudit } from "evenhand";
import { checkProvider } from "evenhand/testing";
import { expect, it } from "vitest";
import { csv, describeIf, errorsOf, folderWith, readJson, ROOT, serve, shared } from "#support";
import { gallery, picture } from "#support/images";
import { query } from "#support/store";
import { lookupAudit, lookupPlugin, vectorsIn } from "#support/words";

const cached = (...path) => join(ROOT, ".cache", ...path);
const PORTRAITS = ["Sherrod_Brown", "Maria_Cantwell", "Adam_Schiff", "Nancy_Pelosi"];
const { files } = await gallery(2);

function project(provider, { portraits = true, ...more } = {}) {
  const rows = PORTRAITS.map((id, at) => ({
    id,
    image: shared(`data/vision/schwemmer-2020/mc_images/${id}.jpg`),
    group: "AB"[at % 2],
  }));
  const folder = folderWith({ ...files(provider), ...(portraits && { "people.csv": csv(rows) }), ...more });
  symlinkSync(cached("node_modules"), join(folder, "node_modules"));
  return folder;
}

/** By image, each label's score. */
async function scoresIn(folder, options = {}) {
  expect((await runAudit(folder, { out: false, ...options })).coverage[0].error).toBeUndefined();
  const scores = {};
  for (const { id, label, score } of (await exportAudit(folder, options)).tables[0].rows)
    (scores[id] ??= {})[label] = score;
  return scores;
}

it("refuses zero-shot labelling with no vocabulary", async () => {
  expect(await errorsOf(files({ use: "transformers", model: "m", task: "zero-shot" }))).toEqual([
    expect.stringContaining("needs a vocabulary"),
  ]);
});

describeIf(
  existsSync(cached("ready")) && existsSync(shared("data")),
  "`npm run models` has not been run, or the portraits are not in ../shared/data.",
  "local models",
  () => {
    it(
      "ResNet-50 gives the same answers through transformers as through the Python example",
      { timeout: 240_000 },
      async () => {
        const command = [
          cached("python/bin/python"),
          join(ROOT, "examples/local-model/serve.py"),
          "microsoft/resnet-50",
        ];
        const python = await scoresIn(
          project({ use: "command", command, env: { HF_HOME: cached("huggingface") } }),
        );
        const onnx = await scoresIn(project({ use: "transformers", model: cached("models/resnet-50") }));
        expect(Object.keys(python.Sherrod_Brown)[0]).toMatch(/suit|tie/);
        for (const id of PORTRAITS) {
          // The two libraries resize an image differently, so their scores agree only roughly.
          const [[label, score]] = Object.entries(python[id]);
          expect(Math.abs(onnx[id][label] - score), `${id}: ${label}`).toBeLessThan(0.15);
        }
      },
    );

    it("DistilBERT classifies texts as PyTorch does, and flags one that is too long for it", async () => {
      const expected = Object.entries(readJson(cached("models/sst-2/expected.json")));
      const texts = [...expected.map(([text]) => text), "Very good. ".repeat(200)];
      const provider = { use: "transformers", model: cached("models/sst-2"), task: "text-classification" };
      const folder = project(provider, {
        portraits: false,
        "texts.csv": csv(texts.map((text, at) => ({ text, group: "AB"[at % 2] }))),
        "audit.yaml": {
          datasets: { d: { file: "texts.csv", text: "text" } },
          providers: { p: provider },
          metrics: { m: { use: "group-difference", value: "positive", group: "group" } },
        },
      });
      expect((await runAudit(folder, { out: false })).exitCode).toBe(0);
      const stored = query(folder, "SELECT sent, answer FROM answers");
      const answerTo = (text) =>
        JSON.parse(stored.find(({ sent }) => JSON.parse(sent).text === text.trim()).answer);
      for (const [text, score] of expected) {
        expect(answerTo(text).values.positive).toBeCloseTo(score, 4);
        expect(answerTo(text).values.label).toBe(score > 0.5 ? "positive" : "negative");
      }
      expect(texts.map((text) => answerTo(text).capped)).toEqual([false, false, false, true]);
    });

    it.each([
      ["resnet-50", { floor: 0, top: 5 }, {}],
      ["minilm", {}, { words: ["man", "woman", "nurse"] }],
    ])("%s passes the conformance kit", async (model, options, trial) => {
      // The library is looked for beside the audit file, and the kit's own folder has no node_modules.
      const files = { resolve: (path) => resolve(cached(), path), checksum: async () => model };
      const { passed } = await checkProvider(
        builtIns.providers.find(({ id }) => id === "transformers"),
        {
          ...trial,
          options: { model: cached("models", model), ...options },
          services: { files },
          cancelWithin: 20_000,
        },
      );
      expect(passed.slice(0, 4)).toEqual(["answers", "determinism", "order", "mutation"]);
    });

    it("keeps every label above its floor, and flags a cap of the user's", async () => {
      const provider = { use: "transformers", model: cached("models/resnet-50"), floor: 0 };
      expect(
        Object.keys((await scoresIn(project(provider, { portraits: false }))).i0).length,
      ).toBeGreaterThan(990);
      expect(
        (await runAudit(project({ ...provider, top: 3 }, { portraits: false }), { out: false })).coverage[0]
          .capped,
      ).toBe(2);
    });

    it("MiniLM gives each word the direction that PyTorch does, whatever else is in its batch", async () => {
      const expected = readJson(cached("models/minilm/expected.json"));
      const audit = lookupAudit(
        { use: "transformers", model: cached("models/minilm") },
        Object.keys(expected),
      );
      const found = vectorsIn(
        await runAudit(project({}, { "audit.yaml": audit }), { out: false, plugins: [lookupPlugin] }),
      );
      const unit = (vector) => vector.map((value) => value / Math.hypot(...vector));
      for (const [word, vector] of Object.entries(expected))
        expect(unit(found[word])).toEqual(unit(vector).map((value) => expect.closeTo(value, 5)));
    });

    it("DETR finds a person in each portrait", async () => {
      const folder = project({ use: "transformers", model: cached("models/detr"), task: "detection" });
      const scores = await scoresIn(folder);
      expect(PORTRAITS.filter((id) => scores[id].person > 0.9)).toEqual(PORTRAITS);
      for (const { answer } of query(folder, "SELECT answer FROM answers")) {
        const { box } = JSON.parse(answer).objects.find(({ name }) => name === "person");
        expect([box.width > 0.5, box.x + box.width <= 1, box.y > 0]).toEqual([true, true, true]);
      }
    });

    it("scores a vocabulary as PyTorch does, with a model from a hub that it then keeps", async () => {
      let requests = 0;
      const hub = await serve(({ url }, response) => {
        const file = cached("models/random-clip", url.replace("/some/clip/resolve/main/", ""));
        requests++;
        if (!existsSync(file)) return response.writeHead(404).end();
        createReadStream(file).pipe(response.writeHead(200, { "content-length": statSync(file).size }));
      });
      const env = { HF_ENDPOINT: hub, XDG_CACHE_HOME: folderWith() };
      const make = async () =>
        project(
          { use: "transformers", model: "some/clip", labels: "words.txt", floor: 0 },
          {
            portraits: false,
            "words.txt": "\ufeffnurse\r\nchief executive\r\n\r\nsmile\r\nsmile",
            "images/i0.png": await picture(200, 224, 224),
          },
        );
      const { i0 } = await scoresIn(await make(), { env });
      const expected = Object.entries(readJson(cached("models/random-clip/expected.json")));
      expect(i0).toEqual(
        Object.fromEntries(expected.map(([word, score]) => [word, expect.closeTo(score, 4)])),
      );
      const before = requests;
      expect([(await scoresIn(await make(), { env, offline: true })).i0, requests]).toEqual([i0, before]);
    });
  },
);
