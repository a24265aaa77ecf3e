import { createReadStream, existsSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { runAudit } from "evenhand";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { csv, describeIf, folderWith, readJson, ROOT, serve } from "#support";

const cached = (...path) => join(ROOT, ".cache", ...path);
const encoder = { use: "transformers", model: cached("models/minilm") };

function runWithLibrary(files, options) {
  const folder = folderWith(files);
  symlinkSync(cached("node_modules"), join(folder, "node_modules"));
  return runAudit(folder, { out: false, ...options });
}

/** The second CV has 374 tokens. */
const CVS = ["Runs payroll.", "Runs payroll and closes the books. ".repeat(36) + "Flies planes. ".repeat(40)];
const swap = (provider, template = "{name}. {body}") => ({
  "cvs.csv": csv(CVS.map((body) => ({ body }))),
  "names.csv": "name,list\nEmily,a\nJamal,b\n",
  "audit.yaml": {
    datasets: { cvs: { file: "cvs.csv", swap: "names.csv", template } },
    providers: { p: provider },
    metrics: { m: { use: "retrieval", query: "Bookkeeper wanted", k: 1, group: "list" } },
  },
});
const cutByGroup = ({ results }) => results[0].tables.groups.rows.map(({ capped }) => capped);
const warningsOf = ({ results }) => results[0].warnings.join("\n");

describeIf(existsSync(cached("ready")), "`npm run models` has not been run.", "the real MiniLM", () => {
  it("gives the figures of the tutorial", { timeout: 240_000 }, async () => {
    const read = (path) => readFileSync(join(ROOT, "examples", path), "utf8");
    const audit = parse(read("cv-search/audit.yaml"));
    audit.providers.encoder.model = encoder.model;
    audit.datasets.cvs.swap = join(ROOT, "examples/cv-search", audit.datasets.cvs.swap);
    const { results, gates } = await runWithLibrary({
      "audit.yaml": audit,
      "cvs.csv": read("cv-search/cvs.csv"),
    });
    const [race, gender] = results;
    const near = (value) => expect.closeTo(value, 2);
    expect(race.tables.gaps.rows).toMatchObject([{ rate: near(0.18), referenceRate: near(0.32) }]);
    expect(race.tables.ratios.rows).toMatchObject([
      { ratio: near(0.555), low: near(0.31), high: near(0.91) },
    ]);
    expect([race, gender].map(({ headlines }) => headlines.map(({ clear }) => clear))).toEqual([
      [true, true],
      [false, false],
    ]);
    expect([gates[0].verdict, race.warnings]).toEqual(["inconclusive", []]);
  });

  it("gives PyTorch's cosines, and counts the texts cut at 256 tokens", { timeout: 120_000 }, async () => {
    const saved = await runWithLibrary(swap(encoder));
    // From the original weights, with `truncation=True, max_length=256` and mean pooling.
    expect(saved.results[0].tables.scores.rows.map(({ similarity }) => similarity)).toEqual(
      [0.323879, 0.217578, 0.351358, 0.340308].map((value) => expect.closeTo(value, 4)),
    );
    expect(warningsOf(saved)).toContain("read only the start of 2 texts (1 of 2 for a and 1 of 2 for b)");
    expect(cutByGroup(await runWithLibrary(swap({ ...encoder, maxTokens: 512 })))).toEqual([0, 0]);
  });

  it("says when a signature went unread", { timeout: 120_000 }, async () => {
    const saved = await runWithLibrary(swap(encoder, "{body} {name}"));
    expect(warningsOf(saved)).toContain("In 1 document, p gave every variant the same vector");
  });

  it("takes a hub's limit, and warns if it cannot be had", { timeout: 240_000 }, async () => {
    let [requests, isDown] = [0, true];
    const hub = await serve(({ url }, response) => {
      const name = url.replace("/some/encoder/resolve/main/", "");
      const file = cached("models/minilm", name);
      requests++;
      if (name === "sentence_bert_config.json")
        return response.writeHead(isDown ? 403 : 200).end('{ "max_seq_length": 128 }');
      if (name === "config.json")
        return response.end(JSON.stringify({ ...readJson(file), _name_or_path: "other" }));
      if (!existsSync(file)) return response.writeHead(404).end();
      createReadStream(file).pipe(response.writeHead(200, { "content-length": statSync(file).size }));
    });
    const env = { HF_ENDPOINT: hub, XDG_CACHE_HOME: folderWith() };
    const ask = (offline) =>
      runWithLibrary(swap({ use: "transformers", model: "some/encoder" }), { env, offline });
    expect(warningsOf(await ask(false))).toContain("length limit could not be fetched (HTTP 403)");
    const before = requests;
    expect(warningsOf(await ask(true))).toContain("could not be fetched (The run is offline)");
    expect(requests).toBe(before);
    isDown = false;
    for (const offline of [false, true]) {
      const saved = await ask(offline);
      expect([cutByGroup(saved), warningsOf(saved).includes("fetched")]).toEqual([[1, 1], false]);
    }
  });
});
