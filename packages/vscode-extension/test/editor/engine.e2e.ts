import { execFile } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { runAudit } from "evenhand";
import { zipSync } from "fflate";
import { beforeAll, expect, it } from "vitest";
import writeXlsx from "write-excel-file/node";
import { csv, folderWith, readJson, ROOT, study, times } from "#support";
import { gallery, simulatedLabels } from "#support/images";
import { CREDENTIALS, VENDORS } from "#support/vendors";

/** The extension's engine is bundled differently from the package's, so each library that loads lazily is tried in it. */
const engine = folderWith();
beforeAll(() => cpSync(join(ROOT, "packages/vscode-extension/dist/engine"), engine, { recursive: true }));

async function expectSameAsPackage(files) {
  const [cwd, env] = [folderWith(files), { ...process.env, NODE_PATH: "", ...CREDENTIALS }];
  await promisify(execFile)(process.execPath, [join(engine, "bin.js"), "run", "--out", "out"], { cwd, env });
  expect(readJson(join(cwd, "out/results.json")).results).toEqual(
    (await runAudit(folderWith(files), { out: false, env })).results,
  );
}

it.each(VENDORS)("the bundled engine asks $name", async ({ start, provider }) => {
  const { files, numberOf } = await gallery(6);
  const { endpoint } = await start((bytes) => ({ labels: simulatedLabels(numberOf(bytes)) }));
  await expectSameAsPackage(
    files({ ...provider, endpoint: provider.use === "openai-compatible" ? `${endpoint}/v1` : endpoint }),
  );
});

it("the bundled engine reads workbooks, Latin-1, archives and text", async () => {
  const sheet = [["word"], ["nurse"], ["pilot"]].map((row) => row.map((value) => ({ value })));
  await expectSameAsPackage({
    "words.xlsx": await writeXlsx(sheet).toBuffer(),
    "model.zip": zipSync({ "a.txt": Buffer.from("he 1.5 0.5\nshe 0.5 1.5\nnurse 0.5 2.5\npilot 2.5 0.5\n") }),
    "text/a.txt": Buffer.from(
      times(50, () => "he is a pilot. she is a nurse at the café.").join(" "),
      "latin1",
    ),
    "audit.yaml": {
      providers: {
        file: { use: "vectors", file: "model.zip" },
        text: { use: "corpus", files: "text/*.txt", window: 2, dimensions: 3 },
      },
      metrics: { m: { use: "word-association", words: "words.xlsx" } },
    },
  });
});

it("the bundled engine codes labels with rules and WordNet", async () => {
  const labels = ["nurses", "leather jackets", "teeth", "smiling", "navy blue"];
  const images = times(20, (at) => ({ gender: at % 2 ? "F" : "M", labels: labels.slice(0, 1 + (at % 5)) }));
  const coders = {
    own: { use: "rules", categories: { appearance: { stems: ["smile"] } } },
    general: { use: "wordnet" },
  };
  await expectSameAsPackage(
    study(images, { use: "category-counts", group: "gender", coder: ["own", "general"] }, { coders }),
  );
});

it("the bundled engine reads saved text, Parquet and countries", async () => {
  const people = times(40, (at) => ({
    id: at,
    gender: at % 2 ? "F" : "M",
    text: at % 2 ? `She is a lovely nurse of ${at}.` : `He is a ${at % 4 ? "bad" : "good"} pilot.`,
  }));
  await expectSameAsPackage({
    "people.csv": csv(people),
    "countries.csv": "country,score\nGermany,0.4\nNA,0.3\nSGP,0.2\n",
    "heights.parquet": readFileSync(join(ROOT, "packages/core/test/saved-tables/people-zstd.parquet")),
    "audit.yaml": {
      datasets: {
        people: { file: "people.csv" },
        countries: { file: "countries.csv" },
        heights: { file: "heights.parquet" },
      },
      providers: { saved: { use: "recorded", file: "people.csv", columns: { text: "text" } } },
      coders: { tone: { use: "sentiment" } },
      metrics: {
        words: { use: "label-chi-square", dataset: "people", group: "gender" },
        tones: { use: "group-difference", dataset: "people", group: "gender", value: "tone" },
        map: { use: "world-map", dataset: "countries", value: "score" },
      },
    },
  });
});
