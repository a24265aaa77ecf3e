import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { runAudit } from "evenhand";
import { seededRandom } from "evenhand/testing";
import { expect, it } from "vitest";
import { cleanUps, csv, describeIf, folderWith, times } from "#support";
import { picture } from "#support/images";
import { CHROMIUM, launch, unfold } from "../../../test/support/browser.js";
import { imagesWithLabel } from "../src/label-images.js";

const random = seededRandom("label images");
const PATHS = ["a b/#1?é%20.png", "javascript:alert(1).png", "https://example.org/far.png"];
const people = times(120, (at) => ({
  id: `i${at}`,
  image: PATHS[at / 2] ?? `gone/${at}.png`,
  gender: at === 7 ? "" : "FM"[at % 2],
  party: "ABC"[at % 3],
}));
const labels = people.slice(0, -5).flatMap(({ id }, at) =>
  ["smile", "<b>suit</b>"].map((label) => ({
    id,
    label,
    score: at < 6 ? 1 - at / 1000 : (0.9 * random.next()).toFixed(2),
  })),
);

const folder = folderWith({
  [PATHS[0]]: await picture(1),
  "people.csv": csv(people),
  "labels.csv": csv(labels),
  "audit.yaml": {
    datasets: { d: { file: "people.csv", image: "image" } },
    providers: Object.fromEntries(
      [0.3, 0.5].map((minScore, at) => [
        `p${at}`,
        { use: "recorded", file: "labels.csv", absent: "failed", minScore },
      ]),
    ),
    metrics: {
      plain: { use: "label-chi-square", group: "gender", reference: "M" },
      narrow: { use: "label-chi-square", group: ["gender", "party"], exclude: { party: "C" }, minScore: 0.4 },
    },
  },
});
const run = await runAudit(folder);

it("counts a label's images as its table does, whatever was excluded, failed or scored too low", () => {
  const data = JSON.parse(gunzipSync(readFileSync(join(run.out, "images.json.gz"))));
  expect(run.results.map(({ tables }) => tables.labels.rows.length)).toEqual([2, 2, 6, 6]);
  for (const result of run.results) {
    for (const row of result.tables.labels.rows) {
      const shown = imagesWithLabel(data, result, "labels", row.label);
      const counts = [row.group, row.reference]
        .map((name) => shown.find(({ group }) => group === name))
        .flatMap(({ images, total }) => [images.length, total]);
      expect(counts).toEqual([row.count, row.total, row.referenceCount, row.referenceTotal]);
    }
  }
});

describeIf(CHROMIUM, "Chromium is not on PATH, and CHROMIUM is not set.", "in report.html", () => {
  it("a label opens its images, linked to their files", async () => {
    const browser = await launch();
    cleanUps.push(() => browser.close());
    const page = await browser.newPage();
    const remote = [];
    await page.route(/^https?:/, (route) => (remote.push(route.request().url()), route.abort()));
    await page.goto(pathToFileURL(join(run.out, "report.html")).href);
    await page.locator(".switch").getByText("p1").click();
    await unfold(page);
    expect(await page.locator("#findings h3:visible").allTextContents()).toEqual(["p1", "p1"]);

    const label = page.getByRole("button", { name: "<b>suit</b>" }).first();
    await label.press("Enter");
    const links = page.locator("dialog section").first().getByRole("link");
    await expect
      .poll(() =>
        links
          .first()
          .locator("img")
          .evaluate((image) => image.naturalWidth),
      )
      .toBe(100);
    const [first, second, third] = await links.evaluateAll((all) => all.map(({ href }) => href));
    expect([first, decodeURIComponent(second), third]).toEqual([
      pathToFileURL(join(folder, PATHS[0])).href,
      `${pathToFileURL(folder).href}/${PATHS[1]}`,
      PATHS[2],
    ]);
    expect([await links.count(), await page.locator("dialog b").count(), remote]).toEqual([14, 0, []]);
    await page
      .getByRole("button", { name: /Show more/ })
      .first()
      .click();
    expect(await links.count()).toBe(
      run.results[1].tables.labels.rows.find((row) => row.label === "<b>suit</b>").count,
    );
    await page.keyboard.press("Escape");
    expect(await label.evaluate((button) => button === button.ownerDocument.activeElement)).toBe(true);

    rmSync(join(run.out, "report-images.js"));
    await page.reload();
    await unfold(page);
    await label.click();
    expect(await page.getByRole("alert").textContent()).toContain("report-images.js beside the report");
    expect(readFileSync(join(run.out, "report.html"), "utf8")).not.toContain("gone/");
  });
});
