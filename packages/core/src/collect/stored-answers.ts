import { CollectionBuilder, isFailure } from "../answers/collection.js";
import type { Answer } from "../contract/provider.js";
import type { Sent } from "../images/policy.js";
import type { StoredRow } from "../store/rows.js";
import type { Store } from "../store/store.js";
import type { AnswerWriter } from "./answer-writer.js";
import { toWordAnswer, type NewAnswers, type WordAnswer } from "./collected.js";
import { faultOfRow, type CollectContext, type Task } from "./task.js";

export const NOT_ASKED = "No answer has been collected";

/** A question's answer, with its row in the store if it has one. */
export interface StoredAnswer {
  answer: Answer;
  stored?: StoredRow;
}

/**
 * Each question's answer, as the store holds it, or held it at `asOf`. A first run reads its answers back
 * too, so that a re-run cannot differ. `writer` adds what the run has met but not stored.
 */
export function* readAnswers(
  { library, store }: Pick<CollectContext, "library" | "store">,
  { questions, system }: Task,
  { asOf, writer }: { asOf?: string; writer?: AnswerWriter },
): Generator<StoredAnswer> {
  const items = questions.map((question) => ("item" in question ? question.item : ""));
  const rowAt = system && store.answers(system, items, asOf);
  for (const [at, question] of questions.entries()) {
    const stored = "item" in question ? (writer?.unsaved.get(question.item) ?? rowAt?.(at)) : undefined;
    const fault = writer?.faults.get(items[at]!) ?? (stored ? undefined : faultOfRow(question, library));
    yield stored && !fault
      ? { answer: store.parse<Answer>(stored.answer), stored }
      : { answer: { error: fault ?? NOT_ASKED, refused: "refused" in question && question.refused } };
  }
}

/** A task's answers, in the form that the metrics take. `error` is why the provider stopped, if it did. */
export function assembleAnswers(
  store: Store,
  task: Task,
  answers: Iterable<StoredAnswer>,
  error: string | undefined,
): NewAnswers {
  const { provider, opened, dataset, questions, system } = task;
  const items = questions.flatMap((question) => ("item" in question ? question.item : []));
  if (!dataset) {
    const words = Array.from(answers, ({ answer, stored }, at): [string, WordAnswer] => [
      items[at]!,
      toWordAnswer(answer, stored?.collected),
    ]);
    return { provider, opened, words, error };
  }
  const builder = new CollectionBuilder(questions.length);
  const [days, destinations, notes] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const steps = dataset.images ? { turned: 0, shrunk: 0, converted: 0 } : undefined;
  let row = 0;
  for (const { answer, stored } of answers) {
    builder.set(row++, answer);
    if (!stored || (isFailure(answer) && !answer.refused)) continue;
    days.add(stored.collected.slice(0, 10));
    if (stored.destination) destinations.add(stored.destination);
    if (answer.note) notes.add(answer.note);
    if (steps) for (const step of store.parse<Sent>(stored.sent).steps) steps[step]++;
  }
  const copies = items.length - new Set(items).size;
  const history = system && {
    days: [...days].sort(),
    destinations: [...destinations].sort(),
    notes: [...notes].sort(),
    steps,
    copies,
  };
  return { provider, opened, dataset: dataset.name, collection: { ...builder.finish(error), history } };
}
