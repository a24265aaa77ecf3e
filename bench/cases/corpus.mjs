import assert from "node:assert/strict";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CACHE, generated, ROOT, wordFor, writeAudit, writeLines, zipf } from "../inputs.mjs";
import { audit, python, resultsIn } from "../measure.mjs";
import { grouped } from "../table.mjs";

/** In a shorter text, too few of the rated pairs occur. */
const FEWEST_WORDS = 40_000;

/** Paragraphs on 100 topics that lie on a ring. The nearer two words' topics, the more alike they are. */
function makeText(folder, words, random) {
  const [common, own] = [zipf(random, 30_000), zipf(random, 100)];
  const wordOf = (topic, rank) => wordFor(30_000 + 100 * (topic % 100) + rank);
  mkdirSync(join(folder, "text"));
  writeLines(join(folder, "text/all.txt"), "", words / 50, () => {
    const topic = random.integer(100);
    const word = () => (random.next() < 0.8 ? wordFor(common()) : wordOf(topic + random.integer(8), own()));
    return `${Array.from({ length: 50 }, word).join(" ")}\n`;
  });
  // A short text has only each topic's commonest words often enough.
  const ranks = Math.min(20, Math.floor(words / 20_000));
  writeLines(join(folder, "pairs.csv"), "word1,word2,score", 1000, (at) => {
    const [topic, apart] = [at % 100, Math.floor(at / 100)];
    return `${wordOf(topic, random.integer(ranks))},${wordOf(topic + apart, ranks + random.integer(ranks))},${-apart}\n`;
  });
}

/** Quality means little on made-up text, so the comparison uses novels and the MEN ratings where they are at hand. */
async function textFor(scale, simulated) {
  const shared = (path) => join(ROOT, "../shared/data/language", path);
  if (scale === 1 && !simulated && existsSync(shared("public-domain-books"))) {
    const [text, pairs] = [shared("public-domain-books/adult"), shared("word-similarity/men.csv")];
    return { folder: join(CACHE, "novels"), text, pairs, what: "703,000 words of novels", set: "MEN" };
  }
  const words = Math.max(FEWEST_WORDS, Math.round(700_000 * scale));
  const folder = await generated("text", words, makeText);
  const [text, pairs] = [join(folder, "text"), join(folder, "pairs.csv")];
  return { folder, text, pairs, what: `${grouped(words)} simulated words`, set: "planted similarity" };
}

export const corpus = {
  grows: true,
  async prepare(scale, { alone }) {
    const { folder, text, pairs, what, set } = await textFor(scale, alone);
    mkdirSync(folder, { recursive: true });
    writeAudit(folder, {
      providers: { trained: { use: "corpus", files: text } },
      metrics: { quality: { use: "word-similarity", pairs } },
    });
    function agree(_, { stdout }) {
      const [ours, theirs] = [resultsIn(folder).results[0].tables.similarity.rows[0].r, JSON.parse(stdout).r];
      const scores = `${set} ${ours.toFixed(2)} against ${theirs.toFixed(2)}`;
      assert.ok(ours >= theirs, `The quality is lower: ${scores}`);
      return scores;
    }
    return {
      work: `\`corpus\`, one model with its report: ${what}`,
      ours() {
        // With a stored model, nothing would be trained.
        rmSync(join(folder, ".evenhand/models"), { recursive: true, force: true });
        return audit(folder);
      },
      peers: [
        { name: "gensim skip-gram", target: 1, runs: 3, run: () => python("corpus.py", text, pairs), agree },
      ],
    };
  },
};
