import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { previewsIn } from "@evenhand/report";
import { runAudit } from "evenhand";
import sharp from "sharp";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { folderWith, study, times } from "#support";
import { picture } from "#support/images";
import { report } from "../src/commands/report.js";
import { writePaperFiles } from "../src/paper-folder.js";
import { choosePaths } from "../src/previews.js";
import { createEventPrinter } from "../src/progress.js";

const rows = times(12, (at) => ({
  group: "AB"[at % 2],
  photo: `${at}.png`,
  labels: at % 2 ? ["hat"] : ["tie"],
}));
const folder = folderWith({
  ...study(rows, { use: "label-chi-square", group: "group", minCount: 1 }, { dataset: { image: "photo" } }),
  "0.png": await picture(0, 600, 300),
  "1.png": "not a picture",
});
const { out } = await runAudit(folder);
const read = (...path) => readFileSync(join(...path), "utf8");

let printed;
beforeEach(() => {
  printed = [];
  for (const stream of [process.stdout, process.stderr])
    vi.spyOn(stream, "write").mockImplementation((text) => printed.push(text));
});
afterEach(() => vi.restoreAllMocks());

it("saves a small preview of each image, or why there is none", async () => {
  const previews = previewsIn(read(out, "report-images.js"));
  const { width, height } = await sharp(
    Buffer.from(previews["0.png"].url.split(",")[1], "base64"),
  ).metadata();
  expect([width, height]).toEqual([192, 96]);
  expect([previews["1.png"], previews["2.png"]]).toEqual([{ fault: "unreadable" }, { fault: "missing" }]);
});

it("gives a small group its share of a large run's previews", () => {
  const [paths, codes] = [times(100, String), times(100, (at) => Number(at >= 98))];
  const datasets = [{ paths, groups: [{ codes }], answers: [{}] }];
  expect(choosePaths({ datasets }, 5)).toEqual(["0", "98", "1", "99", "2"]);
});

it("writes a paper and a single file, whose previews outlive the images", async () => {
  const { url } = previewsIn(read(out, "report-images.js"))["0.png"];
  rmSync(join(folder, "0.png"));
  const [paper, singleFile] = [join(folder, "paper"), join(folder, "mail.html")];
  expect(await report(folder, { paper, singleFile })).toBe(0);
  expect(readdirSync(paper)).toEqual(
    expect.arrayContaining(["table-m-p-labels.tex", "tables.xlsx", "methods.md", "references.bib"]),
  );
  expect(read(singleFile)).toContain(url);
  expect(printed.join("")).toContain("Send it only to people who may see them.");
  expect(read(out, "report.html")).not.toMatch(/image\/webp|0\.png/);
});

it.each([
  [{ singleFile: join(folder, "people.csv") }, /must end in \.html/],
  [{ singleFile: join(out, "report.html") }, /the run's own report/],
  [{ paper: join(folder, "people.csv") }, /this is a file/],
])("refuses a place that would lose something (%#)", (flags, message) =>
  expect(report(folder, flags)).rejects.toThrow(message),
);

it("replaces and removes only the paper's files that nobody has edited", async () => {
  const paper = folderWith({ "references.bib": "mine" });
  const write = (files) => writePaperFiles(paper, new Map(Object.entries(files)));
  await expect(write({ "methods.md": "1", "references.bib": "1" })).rejects.toThrow(
    /overwritten: references.bib/,
  );
  expect(readdirSync(paper)).toEqual(["references.bib"]);

  await write({ "methods.md": "1", "table-a.tex": "1", "table-b.tex": "1" });
  writeFileSync(join(paper, "table-b.tex"), "edited");
  await write({ "methods.md": "2" });
  expect(existsSync(join(paper, "table-a.tex"))).toBe(false);
  expect(["methods.md", "table-b.tex", "references.bib"].map((name) => read(paper, name))).toEqual([
    "2",
    "edited",
    "mine",
  ]);

  writeFileSync(join(paper, "methods.md"), "edited");
  await expect(write({ "methods.md": "3" })).rejects.toThrow(/overwritten: methods.md/);
});

it("prints a few lines for hundreds of downloads", () => {
  const onEvent = createEventPrinter();
  for (const path of times(540, String)) onEvent({ type: "download", path, from: "the mirror" });
  expect(printed.filter((text) => text.includes("Fetching"))).toHaveLength(4);
});
