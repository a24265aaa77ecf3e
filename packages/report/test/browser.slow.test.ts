import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { runAudit } from "evenhand";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { describeIf, folderWith, study, times } from "#support";
import { CHROMIUM, launch, unfold } from "../../../test/support/browser.js";

const HOSTILE = [
  '<img src=x onerror="window.hit=1">',
  "</script><script>window.hit=1</script>",
  "__proto__",
  "constructor",
  "a'b\"c\\",
  "<!--",
];
const GROUP = "<b>F'\"</b>";
const LABELS = [...HOSTILE, ...times(40, (at) => `label_${at}`)];
const IMAGES = times(200, (at) => ({
  gender: at < 100 ? GROUP : "toString",
  labels: LABELS.filter((_, label) => at % 100 < (at < 100 ? 90 - 2 * label : 10 + label)),
}));

describeIf(CHROMIUM, "Chromium is not on PATH, and CHROMIUM is not set.", "report.html in Chromium", () => {
  let browser, url, page, faults;

  beforeAll(async () => {
    const codebook = Object.fromEntries(LABELS.slice(0, 30).map((label, at) => [label, HOSTILE[at % 4]]));
    const metrics = {
      labels: { use: "label-chi-square", group: "gender", reference: "toString" },
      counts: { use: "category-counts", group: "gender" },
    };
    const folder = folderWith(
      study(IMAGES, {}, { codebook, metrics, title: HOSTILE[1], provider: { cap: false } }),
    );
    url = pathToFileURL(join((await runAudit(folder)).out, "report.html")).href;
    browser = await launch();
  });
  afterAll(() => browser?.close());

  async function open(options = {}) {
    page = await browser.newPage(options);
    faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    const ownFiles = [url, new URL("report-images.js", url).href];
    page.on("request", (request) => !ownFiles.includes(request.url()) && faults.push(request.url()));
    await page.goto(url);
    await unfold(page);
    return page.locator(".table").first();
  }
  afterEach(async () => {
    expect(faults).toEqual([]);
    await page.close();
  });
  const labelsIn = (table) => table.locator("tbody td:first-child").allTextContents();

  it("has a section for each question, and shows everything without a script or a network", async () => {
    const table = await open({ javaScriptEnabled: false });
    expect(await page.locator("h2").allTextContents()).toEqual(["labels", "counts", "About this audit"]);
    expect(await page.locator("#findings figure svg:visible").count()).toBe(4);
    expect(await labelsIn(table)).toHaveLength(15);
    expect(await page.locator("#methods").textContent()).toMatch(
      /Following Schwemmer et al\. \(2020\)[^]*Socius/,
    );
    expect(await page.locator("#warnings").textContent()).toMatch(/uncoded/);
  });

  it("keeps users' text as text in the page, the tables and the charts", async () => {
    const table = await open();
    await table.getByRole("button", { name: "Next" }).click();
    await table.getByRole("button", { name: "Previous" }).click();
    expect(await page.title()).toBe(HOSTILE[1]);
    expect(await labelsIn(table)).toEqual(expect.arrayContaining(HOSTILE));
    const texts = async (figure) =>
      (await page.locator("#findings figure").nth(figure).locator("text").allTextContents()).map((text) =>
        text.replace("\u200b", ""),
      );
    expect(await texts(0)).toEqual(expect.arrayContaining([...HOSTILE.slice(2), GROUP, "toString"]));
    expect(await texts(2)).toEqual(expect.arrayContaining(HOSTILE.slice(0, 4)));
    expect(
      await page.locator("#findings figure").first().locator("svg:visible .mark-rect.role-mark path").count(),
    ).toBe(50);
    expect(await page.locator("img, b").count()).toBe(0);
    expect(await page.evaluate("window.hit")).toBeUndefined();
  });

  it("sorts by value, searches, pages and shows all columns", async () => {
    const table = await open();
    await table.getByRole("button", { name: "difference" }).press("Enter");
    expect((await labelsIn(table))[0]).toBe("label_39");
    await table.getByRole("button", { name: "difference" }).click();
    expect((await labelsIn(table))[0]).toBe(HOSTILE[0]);
    await table.getByRole("button", { name: "Next" }).click();
    expect(await table.getByRole("status").textContent()).toBe("Rows 16 to 30 of 46");
    await table.getByRole("searchbox").fill("LABEL 3");
    expect(await labelsIn(table)).toEqual(["label_3", ...times(10, (at) => `label_3${at}`)]);
    expect(await table.getByRole("button", { name: "chi square" }).count()).toBe(0);
    await table.getByRole("checkbox").check();
    expect(await table.getByRole("button", { name: "chi square" }).count()).toBe(1);
  });

  it("follows the dark theme, but saves a chart as a light, well-formed SVG", async () => {
    await open({ colorScheme: "dark" });
    const style = (selector, property) =>
      page.evaluate(`getComputedStyle(document.querySelector("${selector}")).${property}`);
    expect(await style("body", "backgroundColor")).toBe("rgb(20, 24, 29)");
    expect(await style(".role-axis-label text", "fill")).toBe(await style("body", "color"));

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Save as SVG" }).first().click(),
    ]);
    const svg = readFileSync(await download.path(), "utf8");
    expect(download.suggestedFilename()).toMatch(/^[\w-]+\.svg$/);
    expect(svg).toMatch(/<rect[^>]*fill="#ffffff"/);
    const parsed = `new DOMParser().parseFromString(${JSON.stringify(svg)}, "image/svg+xml")`;
    expect(
      await page.evaluate(`[${parsed}.querySelector("parsererror"), ${parsed}.documentElement.tagName]`),
    ).toEqual([null, "svg"]);
  });

  it("shows a bar's value under the pointer", async () => {
    await open();
    await page.locator("#findings svg:visible .mark-rect.role-mark path").first().hover();
    expect(await page.locator(".tooltip").textContent()).toBe(`${HOSTILE[0]}: 90.0% of ${GROUP} images`);
  });

  it("fits a phone, and prints whole tables on white with no controls", async () => {
    const table = await open({ viewport: { width: 360, height: 700 }, colorScheme: "dark" });
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(360);
    await page.emulateMedia({ media: "print" });
    await page.evaluate("dispatchEvent(new Event('beforeprint'))");
    expect(await labelsIn(table)).toHaveLength(46);
    expect(await page.locator(".tools:visible").count()).toBe(0);
    expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(255, 255, 255)");
  });
});
