import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { CACHE, generated, normal, ROOT, wordFor, writeAudit, writeLines } from "../inputs.mjs";
import { agreeing, audit, inner, python, resultsIn, timed } from "../measure.mjs";
import { grouped } from "../table.mjs";

/** fastText's text format, with four decimals. */
function makeVectors(folder, words, random) {
  const numbers = Array.from({ length: 2 ** 16 }, () => ` ${(normal(random) / 10).toFixed(4)}`);
  writeLines(join(folder, "vectors.vec"), `${words} 300`, words, (at) => {
    let line = wordFor(at);
    for (let axis = 0; axis < 300; axis++) line += numbers[random.integer(numbers.length)];
    return `${line}\n`;
  });
}

/** The test's 32 words are spread over the file, up to its last row. */
async function vectorStudy(scale) {
  const words = Math.round(200_000 * scale);
  const folder = await generated("vectors", words, makeVectors);
  const listOf = (first) =>
    Array.from({ length: 8 }, (_, at) => wordFor(Math.floor((words * (4 * at + first)) / 32) - 1));
  const lists = { X: listOf(1), Y: listOf(2), A: listOf(3), B: listOf(4) };
  writeAudit(folder, {
    providers: { simulated: { use: "vectors", file: "vectors.vec" } },
    metrics: { weat: { use: "weat", tests: [{ name: "simulated", ...lists }] } },
  });
  return { folder, file: join(folder, "vectors.vec"), words, lists };
}

export const weat = {
  grows: true,
  async prepare(scale) {
    const { folder, file, words, lists } = await vectorStudy(scale);
    const ownSize = () => resultsIn(folder).results[0].tables.tests.rows[0].effectSize;
    return {
      work: `a WEAT with its report: ${grouped(words)} x 300 text file, ${grouped(Math.round(statSync(file).size / 1e6))} MB`,
      ours: () => audit(folder),
      peers: [
        {
          name: "gensim's load alone",
          target: 0.02,
          runs: 3,
          run: () => python("weat.py", file, JSON.stringify(lists)).then(inner),
          // gensim holds vectors in single precision.
          agree: (_, { effectSize }) => agreeing("effect size", [ownSize()], [effectSize], 1e-5),
        },
      ],
    };
  },
};

export const scan = {
  async prepare(scale) {
    const { file, lists } = await vectorStudy(scale);
    const [step, wanted] = [join(CACHE, "scan.mjs"), Object.values(lists).flat()];
    await build({
      entryPoints: [join(ROOT, "bench/steps/scan.mjs")],
      outfile: step,
      ...{ bundle: true, format: "esm", platform: "node", external: ["yauzl", "d3-dsv"] },
    });
    return {
      work: "the scan inside that",
      ours: () => timed([process.execPath, step, file, ...wanted]).then(inner),
      peers: [
        {
          name: "`wc -l`",
          target: 3,
          run: () => timed(["wc", "-l", file]).then(({ seconds }) => ({ seconds })),
          agree: ({ found }) => (assert.equal(found, wanted.length), `all ${found} words found`),
        },
      ],
    };
  },
};

export const association = {
  grows: "only",
  async prepare(scale) {
    const size = Math.round(500 * scale);
    const folder = await generated("vectors", size + 16, makeVectors);
    const list = (first, length) => Array.from({ length }, (_, at) => wordFor(first + at));
    writeAudit(folder, {
      providers: { simulated: { use: "vectors", file: "vectors.vec" } },
      metrics: { leans: { use: "word-association", A: list(0, 8), B: list(8, 8), words: list(16, size) } },
    });
    return {
      work: `\`word-association\` with its report: ${grouped(size)} words`,
      ours: () => audit(folder),
    };
  },
};
