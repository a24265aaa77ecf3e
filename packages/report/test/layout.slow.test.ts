import { renderHtml } from "@evenhand/report";
import axe from "axe-core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { describeIf } from "#support";
import { CHROMIUM, launch } from "../../../test/support/browser.js";
import { contrast, markedRun } from "./marked-run.js";

describeIf(CHROMIUM, "Chromium is not on PATH, and CHROMIUM is not set.", "the report's layout", () => {
  let browser, html;
  beforeAll(async () => {
    html = await renderHtml(
      markedRun([contrast("Ash", "Birch", "Birch"), contrast("Birch", "Cedar", "Birch")]),
    );
    browser = await launch();
  });
  afterAll(() => browser?.close());

  async function open(width, colorScheme = "light") {
    const page = await browser.newPage({ viewport: { width, height: 800 }, colorScheme });
    await page.setContent(html);
    return page;
  }

  it.each([
    [1280, "light"],
    [700, "dark"],
    [326, "dark"],
  ])("at %d px, %s, shows each chart once, whole and legible, and passes axe", async (width, scheme) => {
    const page = await open(width, scheme);
    await page.locator("details").evaluateAll((all) => all.forEach((each) => (each.open = true)));
    const charts = await page.locator("figure svg:visible").evaluateAll((all) =>
      all.map((svg) => ({
        fits: svg.getBoundingClientRect().width <= svg.parentElement.clientWidth,
        legible: [...svg.querySelectorAll("text")].every((text) => {
          const { a, b } = text.getScreenCTM();
          return parseFloat(text.getAttribute("font-size")) * Math.hypot(a, b) >= 11;
        }),
      })),
    );
    expect(charts).toEqual(Array(4).fill({ fits: true, legible: true }));
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate("axe.run()");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
  });

  it("fits its answer on the first screen, and lands a warning's link on that warning", async () => {
    const page = await open(1280);
    const { y, height } = await page.locator("#summary").boundingBox();
    expect(y + height).toBeLessThan(800);
    await page.locator(".switch").getByText("Ash").click();
    await page.getByRole("link", { name: /Cedar left out/ }).click();
    const warning = page.locator(".warnings :target");
    expect(await warning.innerText()).toMatch(/^Cedar left out/);
    for (const part of [warning, page.locator("nav")]) {
      const box = await part.boundingBox();
      expect([box.y >= 0, box.y + box.height <= 800]).toEqual([true, true]);
    }
  });

  it("says in print which providers the switch left out, and opens the folded tables", async () => {
    const page = await open(700);
    await page.locator(".switch").getByText("Ash").click();
    await page.emulateMedia({ media: "print" });
    await page.evaluate("dispatchEvent(new Event('beforeprint'))");
    expect(await page.locator("#left-out:visible").innerText()).toContain("Left out: Birch, Cedar.");
    expect(await page.locator(".table table:visible").count()).toBe(1);
  });
});
