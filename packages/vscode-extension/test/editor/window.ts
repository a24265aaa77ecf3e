import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll } from "vitest";
import { folderWith, ROOT } from "#support";
import { launch } from "../../../../test/support/browser.js";
import { openWindow, startEditor } from "./code-server.mjs";

/** One editor for a file's tests. Each opens a window on a new folder, which has no node_modules unless it says so. */
export function useEditor(options) {
  let browser, editor, window;
  beforeAll(async () => {
    [browser, editor] = await Promise.all([launch(), startEditor(options)]);
  });
  afterEach(async ({ task }) => {
    if (task.result.state === "fail") {
      mkdirSync(join(ROOT, ".cache/failures"), { recursive: true });
      await window?.page.screenshot({
        path: join(ROOT, ".cache/failures", `${task.name.replace(/\W+/g, "-").slice(0, 40)}.png`),
      });
    }
    await window?.page.close();
  });
  afterAll(() => Promise.all([browser?.close(), editor?.stop()]));
  return async (files, prepare) => {
    const folder = folderWith(files);
    await prepare?.(folder);
    window = await openWindow(browser, editor, folder);
    return { ...window, folder, editor };
  };
}

/** The text of the panel's findings, folded or not. */
export const findingsOf = (panel) => panel.locator("#findings").textContent();

/** Opens everything in the panel that opens on request, so that a test need not know where it is. */
export const unfold = (panel) =>
  panel.locator("#findings").evaluate((findings) => {
    for (const fold of findings.querySelectorAll("details")) fold.open = true;
  });
