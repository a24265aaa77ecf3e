/** What the editor says about runs. */
import { basename } from "node:path";
import type { EngineEvent, Problem } from "@evenhand/cli/protocol";
import { counted, grouped, type Results, type RunNote } from "@evenhand/core/results";

type Confirmation = Extract<EngineEvent, { type: "confirm" }>;

/** When a run began, from its folder's name. */
export function runDate(folder: string, locale: string): string {
  const time = new Date(basename(folder).replace(/T(\d\d)-(\d\d)-/, "T$1:$2:"));
  return Number.isNaN(time.getTime())
    ? basename(folder)
    : time.toLocaleString(locale, { dateStyle: "medium", timeStyle: "medium" });
}

/** Whether a run measured nothing, as when no question was answered. */
export const hasNoResult = ({ results }: Pick<Results, "results">) =>
  results.every(({ status }) => status !== "ok");

/** A run's first error, and whether anything was measured in spite of it. */
export function describeFailure({
  coverage,
  results,
}: Pick<Results, "coverage" | "results">): string | undefined {
  const error = [...coverage, ...results].find((each) => each.error)?.error;
  return error
    ? `${hasNoResult({ results }) ? "The audit" : "Part of the audit"} failed. ${error}`
    : undefined;
}

/** Whether the engine's message says that its `install` command is the cure. */
export const advisesInstall = (message = "") => /\bevenhand install\b/.test(message);

/** The message to show beside an Install button: a run's failure or a problem, if either advises that command. */
export function findInstallAdvice(
  problems: readonly Pick<Problem, "message" | "fix">[],
  failure?: string,
): string | undefined {
  if (advisesInstall(failure)) return failure;
  const problem = problems.find(({ fix }) => advisesInstall(fix));
  return problem && `${problem.message} ${problem.fix}`;
}

/** One notification for all of a run's failed gates. */
export function describeFailedGates(gates: RunNote["gates"]): string | undefined {
  const [first, ...others] = gates.filter(({ verdict }) => verdict === "fail");
  if (!first) return undefined;
  const more = others.length ? ` ${counted(others.length, "other gate")} failed too.` : "";
  return `The gate "${first.name}" failed. ${first.reason}${more}`;
}

const dollars = (amount: number) => amount.toLocaleString("en-US", { style: "currency", currency: "USD" });

/** The dialog before a run spends. Its only sum of money is in the headline. */
export function describeCost({ cost, jobs, budget }: Pick<Confirmation, "cost" | "jobs" | "budget">) {
  const active = jobs.filter(({ toSend }) => toSend > 0);
  const isOverBudget = budget !== null && cost > budget + 1e-9;
  const isUnpriced = active.some((job) => job.cost === null);
  const amount = isOverBudget ? budget : cost;
  const figure = amount < 0.01 ? "under $0.01" : `about ${dollars(amount)}`;
  const headline = !isUnpriced
    ? `This run will cost ${figure}.`
    : amount > 0
      ? `This run will cost ${figure}, and more at a price that is not known.`
      : "This run may cost money, at a price that is not known.";
  const notes = [
    isOverBudget &&
      "That is the budget. The run will stop there, unfinished, and keep its answers for the next.",
    "Plan shows the prices, and the time that it will take.",
  ];
  return { headline, detail: [...active.map(describeJob), ...notes].filter(Boolean).join("\n\n") };
}

function describeJob(job: Confirmation["jobs"][number]): string {
  const { title, toSend, unit, destination, stored, cost, obstacle } = job;
  const unusable = job.unusable.reduce((sum, { images }) => sum + images, 0);
  return [
    `${title}: ${counted(toSend, unit)} will be sent to ${destination ?? "a program on this machine"}.`,
    stored > 0 && `The store has ${counted(stored, "answer")} already.`,
    unusable > 0 && `${grouped(unusable)} cannot be sent.`,
    cost === null && "Its price is not known.",
    obstacle,
  ]
    .filter(Boolean)
    .join(" ");
}
