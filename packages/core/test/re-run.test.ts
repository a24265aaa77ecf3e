import { readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { runAudit } from "evenhand";
import { expect, it, vi } from "vitest";
import { folderWith, times } from "#support";
import { fakeProvider, gallery, picture } from "#support/images";
import { StoreFile } from "../src/store/file.js";
import { Store } from "../src/store/store.js";

vi.mock("node:fs/promises", async (original) => {
  const real = await original();
  return { ...real, readFile: vi.fn(real.readFile) };
});

it("reads no image again but one that has changed", async () => {
  const folder = folderWith((await gallery(12)).files({ use: "fake" }));
  const { plugins } = fakeProvider();
  const imagesRead = async () => {
    readFile.mockClear();
    await runAudit(folder, { out: false, plugins });
    const names = readFile.mock.calls.map(([file]) => basename(String(file)));
    return [...new Set(names.filter((name) => name.endsWith(".png")))];
  };
  expect(await imagesRead()).toHaveLength(12);
  expect(await imagesRead()).toEqual([]);
  await writeFile(join(folder, "images/i3.png"), await picture(99));
  expect(await imagesRead()).toEqual(["i3.png"]);
});

it("finds each item's own answer across the store's pages", async () => {
  const store = Store.open(await StoreFile.in(folderWith()), false);
  const system = { key: "k", use: "fake", settings: "{}", plugin: null };
  const rowOf = (item, collected) => ({
    item,
    collected,
    outcome: "answered",
    destination: null,
    sent: null,
    answer: collected + item,
    raw: null,
  });
  const stored = times(2500, (at) => `item ${at}`);
  await store.save(
    system,
    stored.map((item) => rowOf(item, "2020")),
  );
  await store.save(
    system,
    stored.slice(1990).map((item) => rowOf(item, "2024")),
  );
  const asked = ["none", ...stored, stored[0]];
  const answers = (asOf) => {
    const rowAt = store.answers(system, asked, asOf);
    return asked.map((_, at) => rowAt(at)?.answer);
  };
  expect(answers()).toEqual([
    undefined,
    ...stored.map((item, at) => (at < 1990 ? "2020" : "2024") + item),
    "2020item 0",
  ]);
  expect(answers("2022")).toEqual([undefined, ...asked.slice(1).map((item) => `2020${item}`)]);
  expect([...store.outcomes(system).keys()].sort()).toEqual(stored.toSorted());
  store.close();
});
