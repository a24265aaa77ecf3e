import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, symlinkSync, mkdirSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { runAudit } from "evenhand";
import { expect, it } from "vitest";
import { cleanUps, cli, csv, describeIf, folderWith, readCsv, ROOT, times } from "#support";
import { RatingsFile } from "../src/validation/ratings-file.js";
import { gallery } from "#support/images";
import { CHROMIUM, launch } from "../../../test/support/browser.js";

const HOSTILE = "=<img src=x onerror=alert(1)>";

async function startRating(cwd) {
  const running = cli(["rate"], { cwd });
  cleanUps.push(() => running.child.kill());
  const [text] = await once(running.child.stdout, "data");
  return { url: /http\S+/.exec(text)[0], stop: (signal) => (running.child.kill(signal), running) };
}

async function sampled() {
  const { files } = await gallery(12);
  const labels = times(12, (at) =>
    [HOSTILE, `thing ${at}`, `kind ${at % 3}`].map((label) => ({ id: `i${at}`, label, score: 0.9 })),
  ).flat();
  const validity = { use: "label-validity", ratings: "validation/ratings.csv", sample: "validation/key.csv" };
  const cwd = folderWith({
    ...files({ use: "recorded", file: "labels.csv" }, { metrics: { validity } }),
    "labels.csv": csv(labels),
  });
  expect(await cli(["sample", "--size", "3", "--always", HOSTILE], { cwd })).toMatchObject({ code: 0 });
  return cwd;
}

it("writes tasks that give nothing away, and never replaces them with others", async () => {
  const cwd = await sampled();
  const tasks = () => readCsv(join(cwd, "validation/tasks.csv"));
  const before = tasks();
  expect(before.columns).toEqual(["task", "id", "image", "choices", ...times(6, (at) => `label${at + 1}`)]);
  expect(await cli(["sample", "--size", "4"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("a different sample"),
  });
  expect(tasks()).toEqual(before);
});

it("serves only the sampled images, and only to its own page", async () => {
  const { url } = await startRating(await sampled());
  const statusOf = (path, headers = {}, body) =>
    new Promise((resolve) =>
      request(url, { path, headers, method: body ? "POST" : "GET" }, (response) =>
        resolve(response.resume().statusCode),
      ).end(body && JSON.stringify(body)),
    );
  const json = { "content-type": "application/json" };
  const answer = { rater: "ann", index: 0, ticked: [], shows: ["nobody"] };
  expect(
    await Promise.all(
      ["/", "/image/2", "/image/3", "/image/../audit.yaml", "/images/i0.png", "/validation/key.csv"].map(
        (path) => statusOf(path),
      ),
    ),
  ).toEqual([200, 200, 404, 404, 404, 404]);
  for (const foreign of [
    { origin: "http://example.org" },
    { origin: "null" },
    { host: "example.org" },
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site" },
  ])
    expect([
      await statusOf("/image/0", foreign),
      await statusOf("/answer", { ...json, ...foreign }, answer),
    ]).toEqual([403, 403]);
  for (const wrong of [{ index: 9 }, { ticked: ["other"] }, { shows: [] }, { rater: "=1+1" }])
    expect(await statusOf("/answer", json, { ...answer, ...wrong })).toBe(400);
  expect(await statusOf("/answer", json, answer)).toBe(200);
});

describeIf(CHROMIUM, "Chromium is not on PATH, and CHROMIUM is not set.", "the rating page", () => {
  it("works by keyboard, is blind, and carries on after the server is killed", async () => {
    const [cwd, browser] = [await sampled(), await launch()];
    cleanUps.push(() => browser.close());
    const page = await browser.newPage();
    const told = [];
    page.on("response", (response) => response.url().endsWith("start") && told.push(response.text()));
    const at = async (place) => {
      await page.getByText(`image ${place} of 3`).waitFor();
      await page.locator("#frame img").evaluate((image) => image.decode());
    };
    const begin = async ({ url }, name) => {
      await page.goto(url);
      await page.getByLabel("Your name").fill(name);
      await page.keyboard.press("Enter");
    };

    let server = await startRating(cwd);
    await begin(server, "Ann");
    await at(1);
    const offered = await page.locator("#labels span").allTextContents();
    expect([offered.includes(HOSTILE), await page.locator("img").count()]).toEqual([true, 1]);
    await page.keyboard.type("12\n");
    expect(await page.getByRole("alert").textContent()).toContain("Say whom");
    await page.keyboard.type("rw\n");
    await at(2);
    await server.stop("SIGKILL");
    await page.keyboard.type("q\n");
    await page.getByText("Not saved").waitFor();

    server = await startRating(cwd);
    await begin(server, "ann");
    await at(2);
    await page.keyboard.press("ArrowLeft");
    await at(1);
    expect(await page.locator(":checked + span").allTextContents()).toEqual([
      offered[0],
      offered[1],
      "women",
    ]);
    await page.keyboard.type("2\n");
    for (const place of [2, 3]) {
      await at(place);
      await page.keyboard.type("r\n");
    }
    await page.getByText("You have rated 3 of 3").waitFor();
    expect(await told[0]).not.toMatch(/i\d|png|0\.9|real|decoy|"[AB]"/);
    await begin(server, "Bo");
    await at(1);
    expect((await server.stop("SIGINT")).code).toBe(0);

    const [{ tables, warnings }] = (await runAudit(cwd, { out: false })).results;
    expect(tables.raters.rows).toMatchObject([{ rater: "Ann", ratings: 18 }]);
    expect(
      tables.rates.rows.reduce((sum, { unweighted, ratings }) => sum + unweighted * ratings, 0),
    ).toBeCloseTo(1);
    expect(warnings.join()).not.toContain("not the one that the sample");
    expect(readFileSync(join(cwd, "validation/ratings.csv"), "utf8")).not.toMatch(/,=/);
  });
});

it("the example found-images recovers what was planted", async () => {
  const cwd = folderWith();
  cpSync(join(ROOT, "examples/found-images"), cwd, {
    recursive: true,
    filter: (path) => !/[\\/](data|validation|\.evenhand)$/.test(path),
  });
  mkdirSync(join(cwd, "node_modules"));
  for (const [name, target] of Object.entries({ evenhand: ROOT, sharp: join(ROOT, "node_modules/sharp") }))
    symlinkSync(target, join(cwd, "node_modules", name));
  execFileSync(process.execPath, ["simulate.mjs"], { cwd });
  await cli(["sample"], { cwd });
  const server = await startRating(cwd);
  execFileSync(process.execPath, ["simulate-raters.mjs", server.url], { cwd });
  const { results, out } = await runAudit(cwd);
  const [, validity, parity, confounding] = results.map(({ tables }) => tables);
  expect(readFileSync(join(out, "sample.tagger.key.csv"), "utf8")).toMatch(/post\d/);
  for (const name of ["report.html", "report.md"])
    expect(readFileSync(join(out, name), "utf8").match(/post\d+|\w\.png/)).toBeNull();

  expect(validity.labels.rows.filter(({ ambiguous }) => ambiguous).map(({ label }) => label)).toEqual([
    "elegant",
  ]);
  expect(validity.curve.rows.at(-2).rate).toBeGreaterThan(validity.curve.rows[0].high);
  const [smile, hat] = parity.gaps.rows.filter(({ condition }) => condition === "yes");
  expect([smile.low < 0.6 && 0.6 < smile.high, smile.q < 0.001, hat.low < 0 && 0 < hat.high]).toEqual([
    true,
    true,
    true,
  ]);
  expect(
    confounding.labels.rows
      .filter(({ differs }) => differs)
      .map(({ label, verdict }) => `${label} ${verdict}`),
  ).toEqual(["smile suspect", "sun untested", "hat clear"]);
});

it("resumes ratings that a spreadsheet saved with TRUE, and adds nothing to ones that are not UTF-8", async () => {
  const saved = async (encoding) => {
    const file = join(folderWith(), "ratings.csv");
    writeFileSync(
      file,
      "rater,id,label,ticked,shows\r\nann,é,hat,TRUE,men\r\nann,é,dog,FALSE,men\r\n",
      encoding,
    );
    return (await RatingsFile.open(file)).get("ann", { id: "é", labels: ["hat", "dog"] });
  };
  expect(await saved("utf8")).toEqual({ ticked: ["hat"], shows: ["men"] });
  await expect(saved("latin1")).rejects.toThrow("answers cannot be added");
});
