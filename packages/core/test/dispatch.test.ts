import { setImmediate, setTimeout } from "node:timers/promises";
import { ProviderError, retryAfterSeconds } from "evenhand/plugin";
import { fakeClock, seededRandom } from "evenhand/testing";
import { expect, it, onTestFinished, vi } from "vitest";
import { times } from "#support";
import { Budget } from "../src/calls/budget.js";
import { dispatch } from "../src/calls/dispatch.js";
import { RateLimiter } from "../src/calls/rate-limiter.js";

/** Dispatches items 0, 1, ... one per call, on a clock that takes no time. */
async function calls(count, call, rules = {}) {
  const clock = rules.clock ?? fakeClock();
  const log = { starts: [], settled: [], ends: [], error: undefined };
  await dispatch(
    {
      batches: times(count, (at) => [at]).values(),
      async call([item], signal) {
        log.starts.push(clock.now());
        return [{ value: await call(item, log.starts.length, clock, signal) }];
      },
      settle(settled, inBackground) {
        log.settled.push(...settled);
        log.ends.push(clock.now());
        return rules.save?.(inBackground);
      },
    },
    {
      perSecond: Infinity,
      concurrency: 1,
      timeout: 60,
      retries: 5,
      signal: new AbortController().signal,
      ...rules,
      clock,
    },
  ).catch((error) => (log.error = error));
  return log;
}

const fail = (...args) => Promise.reject(new ProviderError(...args));

it("spaces calls at the rate limit, with a margin for each second", async () => {
  expect((await calls(6, () => 1, { perSecond: 4 })).starts).toEqual([0, 250, 500, 750, 1020, 1270]);
});

it("makes up for late timers, but never puts more than the limit into a second", async () => {
  const [exact, random] = [fakeClock(), seededRandom("late")];
  const clock = { now: exact.now, sleep: (ms) => exact.sleep(ms + (random.next() < 0.05 ? 40 : 1)) };
  const { starts } = await calls(3000, () => 1, { perSecond: 50, clock });
  expect(starts.filter((time, at) => time - starts[at - 50] < 1000)).toEqual([]);
  expect(starts.length / (starts.at(-1) / 1000)).toBeGreaterThan(0.95 * 50);
});

it("settles answers together while the rate limit leaves lanes idle, and otherwise at once", async () => {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const clock = { now: Date.now, sleep: (ms) => new Promise((done) => globalThis.setTimeout(done, ms)) };
  const run = async (rules) =>
    (
      await Promise.all([calls(1000, () => clock.sleep(200), { ...rules, clock }), vi.runAllTimersAsync()])
    )[0];

  const paced = await run({ perSecond: 200, concurrency: 128 });
  expect(paced.settled).toHaveLength(1000);
  expect(new Set(paced.ends).size).toBeLessThan(150);
  expect(1000 / ((paced.starts.at(-1) - paced.starts[0]) / 1000)).toBeGreaterThan(0.95 * 200);

  const { starts, ends } = await run({ perSecond: 200, concurrency: 1 });
  expect(ends).toEqual(starts.map((start) => start + 200));
  expect(new Set((await calls(50, () => 1, { concurrency: 4 })).ends)).toEqual(new Set([0]));
});

it("never has more calls under way than its concurrency", async () => {
  let [open, most] = [0, 0];
  await calls(
    20,
    async () => {
      most = Math.max(most, ++open);
      await setTimeout(5);
      open--;
    },
    { concurrency: 3 },
  );
  expect(most).toBe(3);
});

it("goes on while answers are being saved, but only as far as its backlog, and ends when all are saved", async () => {
  const saves = [];
  let [started, saved, mostUnsaved, ended] = [0, 0, 0, false];
  const running = calls(30, () => (mostUnsaved = Math.max(mostUnsaved, ++started - saved)), {
    concurrency: 3,
    backlog: 4,
    save: (inBackground) => new Promise((finish) => saves.push({ inBackground, finish })),
  }).finally(() => (ended = true));
  await setImmediate();
  expect(saves.map(({ inBackground }) => inBackground)).toEqual(times(7, (at) => at < 4));
  while (saved < 30) {
    expect(ended).toBe(false);
    saves[saved++].finish();
    await setImmediate();
  }
  expect([(await running).error, mostUnsaved]).toEqual([undefined, 7]);
});

it.each([1, 1000])("stops if saving fails in the background, with %d calls to make", async (count) => {
  const save = () => setImmediate().then(() => Promise.reject(new Error("disk full")));
  const { error, starts } = await calls(count, () => 1, { concurrency: 3, backlog: 3, save });
  expect([error.message, starts.length]).toEqual(["disk full", Math.min(count, 6)]);
});

it("keeps to the budget and the rate with a backlog, and never puts a fault in it", async () => {
  const save = vi.fn(() => setImmediate());
  const rules = { concurrency: 8, backlog: 8, save };
  await calls(5, () => fail("skip", "bad"), rules);
  expect(save.mock.calls.flat()).toEqual(times(5, () => false));
  const spending = { budget: new Budget(0.05), perThousand: 1 };
  const { starts, settled } = await calls(99, () => 1, { ...rules, spending });
  expect([starts.length, settled.length]).toEqual([50, 50]);
  const turns = vi.spyOn(RateLimiter.prototype, "acquire");
  onTestFinished(() => turns.mockRestore());
  expect((await calls(50, () => 1, { ...rules, perSecond: 10 })).starts).toHaveLength(50);
  const granted = await Promise.all(turns.mock.results.map(({ value }) => value));
  expect(granted.filter((time, at) => time - granted[at - 10] < 1000)).toEqual([]);
});

it("doubles its waits, with jitter, and then gives the item up", async () => {
  const { starts, settled, error } = await calls(1, () => fail("retry", "busy"));
  const shares = starts.slice(1).map((time, at) => (time - starts[at]) / (500 * 2 ** at));
  expect(shares.map((share) => share >= 0.5 && share <= 1)).toEqual(times(5, () => true));
  expect([settled[0].fault.message, error]).toEqual(["busy", undefined]);
});

it("waits as long as Retry-After says, and stops if that is hours", async () => {
  expect(
    (await calls(2, (_, call) => call === 1 && fail("retry", "slow down", { retryAfter: 42 }))).starts,
  ).toEqual([0, 42_000, 42_000]);
  expect((await calls(2, () => fail("retry", "come back", { retryAfter: 7200 }))).error.message).toBe(
    "It asks for a wait of 120 minutes. come back.",
  );
});

it("reads Retry-After as seconds or as a date", () => {
  expect(["3", " ", "soon", "Thu, 01 Jan 1970 00:00:00 GMT"].map(retryAfterSeconds)).toEqual([
    3,
    undefined,
    undefined,
    0,
  ]);
  expect(retryAfterSeconds(new Date(Date.now() + 3_600_000).toUTCString())).toBeGreaterThan(3500);
});

it("loses no item when the real quota is a third of the stated one", async () => {
  const granted = [];
  const { settled } = await calls(
    300,
    (_, __, clock) => {
      if (granted.filter((time) => time > clock.now() - 1000).length >= 10)
        return fail("retry", "quota", { throttled: true });
      return granted.push(clock.now());
    },
    { perSecond: 30, concurrency: 8 },
  );
  expect(settled.filter(({ value }) => value)).toHaveLength(300);
});

it.each([30, Infinity])("loses no item to a quota per minute, at %d a second", async (perSecond) => {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const clock = { now: Date.now, sleep: (ms) => new Promise((done) => globalThis.setTimeout(done, ms)) };
  const used = [];
  const call = () => {
    const minute = Math.floor(Date.now() / 60_000);
    return (used[minute] = (used[minute] ?? 0) + 1) <= 20 || fail("retry", "quota", { throttled: true });
  };
  const [{ settled }] = await Promise.all([
    calls(200, call, { perSecond, concurrency: 8, clock }),
    vi.runAllTimersAsync(),
  ]);
  expect([settled.filter(({ value }) => value).length, used.length]).toEqual([200, 10]);
});

it("waits once for a quota that never comes back, and then tries each item six times", async () => {
  const { ends, starts } = await calls(3, () => fail("retry", "quota", { throttled: true }));
  expect([ends[0] >= 90_000, ends[0] <= 120_500]).toEqual([true, true]);
  expect(starts.filter((time) => time > ends[0])).toHaveLength(12);
});

it.each([
  ["Please try again in 250ms.", 250],
  ["Retry after 2 minutes", 120_000],
  ["Please retry in 34.5s. See 3 hints.", 34_500],
])("waits as %j says", async (message, wait) => {
  expect((await calls(1, (_, call) => call === 1 && fail("retry", message))).starts).toEqual([0, wait]);
});

it("gives up on a call that ignores its deadline, and tries again", async () => {
  const { settled, starts } = await calls(1, (_, call) => (call === 1 ? new Promise(() => {}) : "answer"), {
    timeout: 0.05,
  });
  expect([settled[0].value, starts.length]).toEqual(["answer", 2]);
});

it("stops on an error of no kind, but keeps the calls that were under way", async () => {
  const { settled, error } = await calls(9, (item) => (item === 2 ? null.bug : setTimeout(20, item)), {
    concurrency: 3,
  });
  expect(settled.map(({ value }) => value)).toEqual([0, 1]);
  expect(error.message).toContain("bug");
});

it.each([
  ["waits for a call as long as its deadline allows", 59_000, ["finished", 0], 2],
  ["says what may be billed again if the deadline passes", 61_000, ["lost", 2], 0],
])("after a cancel, %s", async (_, duration, end, settled) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [controller, told] = [new AbortController(), []];
  const running = calls(9, () => new Promise((done) => globalThis.setTimeout(done, duration)), {
    concurrency: 2,
    signal: controller.signal,
    onCancel: (...state) => told.push(state),
  });
  await vi.advanceTimersByTimeAsync(1);
  controller.abort(new Error("Cancelled"));
  await vi.runAllTimersAsync();
  const log = await running;
  expect([told, log.starts.length, log.settled.length, log.error.message]).toEqual([
    [["waiting", 2], end],
    2,
    settled,
    "Cancelled",
  ]);
});

it("spends the budget to the last image, and is not charged for a throttled call", async () => {
  const spending = { budget: new Budget(0.0105), perThousand: 1.5 };
  const { settled, error } = await calls(20, (_, call) => (call % 2 ? fail("retry", "quota") : 1), {
    spending,
    concurrency: 1,
  });
  expect([settled.length, error.message]).toEqual([7, expect.stringContaining("reached the budget")]);
});
