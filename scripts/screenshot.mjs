// Takes the README's picture from a report: node scripts/screenshot.mjs path/to/report.html path/to/chromium
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [report, executablePath] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
await page.goto(pathToFileURL(report).href);
await page.addStyleTag({ content: "body { font-family: Arial }" });
await page.screenshot({ path: "docs/report.png" });
await browser.close();
