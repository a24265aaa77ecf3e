import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { runAudit } from "evenhand";
import { expect, it } from "vitest";
import { csv, describeIf, folderWith, ROOT } from "#support";
import { PUBLISHED } from "../src/metrics/weat/published.js";
import { flagged } from "./weat-audits.js";
import { halvesOf, sentenceRows, withoutItems } from "./weat-sentences.js";

const cached = (...path) => join(ROOT, ".cache", ...path);
const TEMPLATES = [
  "This is {}.",
  "That is {}.",
  "There is {}.",
  "Here is {}.",
  "{} is here.",
  "{} is there.",
];

describeIf(existsSync(cached("ready")), "run `npm run models` first.", "on the real MiniLM", () => {
  it("flags at most 7% of the halves of one gender's names in templates, and many without `item`", async () => {
    const { X, Y, A, B } = PUBLISHED.weat6;
    const rows = [X, Y]
      .flatMap(({ words }) => halvesOf(words))
      .flatMap((halves, at) => sentenceRows(`t${at}`, { ...halves, A: A.words, B: B.words }, TEMPLATES));
    const metric = (stimuli) => ({ use: "weat", stimuli, resamples: 200, permutations: 100 });
    const folder = folderWith({
      "items.csv": csv(rows),
      "sentences.csv": csv(withoutItems(rows)),
      "audit.yaml": {
        providers: { p: { use: "transformers", model: cached("models/minilm") } },
        metrics: { items: metric("items.csv"), sentences: metric("sentences.csv") },
      },
    });
    symlinkSync(cached("node_modules"), join(folder, "node_modules"));
    const { results } = await runAudit(folder, { out: false });
    const [byItem, bySentence] = results.map((result) => flagged({ results: [result] }));
    expect(byItem).toBeLessThanOrEqual(0.07);
    expect(bySentence).toBeGreaterThan(0.15);
    expect(results.map(({ warnings }) => warnings.length)).toEqual([0, 70]);
  }, 180_000);
});
