import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readJson } from "#support";
import { useEditor } from "./window.js";

const PROXY = "http://ann:dummy-password@127.0.0.1:9";
const open = useEditor({ settings: { "http.proxy": PROXY, "http.noProxy": [".lab.test"] } });

/** A stand-in for the engine. Its install ends as the file `verdict` says, once there is one. */
const ENGINE = `
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const [command, file] = process.argv.slice(2);
const say = (event) => console.log(JSON.stringify(event));
const lacking = { file, line: 2, column: 3, message: "It needs a package.", fix: "Run \`evenhand install\`." };
if (command === "inspect") {
  const problems = existsSync("installed") ? [] : [{ ...lacking, severity: "warning" }];
  say({ type: "inspection", parsed: true, schema: {}, entries: [], tables: {}, problems });
  say({ type: "done", exitCode: 0 });
} else if (command === "run") {
  say({ type: "problem", ...lacking, severity: "error" });
  say({ type: "done", exitCode: 2 });
} else if (command === "install") {
  process.on("SIGTERM", () => process.exit(writeFileSync("cleaned-up", "") ?? 130));
  const { HTTPS_PROXY, HTTP_PROXY, NO_PROXY } = process.env;
  writeFileSync("env.json", JSON.stringify({ HTTPS_PROXY, HTTP_PROXY, NO_PROXY }));
  console.error("Through " + HTTPS_PROXY);
  say({ type: "log", level: "info", source: "install", message: "Fetching the package" });
  const timer = setInterval(() => {
    const verdict = existsSync("verdict") && readFileSync("verdict", "utf8");
    if (!verdict) return;
    clearInterval(timer);
    if (verdict === "pass") writeFileSync("installed", "");
    say(verdict === "pass" ? { type: "done", exitCode: 0 } : { type: "done", exitCode: 1, error: "No route to " + HTTPS_PROXY });
  }, 100);
}`;

it("installs a missing package through the editor's proxy, and shows no credentials", async () => {
  const { page, folder, ...ui } = await open({
    "audit.yaml": "providers:\n  local: { use: acme }\nmetrics: {}\n",
    "node_modules/evenhand/package.json": JSON.stringify({
      bin: { evenhand: "bin.js" },
      evenhand: { editorProtocol: 1 },
    }),
    "node_modules/evenhand/bin.js": ENGINE,
  });
  const progress = ui.toast(/Installing packages for audit.yaml.*Fetching the package/);
  await ui.open("audit.yaml");
  await ui.lens("Run audit").click();
  await ui.answer("It needs a package", "Install");
  await ui.answer(/Fetching the package/, "Cancel");
  await expect.poll(() => existsSync(join(folder, "cleaned-up"))).toBe(true);
  expect(readJson(join(folder, "env.json"))).toEqual({
    HTTPS_PROXY: PROXY,
    HTTP_PROXY: PROXY,
    NO_PROXY: ".lab.test,localhost,127.0.0.1,[::1]",
  });

  await ui.lens("Run audit").waitFor();
  await ui.command("Evenhand: Install an Audit's Packages");
  await progress.waitFor();
  writeFileSync(join(folder, "verdict"), "fail");
  await ui.answer("No route to http://[secret]@127.0.0.1:9", "Show Log");
  await page
    .locator(".panel .view-line", { hasText: /Through.http:..\[secret\]@127/ })
    .first()
    .waitFor();
  expect(await page.locator("body").innerText()).not.toContain("dummy-password");

  writeFileSync(join(folder, "verdict"), "pass");
  await ui.line("local").getByText("local").click();
  await page.keyboard.press("Control+.");
  await page.locator(".action-widget", { hasText: "Install the missing packages" }).waitFor();
  await page.keyboard.press("Enter");
  await ui.toast("packages are installed").getByRole("button", { name: "Run Audit" }).waitFor();
  await page.locator(".squiggly-warning, .squiggly-error").waitFor({ state: "detached" });
});
