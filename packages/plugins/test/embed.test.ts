import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { planAudit, runAudit } from "evenhand";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { cli, folderWith, serve } from "#support";
import { lookupAudit, lookupPlugin, vectorsIn } from "#support/words";

const options = { out: false, plugins: [lookupPlugin] };
const encode = (input) => [input.length, input.codePointAt(0) / 3];

/** OpenAI's embeddings API, answering out of order, as it may. `fails` picks the requests that get a 400. */
async function server(fails = () => false) {
  const asked = [];
  const address = await serve(async (request, response) => {
    const { input, model } = JSON.parse(await text(request));
    const [status, body] =
      request.url !== "/v1/embeddings" || fails(input)
        ? [400, { error: { message: "Bad input." } }]
        : [200, { model, data: input.map((each, index) => ({ index, embedding: encode(each) })).reverse() }];
    if (status === 200) asked.push(...input);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  return { asked, provider: { use: "openai-compatible", model: "simulated", endpoint: `${address}/v1` } };
}

describe("openai-compatible", () => {
  it("averages over the templates, and asks only for words that the store lacks", async () => {
    const { asked, provider } = await server();
    const audit = (words) => lookupAudit({ ...provider, templates: ["{}!", "{} is $& here"] }, words);
    const folder = folderWith({ "audit.yaml": audit(["cat", "$&"]) });
    expect(vectorsIn(await runAudit(folder, options))).toEqual({ cat: [9, 33], "$&": [8, 12] });
    writeFileSync(join(folder, "audit.yaml"), stringify(audit(["cat", "fox"])));
    expect((await planAudit(folder, options)).jobs).toMatchObject([
      { unit: "word", items: 2, stored: 1, toSend: 1 },
    ]);
    asked.length = 0;
    const second = await runAudit(folder, options);
    expect(asked).toEqual(["fox!", "fox is $& here"]);
    expect((await runAudit(folder, { ...options, offline: true })).results).toEqual(second.results);
  });

  it("does not let a word that failed pass for one that the model lacks", async () => {
    const { provider } = await server((input) => input.includes("fox"));
    const audit = lookupAudit({ ...provider, host: { batch: 1 } }, ["cat", "fox"]);
    const { exitCode, results } = await runAudit(folderWith({ "audit.yaml": audit }), options);
    expect([exitCode, results[0].status, results[0].error]).toEqual([
      1,
      "failed",
      expect.stringContaining("Bad input"),
    ]);
  });

  it("exports vectors that `vectors` reads to the same results", async () => {
    const { provider } = await server();
    const audit = (p) => ({
      providers: { p },
      metrics: {
        m: { use: "word-association", words: ["nurse", "=1+1", "-ing", "a, b", "NA", "chief executive"] },
      },
    });
    const cwd = folderWith({
      "audit.yaml": audit(provider),
      "replay.audit.yaml": audit({ use: "vectors", file: "export/p.csv" }),
    });
    const live = await runAudit(cwd, options);
    expect((await cli(["export"], { cwd })).code).toBe(0);
    expect(readFileSync(join(cwd, "export/p.csv"), "utf8")).not.toMatch(/^"?=/m);
    // Only a file gives its words a rank.
    const unranked = ({ results }) =>
      JSON.stringify(results[0].tables, (key, value) => (key === "rank" ? null : value));
    expect(unranked(await runAudit(join(cwd, "replay.audit.yaml"), options))).toBe(unranked(live));
  });
});

describe("command", () => {
  const program = (vectors) => ({
    "encode.mjs": `import { createInterface } from "node:readline";
      for await (const line of createInterface({ input: process.stdin })) {
        const { id, texts, language } = JSON.parse(line);
        console.log(JSON.stringify({ id, vectors: ${vectors} }));
      }`,
    "audit.yaml": lookupAudit(
      { use: "command", command: [process.execPath, "encode.mjs"], features: ["vectors"] },
      ["cat", "unknown"],
    ),
  });

  it("sends texts with their language, and takes null for a missing word", async () => {
    const folder = folderWith(
      program(`texts.map((text) => text === "unknown" ? null : [text.length, language === "en" ? 1 : 0])`),
    );
    expect(vectorsIn(await runAudit(folder, options))).toEqual({ cat: [3, 1] });
  });

  it.each([
    ["[[1, 2]]", "one vector for each"],
    ['[[1, 2], ["1", 2]]', "not a list of numbers"],
    ["[[1, 2], [1, 2, 3]]", "different sizes"],
  ])("fails on the answer %s", async (vectors, message) => {
    expect((await runAudit(folderWith(program(vectors)), options)).results[0].error).toContain(message);
  });
});
