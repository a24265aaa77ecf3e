import { ABSENT, FAILED, REFUSED } from "../answers/collection.js";
import { answersFrom, type Collected } from "../collect/collected.js";
import type { AnswerColumns } from "../datasets/answers.js";
import type { PlannedMetric } from "../plan/metrics.js";
import { findConstantAnswer } from "./constant-answers.js";
import { NO_EVIDENCE, type Measured } from "./evidence.js";
import { hostWarnings } from "./host-notes.js";
import { emptyResult } from "./measure.js";
import { sourceOfValue } from "./values.js";

/** What the step behind a dataset's `answers` makes: the columns, unless the provider stopped, and a result that says so. */
export function takeAnswers(
  step: PlannedMetric,
  collected: Collected,
): { measured: Measured; columns?: AnswerColumns } {
  const [provider, selection] = [answersFrom(collected, step.providers[0]!), step.selections[0]!];
  const { status: flags, texts, values, error } = provider.collections.get(selection.dataset.name)!;
  if (error !== undefined) {
    const result = {
      ...emptyResult(step),
      status: "failed" as const,
      error: `${provider.title} stopped. ${error}`,
    };
    return { measured: { result, evidence: NO_EVIDENCE } };
  }
  const status = Array.from(flags, (flag) =>
    flag & REFUSED ? "refused" : flag & FAILED ? "failed" : flag & ABSENT ? "absent" : "answered",
  );
  const constant = findConstantAnswer(provider, selection);
  const rows = { ...selection.dataset, warnings: hostWarnings(step, [provider]) };
  const evidence = { ...NO_EVIDENCE, doubts: constant?.isDoubt ? [constant] : [] };
  const sourceOf = (value: string) => sourceOfValue(provider, value);
  return {
    measured: { result: emptyResult(step), evidence },
    columns: { rows, status, texts, values, sourceOf },
  };
}
