import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { runAudit } from "evenhand";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { describeIf, folderWith, readCsv, study, times } from "#support";
import { picture } from "#support/images";
import { CHROMIUM, launch, unfold } from "../../../test/support/browser.js";
import { openRun, renderSingleFile } from "../../cli/src/run-folder.js";

const LABEL = "<b>suit</b>";
const PATHS = ["a b/#1?é%20.png", "javascript:alert(1).png", "https://example.org/far.png"];
const PEOPLE = times(60, (at) => ({
  gender: "FM"[at % 2],
  photo: PATHS[at / 2] ?? `gone/${at}.png`,
  labels: [...(at % 2 && at > 10 ? [] : [LABEL]), ...times(at % 20, (label) => `label_${label}`)],
}));

describeIf(CHROMIUM, "Chromium is not on PATH, and CHROMIUM is not set.", "behind a report's tables", () => {
  let browser, folder, out, page, faults;

  beforeAll(async () => {
    const metric = { use: "label-chi-square", group: "gender", reference: "M", minCount: 1 };
    // Counting tokens earns a warning.
    const metrics = { m: metric, tokens: { ...metric, unit: "token" } };
    const top = { metrics, dataset: { image: "photo" }, names: { F: "women", M: "men" } };
    folder = folderWith({ ...study(PEOPLE, metric, top), [PATHS[0]]: await picture(1) });
    ({ out } = await runAudit(folder));
    browser = await launch();
  });
  afterAll(() => browser?.close());
  afterEach(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });

  async function open(...path) {
    [page, faults] = [await browser.newPage(), []];
    page.on("pageerror", (error) => faults.push(error.message));
    await page.route(/^https?:/, (route) => (faults.push(route.request().url()), route.abort()));
    await page.goto(pathToFileURL(join(...path)).href);
    await unfold(page);
    await page.locator(".table").first().getByRole("searchbox").fill("suit");
    return page.getByRole("button", { name: LABEL }).first();
  }
  const women = () => page.locator("dialog section").first();
  const poll = (read) => expect.poll(read, { timeout: 20_000 });
  const addresses = () =>
    women()
      .getByRole("link")
      .evaluateAll((all) => all.map(({ href }) => href));
  const previewWidth = () =>
    women()
      .locator("img")
      .evaluate((image) => image.naturalWidth);

  it("a label opens its images, the groups side by side, and links only to those that are there", async () => {
    const label = await open(out, "report.html");
    await label.press("Enter");
    await poll(addresses).toEqual([pathToFileURL(join(folder, PATHS[0])).href, PATHS[2]]);
    await poll(async () => (await women().locator(".frame").allTextContents()).slice(0, 3)).toEqual([
      "",
      "No preview: the file was not found",
      "No preview: it is on the web",
    ]);
    const headings = page.locator("dialog h3");
    expect(await headings.allTextContents()).toEqual([
      "women 30 of 30 images (100%)",
      "men 5 of 30 images (17%)",
    ]);
    expect((await headings.first().boundingBox()).y).toBe((await headings.last().boundingBox()).y);
    await women()
      .getByRole("button", { name: /Show more/ })
      .click();
    expect([await women().locator(".frame").count(), await page.locator("dialog b").count()]).toEqual([
      30, 0,
    ]);
    await page.keyboard.press("Escape");
    expect(await label.evaluate((button) => button === button.ownerDocument.activeElement)).toBe(true);
  });

  it.each(["report.html", "single.html"])("%s shows its previews in another folder", async (name) => {
    const moved = folderWith({ "single.html": await renderSingleFile((await openRun(out)).results, out) });
    if (name === "report.html") cpSync(out, moved, { recursive: true });
    await (await open(moved, name)).click();
    await poll(previewWidth).toBe(100);
    expect(await addresses()).toEqual([PATHS[2]]);
  });

  it("a report that was sent alone invites no click, and says why", async () => {
    await open(folderWith({ "report.html": readFileSync(join(out, "report.html")) }), "report.html");
    await poll(() => page.locator("[data-hint]").first().textContent()).toContain(
      "report-images.js beside the report",
    );
    await page.locator("[data-lead] figure").first().hover();
    expect(await page.locator("#question-1 [data-kind]").count()).toBe(0);
  });

  it("a table saves the rows and columns that it shows, in their order", async () => {
    await open(out, "report.html");
    const table = page.locator(".table").first();
    await table.getByRole("searchbox").fill("label 1");
    await table.getByRole("button", { name: "label", exact: true }).dblclick();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      table.getByRole("button", { name: "Save as CSV" }).click(),
    ]);
    const saved = readCsv(await download.path());
    expect(saved.map(({ label }) => label)).toEqual([...times(9, (at) => `label_1${8 - at}`), "label_1"]);
    expect(saved.columns).toHaveLength(await table.locator("th:visible").count());
  });

  it("a warning's link lands on that warning", async () => {
    await open(out, "report.html");
    const link = page.locator(".links a").last();
    await link.click();
    const warning = page.locator(await link.getAttribute("href"));
    await poll(() => warning.evaluate((item) => item.getBoundingClientRect().bottom <= innerHeight)).toBe(
      true,
    );
    expect((await warning.boundingBox()).y).toBeGreaterThanOrEqual(0);
    expect(await page.locator(".linked").textContent()).toBe(await warning.textContent());
  });
});
