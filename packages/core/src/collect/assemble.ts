import { CollectionBuilder, isFailure, type Collection } from "../answers/collection.js";
import type { Answer } from "../contract/provider.js";
import type { Sent } from "../images/policy.js";
import type { StoredRow } from "../store/rows.js";
import type { Live, Task } from "./task.js";

export const NOT_ASKED = "No answer has been collected";

interface Reading {
  asOf?: string;
  /** From the run itself, by item: rows that are not in the store, and images that could not be read. */
  unsaved?: ReadonlyMap<string, StoredRow>;
  faults?: ReadonlyMap<string, string>;
}

/** Each row's answer, as the store holds it. A first run reads it back too, so that a re-run cannot differ. */
export function* answersOf(
  { library, store }: Live,
  { sources, system }: Task,
  { asOf, unsaved, faults }: Reading,
): Generator<{ answer: Answer; stored?: StoredRow; sent?: Sent }> {
  const items = sources.map((source) => ("sha256" in source ? source.sha256 : ""));
  const rowAt = system && store.answers(system, items, asOf);
  for (const [at, source] of sources.entries()) {
    const stored = "fault" in source ? undefined : (unsaved?.get(source.sha256) ?? rowAt?.(at));
    const fault =
      "fault" in source
        ? source.fault
        : (faults?.get(source.sha256) ?? (stored ? undefined : library.faultOf(source.sha256)));
    yield stored && !fault
      ? { answer: store.parse<Answer>(stored.answer), stored, sent: system && store.parse<Sent>(stored.sent) }
      : { answer: { error: fault ?? NOT_ASKED } };
  }
}

export function collectionOf(
  { sources, system }: Task,
  answers: ReturnType<typeof answersOf>,
  error: string | undefined,
): Collection {
  const builder = new CollectionBuilder(sources.length);
  const days = new Set<string>();
  const destinations = new Set<string>();
  const steps = { turned: 0, shrunk: 0, converted: 0 };
  let row = 0;
  for (const { answer, stored, sent } of answers) {
    builder.set(row++, answer);
    if (!stored || !sent || (isFailure(answer) && !answer.refused)) continue;
    days.add(stored.collected.slice(0, 10));
    if (stored.destination) destinations.add(stored.destination);
    for (const step of sent.steps) steps[step]++;
  }
  const contents = sources.flatMap((source) => ("sha256" in source ? source.sha256 : []));
  const history = {
    days: [...days].sort(),
    destinations: [...destinations].sort(),
    steps,
    copies: contents.length - new Set(contents).size,
  };
  return { ...builder.finish(error), history: system && history };
}
