import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { spawn } from "node:child_process";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { cleanUps, csv, describeIf, folderWith, readCsv, ROOT, times } from "#support";
import { CHROMIUM, launch } from "../../../test/support/browser.js";
import { RatingsFile } from "../src/validation/ratings-file.js";
import { serveTasks } from "../src/validation/server.js";
import { readTasks, watchForChange } from "../src/validation/tasks.js";

const PNG = await sharp({ create: { width: 40, height: 30, channels: 3, background: "teal" } })
  .png()
  .toBuffer();
const tasksCsv = (ids, choices = "") =>
  csv(ids.map((id) => ({ task: 1, id, image: "a.png", choices, label1: "hat", label2: "dog" })));
const sampleOf = (choices) =>
  folderWith({ "a.png": PNG, "tasks.csv": tasksCsv(["a", "b", "c", "d"], choices) });

async function serveSample(folder, port = 0) {
  const file = join(folder, "tasks.csv");
  const book = await RatingsFile.open(join(folder, "ratings.csv"));
  const options = { folder, port, warn() {}, sampleChanged: watchForChange(file) };
  const { server, url } = await serveTasks(await readTasks(file), book, options);
  const stop = () => server.close().closeAllConnections();
  cleanUps.push(stop);
  return { url, stop, port: server.address().port };
}

/** Each saved answer in order, as "id:ticked labels". */
function savedIn(folder) {
  const file = join(folder, "ratings.csv");
  const rows = existsSync(file) ? readCsv(file) : [];
  return times(rows.length / 2, (at) => rows.slice(2 * at, 2 * at + 2)).map(
    (own) => `${own[0].id}:${own.flatMap(({ label, ticked }) => (ticked === "1" ? label : []))}`,
  );
}

describeIf(CHROMIUM, "Chromium is not on PATH, and CHROMIUM is not set.", "the rating page", () => {
  let browser;
  const faults = [];
  beforeAll(async () => void (browser = await launch()));
  afterAll(() => browser?.close());
  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
    expect(faults.splice(0)).toEqual([]);
  });

  async function openTab(url) {
    const page = await browser.newPage();
    page.on("pageerror", (error) => faults.push(error.message));
    const at = async (place) => {
      await page.getByText(`image ${place} of 4`).waitFor();
      await page.waitForFunction(() => document.querySelector("#frame img")?.complete);
      await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
    };
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.goto(url);
    await page.getByLabel("Your name").fill("Ann");
    await press("Enter");
    await at(1);
    return { page, at, press, alert: (text) => page.getByRole("alert").getByText(text).waitFor() };
  }
  async function begin(choices) {
    const folder = sampleOf(choices);
    const server = await serveSample(folder);
    return { folder, server, saved: () => savedIn(folder), ...(await openTab(server.url)) };
  }

  it("saves what is typed after any button was clicked, or reached with Tab", async () => {
    const { page, at, press, saved } = await begin();
    await page.click("#skip");
    await at(2);
    await press("1", "Enter");
    await at(3);
    await page.getByText("Saved for image 2: hat.").waitFor();
    await page.click("#back");
    await at(2);
    await page.getByLabel("dog").click();
    await press("Enter");
    await at(3);
    await page.focus("#skip");
    await press("2", "Enter");
    await at(4);
    await page.focus("#skip");
    await press("Enter");
    await page.click("#again");
    await at(1);
    await press("n");
    await page.click("#save");
    await at(4);
    await press("1", "Enter");
    await page.getByText("You have rated 4 of 4").waitFor();
    expect(saved()).toEqual(["b:hat", "b:hat,dog", "c:dog", "a:", "d:hat"]);
  });

  it("takes no second press, second click or held key as an answer", async () => {
    const { page, at, press, alert, saved } = await begin();
    await press("1", "Enter");
    await at(2);
    await press("Enter");
    await alert("Tick the labels that apply");
    for (const key of ["2", "2", "Enter", "Enter"]) await page.keyboard.down(key);
    await at(3);
    for (const key of ["2", "Enter"]) await page.keyboard.down(key);
    await page.getByLabel("hat").click();
    await page.dblclick("#save");
    await at(4);
    expect(saved()).toEqual(["a:hat", "b:dog", "c:hat"]);
  });

  it("saves a change on the way out of an image, and stays if the answer is not complete", async () => {
    const { page, at, press, alert, saved } = await begin("men|women");
    await press("1", "ArrowRight");
    await alert("Say whom");
    await press("q", "ArrowRight");
    await at(2);
    await press("1", "Escape", "ArrowLeft");
    await at(1);
    await press("2");
    await page.getByText("Unsaved change").waitFor();
    await page.click("#skip");
    await at(2);
    await press("ArrowLeft");
    await at(1);
    await press("Enter");
    await at(2);
    expect(saved()).toEqual(["a:hat", "a:hat,dog"]);
  });

  it("takes no input during a slow save, and no answer before the image shows", async () => {
    const { page, at, press, alert, saved } = await begin();
    const held = [];
    await page.route(/answer|image/, (route) => held.push(route));
    const release = async () => {
      await expect.poll(() => held.length, { timeout: 20_000 }).toBe(1);
      await held.pop().continue();
    };
    await press("1", "Enter", "2", "ArrowRight", "Enter", "Escape");
    await page.getByText("Saving…").waitFor();
    await page.click("#skip");
    expect(await page.locator(":checked + span").allTextContents()).toEqual(["hat"]);
    await release();
    await page.getByText("image 2 of 4").waitFor();
    await press("2", "Enter");
    await alert("not in sight");
    await release();
    await at(2);
    expect(saved()).toEqual(["a:hat"]);
  });

  it("keeps the ticks when a save fails, and saves once when a reply is lost", async () => {
    const { page, at, press, alert, saved, folder } = await begin();
    mkdirSync(join(folder, "ratings.csv"));
    await press("1", "ArrowRight");
    await alert("Not saved. ratings.csv could not be written");
    rmdirSync(join(folder, "ratings.csv"));
    await page.route("**/answer", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press("Enter");
    await alert("does not answer");
    await press("Enter");
    await at(2);
    expect(saved()).toEqual(["a:hat"]);
  });

  it("lets no tab overwrite another's answer unseen", async () => {
    const first = await begin();
    const second = await openTab(first.server.url);
    for (const place of [2, 3]) {
      await first.press("1", "Enter");
      await first.at(place);
    }
    await second.press("2", "Enter");
    await second.alert("It was: hat.");
    expect(first.saved()).toEqual(["a:hat", "b:hat"]);
    await second.press("Enter");
    await second.at(3);
    expect(first.saved()).toEqual(["a:hat", "b:hat", "a:dog"]);
  });

  it("saves against the image that was shown, or not at all, once the sample has changed", async () => {
    const { press, alert, saved, folder, server } = await begin();
    writeFileSync(join(folder, "tasks.csv"), tasksCsv(["x", "y", "a", "z"]));
    await press("1", "Enter");
    await alert("The sample has changed");
    server.stop();
    const other = await serveSample(folder, server.port);
    await press("Enter");
    await expect.poll(saved, { timeout: 20_000 }).toEqual(["a:hat"]);

    const tab = await openTab(other.url);
    other.stop();
    writeFileSync(join(folder, "tasks.csv"), tasksCsv(["p", "q", "r", "s"]));
    await serveSample(folder, server.port);
    await tab.press("1", "Enter");
    await tab.alert("another sample");
    expect(saved()).toEqual(["a:hat"]);
  });

  it("asks before it is left with a change, and offers the known raters", async () => {
    const { page, at, press } = await begin();
    const dialogs = [];
    page.on("dialog", (dialog) => (dialogs.push(dialog.type()), dialog.accept()));
    await press("1", "Enter");
    await at(2);
    await page.reload();
    await page.getByRole("button", { name: "Ann 1 rated" }).click();
    await at(2);
    expect(dialogs).toEqual([]);
    await page.getByLabel("dog").click();
    await page.reload();
    expect(dialogs).toEqual(["beforeunload"]);
  });
});

it("carries on from ratings in their first format", async () => {
  const folder = join(ROOT, "test/formats/ratings-1/validation");
  const [{ rater, id }] = readCsv(join(folder, "ratings.csv"));
  const book = await RatingsFile.open(join(folder, "ratings.csv"));
  const [task] = readCsv(join(folder, "tasks.csv")).filter((row) => row.id === id);
  expect(book.raters).toContain(rater);
  expect(book.get(rater, { id, labels: [task.label1] })).toBeDefined();
  expect(book.get(rater, { id, labels: [task.label1, "not asked"] })).toBeUndefined();
});

it.skipIf(process.platform === "win32")("leaves no part of an answer when the disk fills", async () => {
  const cwd = folderWith({ "audit.yaml": {}, "tasks.csv": tasksCsv(times(99, (at) => `image ${at}`)) });
  const command = [process.execPath, join(ROOT, "dist/bin.js"), "rate", "--dir", "."];
  const child = spawn("sh", ["-c", 'ulimit -f 1; exec "$@"', "sh", ...command], { cwd });
  cleanUps.push(() => child.kill());
  const url = /http\S+/.exec(await once(child.stdout, "data"))[0];
  const post = (index) =>
    fetch(`${url}answer`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ rater: "Ann", index, ticked: ["hat"], shows: [] }),
    });
  let count = 0;
  while ((await post(count)).ok) count++;
  expect([count > 0, count < 99]).toEqual([true, true]);
  expect(savedIn(cwd)).toEqual(times(count, (at) => `image ${at}:hat`));
  expect(readFileSync(join(cwd, "ratings.csv"), "utf8")).toMatch(/,dog,0,\n$/);
});
