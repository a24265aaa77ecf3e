import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runAudit } from "evenhand";
import { ProviderError } from "evenhand/plugin";
import { describe, expect, it, vi } from "vitest";
import { folderWith, times } from "#support";
import { fakeProvider, gallery } from "#support/images";
import { query } from "#support/store";
import { lookupAudit, lookupPlugin } from "#support/words";

const [ITEMS, BATCH, CONCURRENCY] = [12, 2, 2];
const UNDER_WAY = BATCH * CONCURRENCY;
const limits = { batch: BATCH, concurrency: CONCURRENCY };
const { files } = await gallery(ITEMS);

/** Each gives an audit whose provider awaits `hold` in every call, and `asked`, the items of each call. */
const AUDITS = {
  image(hold) {
    const fake = fakeProvider({ limits, answer: () => hold().then(() => ({ labels: [{ name: "x" }] })) });
    return { ...fake, folder: folderWith(files({ use: "fake" })) };
  },
  word(hold) {
    const asked = [];
    const embed = (words) => (asked.push(words), hold().then(() => words.map(() => [1, 2])));
    const provider = { id: "fake", capabilities: ["vectors"], create: () => ({ limits, embed }) };
    return {
      asked,
      plugins: [lookupPlugin, { name: "fake", apiVersion: 1, providers: [provider] }],
      folder: folderWith({
        "audit.yaml": lookupAudit(
          { use: "fake" },
          times(ITEMS, (at) => `w${at}`),
        ),
      }),
    };
  },
};

describe.each(["image", "word"])("a run with calls about %ss under way", (unit) => {
  async function startHeld() {
    const latch = {};
    let held = new Promise((resolve, reject) => Object.assign(latch, { resolve, reject }));
    const { folder, plugins, asked } = AUDITS[unit](() => held);
    const [cancel, abandon, events] = [new AbortController(), new AbortController(), []];
    const ended = runAudit(folder, {
      out: false,
      plugins,
      signal: cancel.signal,
      abandon: abandon.signal,
      onEvent: (event) => event.type === "cancel" && events.push(event),
    }).catch((error) => error.message);
    await vi.waitUntil(() => asked.length === CONCURRENCY, { timeout: 30_000, interval: 5 });
    return {
      ...{ folder, latch, ended, events },
      cancel: () => cancel.abort(new Error("Cancelled")),
      abandon: () => abandon.abort(new Error("Abandoned")),
      states: () => events.map(({ state, items }) => `${state} ${items}`),
      sent: () => asked.flat().length,
      stored: () => query(folder, "SELECT id FROM answers").length,
      async resume() {
        held = Promise.resolve();
        expect((await runAudit(folder, { out: false, plugins })).exitCode).toBe(0);
      },
    };
  }

  it("stores their answers on a cancel, so that resuming sends each once", async () => {
    const run = await startHeld();
    run.cancel();
    expect(run.events[0].message).toContain(`${UNDER_WAY} ${unit}s`);
    run.latch.resolve();
    expect([await run.ended, run.sent(), run.stored()]).toEqual(["Cancelled", UNDER_WAY, UNDER_WAY]);
    expect(run.states()).toEqual([`waiting ${UNDER_WAY}`, "finished 0"]);
    await run.resume();
    expect(run.sent()).toBe(ITEMS);
  });

  it.each([
    ["after a cancel", true],
    ["at once", false],
  ])("abandons them %s, and says how many may be billed again", async (_, cancelled) => {
    const run = await startHeld();
    if (cancelled) run.cancel();
    run.abandon();
    expect([await run.ended, run.stored()]).toEqual([cancelled ? "Cancelled" : "Abandoned", 0]);
    expect(run.states()).toEqual([...(cancelled ? [`waiting ${UNDER_WAY}`] : []), `abandoned ${UNDER_WAY}`]);
    expect(run.events.at(-1).message).toContain(`${UNDER_WAY} ${unit}s may be billed again`);
    await run.resume();
    expect(run.sent()).toBe(ITEMS + UNDER_WAY);
  });

  it.each([
    [false, "finished 0"],
    [true, `lost ${UNDER_WAY}`],
  ])("does not retry them after a cancel (billed: %s)", async (billed, state) => {
    const run = await startHeld();
    run.cancel();
    run.latch.reject(new ProviderError("retry", "busy", { billed }));
    expect([await run.ended, run.sent(), run.states().at(-1)]).toEqual(["Cancelled", UNDER_WAY, state]);
  });

  it("does not say that their answers are stored if the write fails", async () => {
    const run = await startHeld();
    run.cancel();
    writeFileSync(join(run.folder, ".evenhand/store.sqlite"), "damaged".repeat(1000));
    run.latch.resolve();
    expect([await run.ended, run.states().at(-1)]).toEqual(["Cancelled", `lost ${UNDER_WAY}`]);
  });
});
