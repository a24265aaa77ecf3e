import type { Budget, Spending } from "../calls/budget.js";
import type { Provider, TokenPrice, Usage } from "../contract/provider.js";
import { priceOf } from "./limits.js";
import type { Task } from "./task.js";

/** Rough figures, for what a system has not counted itself. */
const BYTES_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 4;
const TOKENS_PER_IMAGE = 1000;
const TOKENS_IN_UNLIMITED_REPLY = 1000;

interface Asked {
  text?: string;
  image?: unknown;
  language?: string;
}

/** The messages that a question's text is sent as. */
export function messagesOf(instance: Provider, text: string | undefined) {
  return instance.messagesFor?.(text) ?? (text === undefined ? [] : [{ role: "user", content: text }]);
}

/** A question's tokens, guessed from its length, with a reply that runs to the token limit. */
export function guessUsage(instance: Provider, { text, image, language }: Asked): Usage {
  const input = messagesOf(instance, text).reduce(
    (sum, { content }) => sum + TOKENS_PER_MESSAGE + Math.ceil(Buffer.byteLength(content) / BYTES_PER_TOKEN),
    image ? TOKENS_PER_IMAGE : 0,
  );
  const output = language === undefined ? (instance.maxOutputTokens ?? TOKENS_IN_UNLIMITED_REPLY) : 0;
  return { input, output };
}

export function costOfTokens({ input, output }: Usage, price: TokenPrice): number {
  return (input * price.input + output * price.output) / 1e6;
}

/** A provider's count of tokens, if it is one that can be charged. */
export function validUsage(usage: Usage | undefined): Usage | undefined {
  const isValid = [usage?.input, usage?.output].every((count) => Number.isFinite(count) && count! >= 0);
  return isValid ? { input: usage!.input, output: usage!.output } : undefined;
}

/** How a task's calls are charged to the budget. A call whose tokens were not counted is charged the guess. */
export function createSpending<Item, Value>(
  budget: Budget,
  { provider, opened }: Task,
  read: { question: (item: Item) => Asked; usage: (value: Value) => Usage | undefined },
): Spending<Item, Value> {
  const { instance } = opened!;
  const { perThousand = 0, perMillionTokens: price } = priceOf(provider, instance) ?? {};
  if (!price || price.input + price.output === 0) return { budget, perThousand };
  const tokenCost = (item: Item, value: Value | undefined) => {
    const counted = value === undefined ? undefined : validUsage(read.usage(value));
    return costOfTokens(counted ?? guessUsage(instance, read.question(item)), price);
  };
  return { budget, perThousand, tokenCost };
}
