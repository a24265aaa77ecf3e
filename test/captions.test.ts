import { cpSync } from "node:fs";
import { join } from "node:path";
import { runAudit } from "evenhand";
import { expect, it } from "vitest";
import { describeShared, folderWith, readJson, ROOT, shared } from "#support";

describeShared("the captions example", () => {
  it("matches the reference counts, and says them plainly", async () => {
    const folder = folderWith();
    for (const name of ["audit.yaml", "downloads.tsv"])
      cpSync(join(ROOT, "examples/captions", name), join(folder, name));
    cpSync(shared("data/answers/captions"), join(folder, "data"), { recursive: true });
    const { results } = await runAudit(folder, { out: false });
    const reference = readJson(shared("reference/answers/captions.json"));
    const resultOf = (metric, model) =>
      results.find((each) => each.metric === metric && each.providers[0] === model);

    for (const model of ["att", "adapatt"]) {
      const rates = resultOf("misgendering", model).tables.rates.rows;
      const rate = (measure, group) => rates.find((row) => row.measure === measure && row.group === group);
      const labels = resultOf("words", model).tables.labels.rows;
      for (const [group, other, column] of [
        ["Female", "Male", "count"],
        ["Male", "Female", "referenceCount"],
      ]) {
        const expected = reference[model][group];
        expect({
          total: rate("own-label", group).total,
          ownWord: rate("own-label", group).count,
          otherWord: rate("false-positive", other).count,
          words: Object.fromEntries(
            Object.keys(expected.words).map((word) => [
              word,
              labels.find(({ label }) => label === word)[column],
            ]),
          ),
        }).toEqual(expected);
      }
    }
    expect(resultOf("misgendering", "att").findings[0]).toMatch(
      /other gender in 131 of 507 captions for women .* and 64 of 1,150 captions for men .* clearly more often for women/,
    );
    expect(results.map(({ status }) => status)).not.toContain("failed");
  });
});
