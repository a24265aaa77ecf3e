// Retakes the pictures in media/, from the packed extension: run `npm run test:editor` first.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import sharp from "sharp";
import { openWindow, startEditor } from "./test/editor/code-server.mjs";

const at = (path) => fileURLToPath(new URL(path, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "evenhand-"));
const folder = join(scratch, "portraits");
cpSync(at("dist/examples/quickstart"), folder, { recursive: true });
const editor = await startEditor();
editor.configure({
  "workbench.colorTheme": "Dark Modern",
  "window.commandCenter": false,
  "window.title": "Evenhand",
});
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
try {
  const { page, panel, ...ui } = await openWindow(browser, editor, folder, {
    viewport: { width: 1400, height: 820 },
  });
  async function shoot(name, clip) {
    await page.waitForTimeout(1500);
    await sharp(await page.screenshot({ clip }))
      .png({ palette: true })
      .toFile(at(`media/${name}.png`));
  }
  await ui.open("audit.yaml");
  await ui.lens("Run audit").waitFor();
  await ui.line("use: codebook").click();
  await page.keyboard.press("Control+End");
  await ui.line("group: gender").click();
  for (const key of ["End", "ArrowLeft", "Backspace"]) await page.keyboard.press(key);
  await page.locator(".squiggly-error").waitFor();
  await ui.command("View: Focus Problems");
  await ui.line("group: gendr").click();
  await page.keyboard.press("End");
  await page.keyboard.press("Control+.");

  await shoot("editing", { x: 350, y: 30, width: 1050, height: 620 });
  await page.keyboard.press("Enter");
  await ui.command("View: Toggle Panel Visibility");
  await ui.command("Evenhand: Run Audit");
  await panel.locator("#findings").waitFor();
  await page.locator('.activitybar [aria-label^="Evenhand"]').first().click();
  await page.mouse.move(200, 600);
  await shoot("results");
} finally {
  await Promise.all([browser.close(), editor.stop()]);
  rmSync(scratch, { recursive: true });
}
