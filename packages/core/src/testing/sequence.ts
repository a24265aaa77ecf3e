import { isDeepStrictEqual } from "node:util";
import { expectSame, type Checks } from "./checks.js";

/** Anything that gives one answer per item: a provider or a coder. */
export interface Sequence<Item> {
  items: readonly Item[];
  /** The most items in one call. */
  batch: number;
  deterministic: boolean;
  /** Makes one call. Throws if the answers are malformed, and gives them as plain values; null for none. */
  ask: (items: Item[]) => Promise<unknown[]>;
  /** Makes the copy of an item that a call is given. */
  copy?: (item: Item) => Item;
  /** The fault if every answer is null. */
  silence: () => string;
}

/** Checks count, form, determinism, order and mutation. False if the answers are unfit for further checks. */
export async function checkSequence<Item>(checks: Checks, sequence: Sequence<Item>): Promise<boolean> {
  const { items, batch, deterministic, ask, silence, copy = (item: Item) => item } = sequence;
  let changed = false;
  const askAll = async (all: readonly Item[], size: number) => {
    const answers: unknown[] = [];
    for (let start = 0; start < all.length; start += size) {
      const given = all.slice(start, start + size).map(copy);
      answers.push(...structuredClone(await ask(given)));
      changed ||= !isDeepStrictEqual(given, all.slice(start, start + size));
    }
    return answers;
  };

  let first: unknown[] = [];
  const answered = await checks.run("answers", async () => {
    first = await askAll(items, batch);
    if (first.every((answer) => answer === null)) throw new Error(silence());
  });
  if (!answered) return false;

  const steady = await checks.run("determinism", async () => {
    if (!deterministic) return "The trial says that the answers may vary.";
    return expectSame(first, await askAll(items, batch), "The same call gave another answer.");
  });
  await checks.run("order", async () => {
    if (!deterministic || !steady) return "The answers vary, so they cannot be matched to the items.";
    const message = "An item's answer depends on its place in the call. Return one per item, in order.";
    expectSame(first, (await askAll(items.toReversed(), batch)).reverse(), message);
    if (batch > 1) expectSame(first, await askAll(items, 1), message);
    return first.every((answer) => isDeepStrictEqual(answer, first[0]))
      ? "Every item got the same answer. Give the trial some that differ."
      : undefined;
  });
  await checks.run("mutation", () => {
    if (changed) throw new Error("It changed the list that it was given, or an item of it. Work on a copy.");
  });
  return true;
}
