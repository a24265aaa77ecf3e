import { cpSync, existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exportAudit, planAudit, runAudit } from "evenhand";
import { fakeClock, seededRandom } from "evenhand/testing";
import Database from "libsql";
import { describe, expect, it, vi } from "vitest";
import { folderWith, ROOT, study, times } from "#support";
import { fakeProvider, gallery, simulatedLabels } from "#support/images";
import { query } from "#support/store";
import { StoreFile } from "../src/store/file.js";
import { repairStore } from "../src/store/repair.js";

const [IMAGES, PAGE] = [30, 4096];
const { files } = await gallery(IMAGES);
const ROWS = "SELECT * FROM answers ORDER BY id";
const storeIn = (folder) => join(folder, ".evenhand/store.sqlite");
const go = (folder, { plugins }, options = {}) => runAudit(folder, { out: false, plugins, ...options });
const refusal = (folder, store, fix) => ({
  name: "AuditError",
  problems: [{ file: storeIn(folder), store, fix: expect.stringContaining(fix) }],
});

/** Every fifth response is long enough to need overflow pages. */
function answer({ id }) {
  const at = Number(id.slice(1));
  return { labels: simulatedLabels(at), raw: { text: "é".repeat(at % 5 ? 10 : 5000) } };
}

const original = folderWith(files({ use: "fake" }));
const { results } = await go(original, fakeProvider({ answer }));
const [whole, wholeRows] = [readFileSync(storeIn(original)), query(original, ROWS)];
const pagesOf = (name, type) =>
  query(original, `SELECT * FROM dbstat WHERE name = '${name}' AND pagetype = '${type}'`);
const [leaf] = pagesOf("answers", "leaf");

const filled = (value, start, length) => Buffer.from(whole).fill(value, start, start + length);
const overwritten = ({ pageno }, value = 0) => filled(value, (pageno - 1) * PAGE, PAGE);

function projectWith(bytes) {
  const folder = folderWith({ ...files({ use: "fake" }), ".evenhand/store.sqlite": bytes });
  return { folder, fake: fakeProvider({ answer }) };
}

describe("a damaged store", () => {
  it.each([
    ["a bad header", filled(0x55, 0, 100), 0],
    ["a garbled format number", filled(0x55, 60, 4), 0],
    ["a garbled schema", filled(0x78, whole.indexOf("outcome TEXT"), 2), 0],
    ["no first page", overwritten({ pageno: 1 }), 0],
    ["a damaged root page", overwritten(pagesOf("answers", "internal")[0], 0xff), 0],
    ["a damaged index", overwritten(pagesOf("answers_by_item", "leaf")[0]), 0],
    ["a damaged page of systems", overwritten(pagesOf("systems", "leaf")[0]), 0],
    ["a damaged page of checksums", overwritten(pagesOf("files", "leaf")[0]), 0],
    ["a damaged page of answers", overwritten(leaf), leaf.ncell],
    ["an answer that is not JSON", filled(0x20, whole.indexOf('{"labels"', (leaf.pageno - 1) * PAGE), 3), 1],
    ["an answer that is not UTF-8", filled(0xff, whole.indexOf("thing 3", (leaf.pageno - 1) * PAGE), 3), 1],
    ["half of its pages", whole.subarray(0, PAGE * Math.floor(whole.length / PAGE / 2))],
    ["its last bytes missing", whole.subarray(0, -9)],
    ["one byte", whole.subarray(0, 1), IMAGES],
  ])("with %s is named, and a repair keeps the rest", async (_, bytes, lost) => {
    const { folder, fake } = projectWith(bytes);
    await expect(go(folder, fake)).rejects.toMatchObject(refusal(folder, "damaged", "--repair-store"));
    expect(fake.asked).toEqual([]);

    const before = readFileSync(storeIn(folder));
    const [{ toSend }] = (await planAudit(folder, { ...fake, repairStore: true })).jobs;
    if (lost === undefined) expect(toSend).toBeLessThan(IMAGES);
    else expect(toSend).toBe(lost);
    expect(readFileSync(`${storeIn(folder)}.damaged-1`).equals(before)).toBe(true);
    expect([(await go(folder, fake)).results, fake.asked.length]).toEqual([results, toSend]);
    expect(query(folder, "PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  });

  it("is named by plan and export too", async () => {
    const { folder, fake } = projectWith(overwritten(pagesOf("answers_by_item", "leaf")[0]));
    for (const command of [planAudit, exportAudit])
      await expect(command(folder, fake)).rejects.toMatchObject(refusal(folder, "damaged", "--repair-store"));
  });

  it("is found before anything is paid for, where no read has met the damage", async () => {
    const { folder, fake } = projectWith(overwritten(leaf));
    await expect(go(folder, fake, { refresh: true })).rejects.toMatchObject(refusal(folder, "damaged", ""));
    expect(fake.asked).toEqual([]);
  });

  it("never gives other results, whatever stretch of it is overwritten", async () => {
    const random = seededRandom("damage");
    const { folder, fake } = projectWith(whole);
    for (let trial = 0; trial < 25; trial++) {
      const [bytes, start] = [Buffer.from(whole), random.integer(whole.length - 600)];
      bytes.set(
        times(20 + random.integer(580), () => random.integer(256)),
        start,
      );
      rmSync(storeIn(folder));
      writeFileSync(storeIn(folder), bytes);
      const run = await go(folder, fake).catch((error) => {
        expect(error).toMatchObject(refusal(folder, "damaged", "--repair-store"));
        return go(folder, fake, { repairStore: true });
      });
      expect(run.results, `from byte ${start}`).toEqual(results);
    }
  });

  it.each([
    ["overwritten", (file) => writeFileSync(file, readFileSync(file).fill(0x55, 0, 100))],
    ["emptied", (file) => truncateSync(file)],
  ])("that is %s in mid-run stops the calls, and keeps the answers under way", async (how, spoil) => {
    const folder = folderWith(files({ use: "fake", concurrency: 1 }));
    const fake = fakeProvider({
      answer: (image) => (fake.asked.length === 10 && spoil(storeIn(folder)), answer(image)),
    });
    await expect(go(folder, fake)).rejects.toMatchObject(refusal(folder, "damaged", "--repair-store"));
    expect(fake.asked).toHaveLength(10);
    const run = await go(folder, fake, { repairStore: true, confirmNewStore: () => true });
    expect([run.results, fake.asked.length]).toEqual([results, IMAGES + (how === "emptied" ? 9 : 0)]);
    expect(existsSync(`${storeIn(folder)}.unsaved`)).toBe(false);
  });

  it("does not stop an audit that has only saved results", async () => {
    const images = times(4, (at) => ({ group: "AB"[at % 2], labels: ["x"] }));
    const audit = study(images, { use: "label-chi-square", group: "group" });
    const folder = folderWith({ ...audit, ".evenhand/store.sqlite": "damaged" });
    expect((await exportAudit(folder)).tables).toHaveLength(1);
  });
});

describe("a repair", () => {
  it("copies every column of every row, with the answers that a refresh retired", async () => {
    const { folder, fake } = projectWith(whole);
    await go(folder, fake, { refresh: true, services: { clock: fakeClock(Date.now() + 1e9) } });
    const before = [query(folder, ROWS), query(folder, "SELECT * FROM systems")];
    writeFileSync(storeIn(folder), readFileSync(storeIn(folder)).fill(0, 0, 100));
    expect(repairStore(await StoreFile.in(folder)).kept).toBe(2 * IMAGES);
    expect([query(folder, ROWS), query(folder, "SELECT * FROM systems")]).toEqual(before);
  });

  it("keeps an answer whose raw response is lost", async () => {
    const { folder } = projectWith(
      overwritten(pagesOf("answers", "overflow").find(({ path }) => /000000$/.test(path))),
    );
    repairStore(await StoreFile.in(folder));
    const rows = query(folder, ROWS);
    expect(rows.map(({ answer }) => answer)).toEqual(wholeRows.map(({ answer }) => answer));
    expect(rows.filter(({ raw }) => raw === null)).toHaveLength(1);
  });

  it("finds no damage in a store of format 1", async () => {
    const { folder } = projectWith(readFileSync(join(ROOT, "test/formats/store-1/store.sqlite")));
    expect(repairStore(await StoreFile.in(folder))).toBeUndefined();
  });

  it("leaves alone a store that is whole, of a later format, or in use", async () => {
    const { folder } = projectWith(whole);
    const file = await StoreFile.in(folder);
    expect([repairStore(file), readFileSync(file.path).equals(whole)]).toEqual([undefined, true]);
    new Database(file.path).exec("PRAGMA user_version = 2");
    expect(() => repairStore(file)).toThrow("has format 2");
    writeFileSync(file.path, overwritten(leaf));
    const release = file.tryLock("0123456789abcdef");
    expect(() => repairStore(file)).toThrow("in use by another run");
    release();
    expect(readdirSync(join(folder, ".evenhand")).sort()).toEqual(["locks", "store.sqlite"]);
  });
});

describe("a store that is an empty file", () => {
  it("is refused by every command, and stays empty, until it is deleted", async () => {
    const { folder, fake } = projectWith("");
    for (const attempt of [
      () => go(folder, fake),
      () => go(folder, fake, { confirm: () => true, repairStore: true }),
      () => go(folder, fake, { confirmNewStore: () => false }),
      () => planAudit(folder, fake),
      () => exportAudit(folder, fake),
    ])
      await expect(attempt()).rejects.toMatchObject(refusal(folder, "empty", "delete the file"));
    expect([fake.asked, readFileSync(storeIn(folder)).length]).toEqual([[], 0]);
    rmSync(storeIn(folder));
    expect((await go(folder, fake)).results).toEqual(results);
  });

  it("is replaced if the user agrees", async () => {
    const { folder, fake } = projectWith("");
    const confirmNewStore = vi.fn(() => true);
    for (let run = 0; run < 2; run++) await go(folder, fake, { confirmNewStore });
    expect([confirmNewStore.mock.calls, fake.asked.length]).toEqual([[[storeIn(folder)]], IMAGES]);
  });

  it("is not replaced if a backup was restored while the question was open", async () => {
    const { folder, fake } = projectWith("");
    await go(folder, fake, { confirmNewStore: () => (cpSync(storeIn(original), storeIn(folder)), true) });
    expect(fake.asked).toEqual([]);
  });

  it("is never left by a creation that is under way, fails or was killed", async () => {
    const folder = folderWith({ ...files({ use: "fake" }), ".evenhand/store.sqlite.new": "" });
    const file = await StoreFile.in(folder);
    const failHalfway = () => {
      throw new Error(file.exists ? "it has its name too early" : "disk full");
    };
    expect(() => file.replace(() => true, failHalfway)).toThrow("disk full");
    expect(file.exists).toBe(false);
    expect((await go(folder, fakeProvider({ answer }))).results).toEqual(results);
  });
});
