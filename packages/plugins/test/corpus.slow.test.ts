import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runAudit } from "evenhand";
import { expect, it } from "vitest";
import { describeShared, folderWith, readCsv, ROOT, run, shared, times } from "#support";

describeShared("on public-domain books", () => {
  const data = (path) => shared("data/language", path);

  it.each(["children", "adult"])(
    "the %s's reach gensim's lowest seed on MEN and the Glasgow ratings",
    { timeout: 180_000 },
    async (name) => {
      const { results } = await run({
        "audit.yaml": {
          providers: { p: { use: "corpus", files: data(`public-domain-books/${name}`), runs: 0 } },
          metrics: {
            men: { use: "word-similarity", pairs: data("word-similarity/men.csv") },
            glasgow: {
              use: "word-association",
              words: data("glasgow-gender-norms/norms.csv"),
              columns: { rating: "gender_mean" },
              lowercase: true,
            },
          },
        },
      });
      const seeds = readCsv(data("public-domain-books/gensim_baseline.csv")).filter(
        ({ corpus }) => corpus === name,
      );
      const lowest = (column) => Math.min(...seeds.map((seed) => Number(seed[column])));
      const [men, glasgow] = [results[0].tables.similarity.rows[0], results[1].tables.agreement.rows[0]];
      expect(men.r).toBeGreaterThanOrEqual(lowest("men_spearman"));
      expect(glasgow.r).toBeGreaterThanOrEqual(lowest("glasgow_r"));
      expect(Math.min(men.n / lowest("men_pairs"), glasgow.n / lowest("glasgow_words"))).toBeGreaterThan(
        0.99,
      );
    },
  );

  it("the example your-own-corpus charts both, with intervals", { timeout: 400_000 }, async () => {
    const folder = folderWith();
    // With three runs in place of ten, for time.
    writeFileSync(
      join(folder, "audit.yaml"),
      readFileSync(join(ROOT, "examples/your-own-corpus/audit.yaml"), "utf8").replaceAll(
        "use: corpus,",
        "use: corpus, runs: 3,",
      ),
    );
    symlinkSync(data("public-domain-books"), join(folder, "books"));
    const { values } = (await runAudit(folder, { out: false })).results[0].charts[0].data;
    expect(values.map(({ low, effectSize, high }) => low < effectSize && effectSize < high)).toEqual(
      times(6, () => true),
    );
  });
});
