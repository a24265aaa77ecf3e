// Starts a fresh code-server with the packed extension, and drives it as a person would.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../../../..", import.meta.url));
const PREFIX = process.env.CODE_SERVER ?? join(ROOT, ".cache/code-server");
const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const VSIX = join(ROOT, `evenhand-${version}-${process.platform}-${process.arch}.vsix`);

/** The longest wait for any one state. A busy machine needs a longer one. */
export const WAIT_MS = Number(process.env.EDITOR_WAIT_SECONDS ?? 45) * 1000;

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "json.schemaDownload.enable": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
};

export async function startEditor({ trusting = true, install = true, env = {}, settings = {} } = {}) {
  const home = mkdtempSync(join(tmpdir(), "evenhand-editor-"));
  const configure = (own) =>
    writeFileSync(join(home, "data/User/settings.json"), JSON.stringify({ ...SETTINGS, ...own }));
  mkdirSync(join(home, "data/User"), { recursive: true });
  configure(settings);
  const node = join(PREFIX, "bin/node");
  const args = [
    join(PREFIX, "share/code-server/out/node/entry.js"),
    ...[
      "--config",
      join(home, "config.yaml"),
      "--user-data-dir",
      join(home, "data"),
      "--extensions-dir",
      join(home, "extensions"),
    ],
    ...["--disable-telemetry", "--disable-update-check"],
  ];
  const options = { env: { ...process.env, NODE_PATH: "", EXTENSIONS_GALLERY: "{}", ...env } };
  if (install) execFileSync(node, [...args, "--install-extension", VSIX], options);
  const serving = [
    "--bind-addr",
    "127.0.0.1:0",
    "--auth",
    "none",
    "--disable-proxy",
    ...(trusting ? ["--disable-workspace-trust"] : []),
  ];
  const server = spawn(node, [...args, ...serving], {
    ...options,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const url = await new Promise((resolve, reject) => {
    server.stdout.on(
      "data",
      (text) => /listening on (http\S+)/.test(text) && resolve(/listening on (http\S+)/.exec(text)[1]),
    );
    server.on("exit", () => reject(new Error("code-server did not start.")));
  });
  return {
    url,
    configure,
    async stop() {
      process.kill(-server.pid, "SIGKILL");
      await once(server, "exit");
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** A page that can reach the editor, and nothing else. */
export async function pageFor(browser, { url }, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  page.setDefaultTimeout(WAIT_MS);
  // The editor's own service worker answers for vscode-resource addresses.
  await page.route(
    (address) => address.origin !== new URL(url).origin && !address.hostname.includes("vscode-resource"),
    (route) => route.abort(),
  );
  return page;
}

export async function openWindow(browser, editor, folder, options) {
  const page = await pageFor(browser, editor, options);
  await page.goto(`${editor.url}?folder=${encodeURIComponent(folder)}`);
  await page.locator(".explorer-folders-view, .explorer-viewlet").first().waitFor();
  const input = page.locator(".quick-input-box input");
  const rowWith = (text) => page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first();
  const toast = (text) => page.locator(".notification-toast", { hasText: text });

  /** The palette can open before its entries are registered, so it is tried until the entry is there. */
  async function palette(typed, text) {
    const deadline = Date.now() + WAIT_MS;
    for (let timeout = 2000; ; timeout *= 1.5) {
      try {
        await page.keyboard.press("Escape");
        await page.locator(".statusbar").click({ position: { x: 400, y: 8 } });
        await page.keyboard.press("F1");
        await input.fill(typed, { timeout });
        await rowWith(text).waitFor({ timeout });
        return await rowWith(text).click();
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
    }
  }

  return {
    page,
    panel: page.frameLocator("iframe.webview.ready:visible").frameLocator("#active-frame"),
    command: (title) => palette(`>${title}`, title),
    /** Opens an audit file. Until its lenses show, the extension is not listening, and a key would ask it nothing. */
    async open(name) {
      await palette(name, name);
      await page.locator(`.monaco-editor[data-uri$="/${name}"] .view-line`).first().waitFor();
      await page.locator(".codelens-decoration a", { hasText: "Run audit" }).waitFor();
    },
    choose: (text) => rowWith(text).click(),
    async enter(question, text) {
      await page.locator(".quick-input-widget", { hasText: question }).waitFor();
      await input.fill(text);
      await page.keyboard.press("Enter");
    },
    line: (text) => page.locator(".editor-instance .view-line", { hasText: text }).first(),
    lens: (text) => page.locator(".codelens-decoration a", { hasText: text }),
    toast,
    /** Presses a notification's button. A click could miss, since notifications move as others come and go. */
    answer: (text, name) => toast(text).getByRole("button", { name, exact: true }).first().press("Enter"),
    dialog: page.locator(".monaco-dialog-box"),
  };
}
