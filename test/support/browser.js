import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
  (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)),
);

export const CHROMIUM = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));

export const launch = () =>
  chromium.launch({
    executablePath: CHROMIUM,
    args: [
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });

/** Opens every result's details in a report, as a reader does to reach its tables. */
export const unfold = (page) =>
  page.locator("#findings .fold").evaluateAll((folds) => folds.forEach((fold) => (fold.open = true)));
