import type { Coverage, Result, Results } from "@evenhand/core/results";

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

/** Each distinct warning once, with the results that it applies to. */
export function warningsOf({ results }: Results): { message: string; results: Result[] }[] {
  const messages = [...new Set(results.flatMap(({ warnings }) => warnings))];
  return messages.map((message) => ({
    message,
    results: results.filter(({ warnings }) => warnings.includes(message)),
  }));
}

/** The providers that stopped, or failed on too many rows. */
export function providerErrors(run: Results): string[] {
  return run.coverage.flatMap(({ provider, dataset, error }) =>
    error ? [`${providerTitle(run, provider)} on ${dataset}: ${error}`] : [],
  );
}
