import { counted, grouped, listed, type Coverage, type Result, type Results } from "@evenhand/core/results";
import { displayName } from "./names.js";

export function providerTitle({ provenance }: Results, name: string): string {
  return provenance.providers.find((provider) => provider.name === name)?.title ?? name;
}

/** What to call the rows of some datasets: their own noun, or "row" if they differ. */
export function nounOf(coverage: readonly Coverage[]): string {
  const [first = "image", ...others] = new Set(coverage.map(({ noun }) => noun ?? "image"));
  return others.length ? "row" : first;
}

/** The metric's title, with the systems that it is about. */
export function headingOf(run: Results, { title, providers }: Result): string {
  return providers.length
    ? `${title}: ${providers.map((name) => providerTitle(run, name)).join(", ")}`
    : title;
}

export interface Warning {
  message: string;
  /** The results' own texts, which the message stands for. */
  wordings: string[];
  results: Result[];
}

/** A warning's counts by group, as in " (F 2 of 40 and M 0 of 40)". */
const BY_GROUP = / \(([^()]+ [\d,]+ of [\d,]+(?: and [\d,]+ more)?)\)(?=\.)/;

/** Each distinct warning once, with its results. Those that split the same count by different groups are joined. */
export function warningsOf({ results }: Results): Warning[] {
  const alike = new Map<string, string[]>();
  for (const text of new Set(results.flatMap(({ warnings }) => warnings))) {
    const { datasets } = results.find(({ warnings }) => warnings.includes(text))!;
    const key = JSON.stringify([text.replace(BY_GROUP, ""), datasets]);
    alike.set(key, [...(alike.get(key) ?? []), text]);
  }
  return [...alike.values()].map((wordings) => {
    const counts = wordings.flatMap((text) => BY_GROUP.exec(text)?.[1] ?? []);
    const fullest = wordings.find((text) => BY_GROUP.test(text)) ?? wordings[0]!;
    return {
      message: fullest.replace(BY_GROUP, () => ` (${counts.join("; ")})`),
      wordings,
      results: results.filter(({ warnings }) => warnings.some((text) => wordings.includes(text))),
    };
  });
}

/** The providers that stopped, or failed on too many rows. */
export function providerErrors(run: Results): string[] {
  return run.coverage.flatMap(({ provider, dataset, error }) =>
    error ? [`${providerTitle(run, provider)} on ${dataset}: ${error}`] : [],
  );
}

/** The results that answer one question: those of one metric, for all its providers. */
export interface Question {
  title: string;
  results: Result[];
  appendix: boolean;
}

/** The questions in the audit's order, with the appendix last. */
export function questionsOf({ results }: Results): Question[] {
  const questions = [...new Set(results.map(({ metric }) => metric))].map((metric) => {
    const own = results.filter((result) => result.metric === metric);
    return { title: own[0]!.title, results: own, appendix: own.every(({ appendix }) => appendix) };
  });
  return questions.sort((a, b) => Number(a.appendix) - Number(b.appendix));
}

/** The titles of the systems that a result is about. Empty if it is about none. */
export function systemsOf(run: Results, { providers }: Pick<Result, "providers">): string {
  return providers.map((name) => providerTitle(run, name)).join(", ");
}

/** Prefixes a warning with its providers' titles, if it applies to only some and names none of them. */
export function withProviderTitles(
  run: Results,
  { message, results }: { message: string; results: Result[] },
): string {
  const titles = [
    ...new Set(results.flatMap(({ providers }) => providers.map((name) => providerTitle(run, name)))),
  ];
  const appliesOnlyToSome = run.results.some(
    (other) => !results.includes(other) && results.some(({ metric }) => metric === other.metric),
  );
  return appliesOnlyToSome && !titles.some((title) => message.includes(title))
    ? `${listed(titles, 5)}: ${message}`
    : message;
}

/** Where some results' numbers come from, for the foot of a chart. */
export function sourceOf(
  run: Results,
  results: readonly Result[],
  titles = results.flatMap(({ providers }) => providers.map((name) => providerTitle(run, name))),
): string {
  const systems = new Set(titles);
  const samples = results.flatMap((result) => result.samples);
  const datasets = [...new Set(samples.map(({ dataset }) => dataset))].map((name) => {
    const sizes = samples.filter(({ dataset }) => dataset === name).map(({ analysed }) => analysed);
    const [least, most] = [Math.min(...sizes), Math.max(...sizes)];
    const own = run.coverage.filter(({ dataset }) => dataset === name);
    const size = counted(most, own.length ? nounOf(own) : "row");
    return `${displayName(run, name)} (${least < most ? `${grouped(least)} to ` : ""}${size})`;
  });
  const parts = [[...systems], datasets].filter(({ length }) => length).map((each) => listed(each, 4));
  return `Source: ${parts.length ? `${parts.join(" on ")}. ` : ""}Evenhand ${run.provenance.version}.`;
}
