import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { runAudit } from "evenhand";
import Database from "libsql";
import { expect, it, onTestFinished, vi } from "vitest";
import { chatAudit } from "#support/chat";
import { query } from "#support/store";
import { BackgroundWriter } from "../src/store/background-writer.js";

const [QUESTIONS, AT_ONCE] = [200, 20];

/** An audit whose provider calls `onCall` with the number of each call. */
function project(onCall = () => {}, concurrency = AT_ONCE) {
  const folder = chatAudit({ endpoint: "http://127.0.0.1/v1" }, QUESTIONS, { concurrency });
  const fetch = vi.fn(async () => {
    await onCall(fetch.mock.calls.length);
    await setImmediate();
    return Response.json({ choices: [{ message: { content: "Yes." } }] });
  });
  return {
    store: join(folder, ".evenhand/store.sqlite"),
    go: (options) => runAudit(folder, { out: false, services: { http: { fetch } }, ...options }),
    calls: () => fetch.mock.calls.length,
    stored: (where = "true") => query(folder, `SELECT id FROM answers WHERE ${where}`).length,
  };
}

it.each([
  [16, false],
  [17, true],
])("with %d calls at once, commits in the background: %s", async (concurrency, inBackground) => {
  const write = vi.spyOn(BackgroundWriter.prototype, "write");
  onTestFinished(() => write.mockRestore());
  const { go, stored } = project(undefined, concurrency);
  expect((await go()).coverage[0].answered).toBe(QUESTIONS);
  await go({ refresh: true });
  expect([stored("retired IS NULL"), stored("retired IS NOT NULL")]).toEqual([QUESTIONS, QUESTIONS]);
  expect(write.mock.calls.length > 0).toBe(inBackground);
});

it("stores every answer on a cancel, so that resuming asks each question once", async () => {
  const cancel = new AbortController();
  const { go, calls, stored } = project((call) => call === 70 && cancel.abort(new Error("Cancelled")));
  await expect(go({ signal: cancel.signal })).rejects.toThrow("Cancelled");
  expect([calls(), stored()]).toEqual([70, 70]);
  await go();
  expect(calls()).toBe(QUESTIONS);
});

it("stores the waiting answers when the calls under way are abandoned, and does not count them as lost", async () => {
  const [abandon, events] = [new AbortController(), []];
  const { go, stored } = project((call) => {
    if (call === AT_ONCE + 5) abandon.abort(new Error("Abandoned"));
    if (call > 5) return new Promise(() => {});
  });
  const onEvent = (event) => event.type === "cancel" && events.push(event);
  await expect(go({ abandon: abandon.signal, onEvent })).rejects.toThrow("Abandoned");
  expect([stored(), events.at(-1)]).toMatchObject([5, { state: "abandoned", items: AT_ONCE }]);
});

it("stops calling at twice its concurrency while a commit cannot finish", async () => {
  let reader;
  const { go, calls, stored, store } = project(() => {
    if (reader) return;
    reader = new Database(store);
    reader.exec("BEGIN; SELECT count(*) FROM answers");
  });
  const running = go();
  await vi.waitUntil(() => calls() >= 2 * AT_ONCE, { timeout: 30_000, interval: 5 });
  await setTimeout(100);
  const made = calls();
  reader.exec("ROLLBACK");
  reader.close();
  await running;
  expect([made, calls(), stored()]).toEqual([2 * AT_ONCE, QUESTIONS, QUESTIONS]);
});

it.each([
  [
    "overwritten before the first commit",
    1,
    (file) => writeFileSync(file, readFileSync(file).fill(0x55, 0, 100)),
  ],
  ["overwritten later", 61, (file) => writeFileSync(file, readFileSync(file).fill(0x55, 0, 100))],
  ["emptied", 1, (file) => truncateSync(file)],
])("keeps every answer beside a store that is %s", async (_, at, spoil) => {
  const write = vi.spyOn(BackgroundWriter.prototype, "write");
  onTestFinished(() => write.mockRestore());
  const { go, calls, store } = project(async (call) => {
    if (call !== at) return;
    // A commit under way would write the header again.
    while (write.mock.settledResults.some(({ type }) => type === "incomplete")) await setImmediate();
    spoil(store);
  });
  await expect(go()).rejects.toMatchObject({ problems: [{ store: "damaged" }] });
  expect(calls()).toBeLessThan(QUESTIONS);
  const { coverage } = await go({ repairStore: true, confirmNewStore: () => true });
  expect([coverage[0].answered, calls()]).toEqual([QUESTIONS, QUESTIONS]);
});
