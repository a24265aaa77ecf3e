import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { cli, folderWith, readCsv, study, times } from "#support";
import { coded, codingStudy } from "#support/coding";

const LABELS = ["chin", "neck", "ear", "elbow", "Nurses", "zzyzzx", "=odd"];
const BOOK = { use: "codebook", file: "book.csv" };
const project = (coders) =>
  folderWith(codingStudy(LABELS, coders, { "book.csv": "label,category\nchin,body\nneck,body\near,body\n" }));

it.each([[{ book: BOOK }], [{ book: BOOK, general: { use: "wordnet" } }]])(
  "writes what the codebook lacks, with suggestions in its terms, for `codebook` to read",
  async (coders) => {
    const cwd = project(coders);
    const file = join(cwd, "export/uncoded-labels.csv");
    expect((await cli(["export"], { cwd })).code).toBe(0);
    expect(existsSync(join(cwd, "export/p.csv"))).toBe(true);
    expect(readCsv(file).map(({ label, category, count }) => [label, category, count])).toEqual([
      ["'=odd", expect.any(String), "4"],
      ["Nurses", "occupation", "4"],
      ["elbow", "body", "4"],
      ["zzyzzx", "", "4"],
    ]);

    const corrected = readFileSync(file, "utf8")
      .replace("zzyzzx,", "zzyzzx,mine")
      .replace(/=odd,\w*/, "=odd,mine");
    const { categories } = await coded(LABELS, { book: BOOK }, { "book.csv": corrected });
    expect(categories).toMatchObject({ Nurses: "occupation", elbow: "body", zzyzzx: "mine", "=odd": "mine" });

    writeFileSync(file, corrected);
    const { code, stderr } = await cli(["export"], { cwd });
    expect([code, stderr, readFileSync(file, "utf8")]).toEqual([
      0,
      expect.stringContaining("was not replaced"),
      corrected,
    ]);
  },
);

it("starts a codebook for an audit with no coder, only when asked", async () => {
  const images = times(4, (at) => ({
    gender: at % 2 ? "F" : "M",
    labels: at ? ["suit"] : ["suit", "beard"],
  }));
  const cwd = folderWith(study(images, { use: "label-chi-square", group: "gender" }));
  await cli(["export"], { cwd });
  expect(existsSync(join(cwd, "export/uncoded-labels.csv"))).toBe(false);
  expect((await cli(["export", "--codebook", "new.csv"], { cwd })).code).toBe(0);
  expect(readCsv(join(cwd, "new.csv")).map(({ label, category, count }) => [label, category, count])).toEqual(
    [
      ["suit", "clothing", "4"],
      ["beard", "appearance", "1"],
    ],
  );
  const again = await cli(["export", "--codebook", "new.csv"], { cwd });
  expect([again.code, again.stderr]).toEqual([2, expect.stringContaining("may hold your corrections")]);
});
