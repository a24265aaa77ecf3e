import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runAudit } from "evenhand";
import { expect, it } from "vitest";
import { csv, readCsv, study, times } from "#support";
import { gallery, picture, simulatedLabels } from "#support/images";
import { query } from "#support/store";
import { googleRest, KEY } from "#support/vendors";
import { findingsOf, unfold, useEditor } from "./window.js";

const open = useEditor();
const HOSTILE = '<img src=x onerror="document.title=1">';

const AUDIT = `datasets:
  d: { file: people.csv, image: photo }
providers:
  one: { use: recorded, file: labels.csv, cap: false }
  two: { use: recorded, file: labels.csv, cap: false, minScore: 0.6 }
gates:
  smiles: { metric: m, table: labels, where: { label: smile }, within: [-0.1, 0.1] }
metrics:
  m:
    use: label-chi-square
    reference: Male
`;

/** Simulated: 30 women and 30 men. All the women, and 3 men, get `smile`. */
async function portraits() {
  const people = times(60, (at) => ({
    id: `p${at}`,
    photo: `photos/#${at} é.png`,
    gender: at < 30 ? "Female" : "Male",
  }));
  const labels = people.flatMap(({ id }, at) =>
    [at < 33 && "smile", at % 3 === 0 && HOSTILE, "person"]
      .filter(Boolean)
      .map((label) => ({ id, label, score: 0.99 - at / 100 })),
  );
  const images = await Promise.all(people.map(async ({ photo }, at) => [photo, await picture(at * 4)]));
  return { ...Object.fromEntries(images), "people.csv": csv(people), "labels.csv": csv(labels) };
}

it("from a mistyped column to a label's images", async () => {
  const { page, panel, folder, ...ui } = await open({ ...(await portraits()), "audit.yaml": AUDIT });
  const violations = [];
  page.on(
    "console",
    (message) =>
      /Content Security Policy/.test(message.text()) &&
      /nonce/.test(message.text()) &&
      violations.push(message.text()),
  );
  await ui.open("audit.yaml");
  await ui.line("reference").click();
  await page.keyboard.press("Control+End");
  await page.keyboard.type("    group: ");
  await page.locator(".suggest-widget .monaco-list-row", { hasText: /gender.*Female, Male/ }).waitFor();
  await page.keyboard.type("gendr");
  await page.keyboard.press("Escape");

  const squiggle = page.locator(".squiggly-error");
  const underlined = async () =>
    (await squiggle.count()) === 1 && (await squiggle.boundingBox({ timeout: 500 }).catch(() => null))?.width;
  await expect.poll(async () => Math.round((await underlined()) / 8.4)).toBe("gendr".length);
  await page.keyboard.press("Control+.");
  await page.locator(".action-widget", { hasText: 'Change to "gender"' }).waitFor();
  await page.keyboard.press("Enter");
  await ui.line("group: gender").waitFor();
  await squiggle.waitFor({ state: "detached" });

  await ui.lens("Run audit").click();
  await ui.toast('The gate "smiles" failed').waitFor();
  renameSync(join(folder, "photos/#1 é.png"), join(folder, "moved.png"));
  await ui.command("Notifications: Clear All Notifications");
  expect(await findingsOf(panel)).toMatch(/smile.*100%.*10%/);
  await unfold(panel);
  await panel.locator("#findings figure .mark-rect.role-mark path:visible").first().hover();
  expect(await panel.locator(".tooltip").textContent()).toMatch(/smile.*100(\.0)?%.*Female/);
  expect(await panel.locator("td button").allTextContents()).toContain(HOSTILE);
  expect(await panel.locator("img").count()).toBe(0);

  await panel.locator("td button", { hasText: "smile" }).first().press("Enter");
  await expect
    .poll(() => panel.locator("dialog h3").allTextContents())
    .toEqual(["Female 30 of 30 images (100%)", "Male 3 of 30 images (10%)"]);
  const widthOf = (picture) => picture.evaluate((image) => image.naturalWidth);
  const item = (id) => panel.locator("dialog li li", { has: panel.locator(`[title="${id}"]`) });
  await expect.poll(() => widthOf(item("p0").locator("a img"))).toBe(100);
  // A photo that has moved since the run still has its saved preview, but is no longer a link.
  await expect.poll(() => widthOf(item("p1").locator("img"))).toBe(100);
  expect(await item("p1").locator("a").count()).toBe(0);
  expect(await item("p0").innerText()).toMatch(/p0\s+0.99/);
  await item("p0").locator("a").click();
  await page.locator(".tab", { hasText: "#0 é.png" }).waitFor();
  await page.keyboard.press("Control+w");
  expect(violations).toEqual([]);

  await ui.command("View: Focus Problems");
  await page
    .locator(".markers-panel .monaco-list-row", { hasText: /gate "smiles" failed.*"smile".*is 0.9 .*Ln 7/ })
    .waitFor();
  await page.locator('.activitybar [aria-label^="Evenhand"]').first().click();
  await page.locator(".pane-body .monaco-list-row", { hasText: "a gate failed" }).waitFor();
  expect(readdirSync(join(folder, ".evenhand/runs"))).toHaveLength(1);
});

it("opens any results.json, with 5,000 labels, and keeps its state through a reload", async () => {
  const images = times(200, (at) => ({
    gender: "FM"[at % 2],
    labels: times(250, (rank) => `label ${(at % 20) * 250 + rank}`),
  }));
  const files = study(images, { use: "label-chi-square", group: "gender" });
  files["audit.yaml"].providers = {
    one: { use: "recorded", file: "labels.csv" },
    two: { use: "recorded", file: "labels.csv" },
  };
  const { page, panel, folder, ...ui } = await open(files, (at) => runAudit(at, { out: join(at, "saved") }));
  await page.locator(".explorer-folders-view .monaco-list-row", { hasText: "saved" }).click();
  await page
    .locator(".explorer-folders-view .monaco-list-row", { hasText: "results.json" })
    .click({ button: "right" });
  await page.getByRole("menuitem", { name: "Open Results" }).hover();
  await page.keyboard.press("Enter");

  await panel.getByRole("radio", { name: "All" }).press("ArrowLeft");
  const systemsShown = () => panel.locator("#findings h3:visible").allTextContents();
  expect(await systemsShown()).toEqual([expect.stringMatching(/two/i)]);
  await unfold(panel);
  const table = panel.locator("#findings .table:visible").first();
  expect(await table.getByRole("status").textContent()).toBe("Rows 1 to 15 of 5,000");
  expect(await panel.locator("tr").count()).toBeLessThan(200);
  // A chart is drawn once for each width, so its texts are counted once.
  expect(new Set(await panel.locator("svg text").allTextContents()).size).toBeLessThan(1000);
  await table.getByRole("searchbox").fill("label 499");
  expect(await table.getByRole("status").textContent()).toBe("Rows 1 to 11 of 11 that match");

  await table.getByRole("searchbox").press("Tab");
  await ui.command("Developer: Reload Window");
  await page.waitForEvent("load");
  await unfold(panel);
  await expect.poll(() => table.getByRole("status").textContent()).toBe("Rows 1 to 11 of 11 that match");
  expect(await systemsShown()).toEqual([expect.stringMatching(/two/i)]);

  for (const [button, ending, start] of [
    [panel.getByRole("button", { name: "Export HTML" }), /report\.html$/, /^<!doctype html>/],
    [table.getByRole("button", { name: "Save as CSV" }), /m\.two\.labels\.csv$/, /^label,[^]*label 499/],
    [panel.getByRole("button", { name: "Save as SVG" }), /\.svg$/, /^<svg/],
  ]) {
    await button.first().click();
    const input = page.locator(".quick-input-box input");
    await expect.poll(() => input.inputValue()).toMatch(ending);
    const file = await input.inputValue();
    expect(dirname(file)).toBe(folder);
    await page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    await expect.poll(() => readFileSync(file, "utf8")).toMatch(start);
  }

  const saved = [...readCsv(join(folder, "m.two.labels.csv"))].map(({ label }) => label);
  expect(saved).toHaveLength(11);
  expect(saved).toEqual(await table.locator("tbody tr > :first-child").allTextContents());

  writeFileSync(join(folder, "saved/results.json"), '{ "format": 99 }');
  expect(await panel.getByRole("alert").textContent()).toContain("from a newer evenhand");
});

it("compares two selected runs", async () => {
  const images = (men) =>
    times(100, (at) => ({
      gender: "FM"[at % 2],
      labels: at % 2 === 0 || at < men ? ["photo", "smile"] : ["photo"],
    }));
  const metric = { use: "label-chi-square", group: "gender", reference: "M" };
  const { page, panel, ...ui } = await open(study(images(20), metric), async (folder) => {
    await runAudit(folder);
    writeFileSync(join(folder, "labels.csv"), study(images(90), metric)["labels.csv"]);
    await runAudit(folder);
  });
  await page.locator('.activitybar [aria-label^="Evenhand"]').first().click();
  const runs = page.locator('.pane-body .monaco-list-row[aria-level="2"]');
  await runs.nth(1).waitFor();
  const dates = await runs.locator(".label-name").allTextContents();
  expect(dates[0]).toMatch(/^\w{3} \d+, \d{4}, /);
  await ui.command("Evenhand: Compare Runs");
  await expect
    .poll(() => page.locator(".quick-input-list-row:first-child .label-name").allTextContents())
    .toEqual(dates);
  await page.keyboard.press("Escape");

  for (const at of [0, 1]) await runs.nth(at).click({ modifiers: ["Control"] });
  await page.locator('.sidebar [aria-label="Compare Runs"]').first().click();
  expect(await findingsOf(panel)).toContain('"smile" went from 100% and 20% to 100% and 90%');
  expect(await panel.locator("figure svg").count()).toBeGreaterThan(0);
});

it("leads from nothing to a first result, in its walkthrough", async () => {
  const { page, panel, ...ui } = await open({ "notes.txt": "" });
  await ui.command("Evenhand: Get Started");
  // The command may close the walkthrough and open it again, so the test waits for a button that stays.
  const create = page.getByRole("button", { name: "Create the Example" });
  const stays = (button) => new Promise((done) => setTimeout(() => done(button.checkVisibility()), 3000));
  await expect.poll(() => create.evaluate(stays)).toBe(true);
  await create.click();
  await ui.lens("Run audit").waitFor();
  await page.locator(".getting-started-step", { hasText: "Run it" }).click();
  await page.locator(".getting-started-step").getByRole("button", { name: "Run Audit" }).click();
  expect(await findingsOf(panel)).toContain("secretary");
});

it("runs a language audit from an example", async () => {
  const { panel, ...ui } = await open({ "notes.txt": "" });
  await ui.command("Evenhand: New Audit from an Example");
  await ui.choose("sentence encoder");
  await ui.lens("Run metric").first().click();
  expect(await findingsOf(panel)).toMatch(/Published tests[^]*MiniLM on words/);
  expect(await panel.locator("figure svg").count()).toBeGreaterThan(0);
});

it("builds a working audit from a table", async () => {
  const { page, panel, folder, ...ui } = await open(await portraits());
  await ui.command("Evenhand: New Audit");
  for (const answer of ["table of images", "people.csv", "gender", "already have", "labels.csv"])
    await ui.choose(answer);
  await ui.enter("What is the system called?", "Acme");
  await ui.line("image: photo").waitFor();
  await page.locator('.editor-actions [aria-label^="Run Audit"]').click();
  expect(await findingsOf(panel)).toContain("smile");
  expect(existsSync(join(folder, "audit.yaml"))).toBe(true);
});

it("says that a run with no answers has failed", async () => {
  const { files } = await gallery(4);
  const { page, ...ui } = await open(files({ use: "command", command: [process.execPath, "--eval", ""] }));
  await ui.open("audit.yaml");
  await ui.lens("Run audit").click();
  await ui.toast("The audit failed.").waitFor();
  await page.locator('.activitybar [aria-label^="Evenhand"]').first().click();
  const status = page.locator('.pane-body .monaco-list-row[aria-level="2"] .label-description');
  expect(await status.textContent()).toMatch(/^failed/);
});

it("stores a key, asks before spending, and keeps a cancelled run's answers", async () => {
  const { files, numberOf } = await gallery(40);
  const vendor = await googleRest((bytes) => ({ labels: simulatedLabels(numberOf(bytes)) }));
  const { panel, folder, page, ...ui } = await open(
    files({ use: "google-vision", endpoint: vendor.endpoint, concurrency: 1, host: { batch: 4 } }),
  );
  await ui.open("audit.yaml");
  await ui.command("Evenhand: Set Vendor Key");
  await ui.choose("GOOGLE_API_KEY");
  await ui.enter("secret storage", KEY);
  await ui.lens("Plan").first().click();
  await ui.line(/To.send\s+40.images/).waitFor();

  await ui.lens("Run audit").click();
  expect(await ui.dialog.innerText()).toMatch(/will cost about \$0.06[^$]*sent to [^$]*127.0.0.1[^$]*$/);
  await ui.dialog.getByRole("button", { name: "Cancel" }).click();
  await ui.toast("Running").waitFor({ state: "detached" });
  expect(vendor.calls).toBe(0);

  vendor.fault = (call) => call === 4 && "hang";
  await ui.lens("Run audit").click();
  await ui.dialog.getByRole("button", { name: "Send" }).click();
  await expect.poll(() => vendor.calls).toBe(4);
  await ui.answer(/Running.*of 40/, "Cancel");
  await ui.answer("about 4 images", "Stop now");
  await ui.toast(/was cancelled.*4 images may be billed again/).waitFor();
  expect(query(folder, "SELECT item FROM answers")).toHaveLength(12);

  await ui.lens("Run audit").click();
  expect(await ui.dialog.innerText()).toContain("The store has 12 answers");
  await ui.dialog.getByRole("button", { name: "Send" }).click();
  expect(await findingsOf(panel)).toContain("smile");
  expect(vendor.seen).toHaveLength(40);
  expect(await page.content()).not.toContain(KEY);
});

it("waits for a cancelled run's calls, repairs its store, and asks before replacing an empty one", async () => {
  const { files } = await gallery(4);
  const script = `import { existsSync, writeFileSync } from "node:fs";
    import { createInterface } from "node:readline";
    for await (const line of createInterface({ input: process.stdin })) {
      writeFileSync("asked", "");
      while (!existsSync("go")) await new Promise((resolve) => setTimeout(resolve, 50));
      console.log(JSON.stringify({ id: JSON.parse(line).id, labels: ["smile"] }));
    }`;
  const { panel, folder, ...ui } = await open({
    ...files({ use: "command", command: [process.execPath, "tag.mjs"] }),
    "tag.mjs": script,
  });
  const store = join(folder, ".evenhand/store.sqlite");
  await ui.open("audit.yaml");
  await ui.lens("Run audit").click();
  await expect.poll(() => existsSync(join(folder, "asked"))).toBe(true);
  await ui.lens("Cancel run").click();
  await ui.toast("about 1 image").waitFor();
  await ui.lens("Stop now").waitFor();
  writeFileSync(join(folder, "go"), "");
  await ui.toast(/was cancelled.*their answers are stored/).waitFor();

  writeFileSync(store, readFileSync(store).fill(0, 0, 100));
  await ui.lens("Run audit").click();
  await ui.answer("is damaged", "Repair Store");
  await ui.toast("keeping 1 answer").waitFor();
  await ui.toast("Planning").waitFor({ state: "detached" });

  writeFileSync(store, "");
  await ui.lens("Run audit").click();
  await ui.dialog.getByRole("button", { name: "Start a New Store" }).click();
  await panel.locator("#findings").waitFor();
  expect(query(folder, "SELECT item FROM answers")).toHaveLength(4);
});

it("says so when the workspace's engine is too new, or crashes", async () => {
  const manifest = (editorProtocol) =>
    JSON.stringify({ version: "9.0.0", bin: { evenhand: "bin.js" }, evenhand: { editorProtocol } });
  const { folder, ...ui } = await open({
    "audit.yaml": AUDIT,
    "node_modules/evenhand/package.json": manifest(99),
    "node_modules/evenhand/bin.js": 'console.error("Planted crash"); process.exit(7);',
  });
  await ui.open("audit.yaml");
  await ui.toast("evenhand 9.0.0 is too new").waitFor();
  writeFileSync(join(folder, "node_modules/evenhand/package.json"), manifest(1));
  await ui.command("Notifications: Clear All Notifications");
  await ui.lens("Run audit").click();
  // The check crashes too, and the run's notification replaces the check's, so the run must have ended.
  await ui.toast("stopped unexpectedly (exit code 7)").first().waitFor();
  await ui.toast("Running").waitFor({ state: "detached" });
  await ui.lens("Run audit").waitFor();
  await ui.answer("stopped unexpectedly (exit code 7)", "Show Log");
  await ui.page
    .locator(".output-view .view-line, .panel .view-line", { hasText: /Planted.crash/ })
    .first()
    .waitFor();
});
