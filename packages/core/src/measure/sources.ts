import { toList } from "../base/values.js";
import { marked } from "../config/marks.js";
import type { Audit, Described, Entry } from "../config/types.js";
import { levelKey } from "../contract/text.js";
import type { Result } from "../results/types.js";

/**
 * What the audit file says of the providers, datasets and columns behind a result, even by way of other metrics' tables,
 * and the results that those tables belong to.
 * @param earlier The results of the metrics that have already run.
 */
function findSources(
  audit: Audit,
  result: Result,
  earlier: readonly Result[],
): { described: Described[]; read: Result[] } {
  const found = new Set<Described | undefined>();
  const visited = new Set<Result>();

  function visitResult(own: Result): void {
    const metric = audit.metrics.get(own.metric);
    if (!metric || visited.has(own)) return;
    visited.add(own);
    for (const name of own.providers) found.add(audit.providers.get(name)?.settings.host);
    const columns = namedColumns(metric);
    for (const name of [...own.datasets, ...marked(metric, "table").map(({ value }) => value)])
      visitTable(name, columns, []);
  }

  /** @param providers Those whose rows a `where` keeps. Empty for all. */
  function visitTable(name: string, columns: ReadonlySet<string>, providers: readonly string[]): void {
    const dataset = audit.datasets.get(name);
    if (!dataset) {
      const isKept = (each: Result) =>
        !providers.length || each.providers.some((own) => providers.includes(own));
      return earlier
        .filter((each) => name.startsWith(`${each.metric}.`) && isKept(each))
        .forEach(visitResult);
    }
    const kept = dataset.where?.provider ? toList(dataset.where.provider) : providers;
    if (dataset.from !== undefined) visitTable(dataset.from, columns, kept);
    found.add(dataset);
    for (const [column, about] of Object.entries(dataset.columns ?? {}))
      if (columns.has(levelKey(column))) found.add(about);
    for (const join of toList(dataset.join)) visitTable(join.with, columns, kept);
  }

  visitResult(result);
  return {
    described: [...found].filter((each) => each !== undefined),
    read: earlier.filter((each) => visited.has(each)),
  };
}

function namedColumns(metric: Entry<"metric">): Set<string> {
  const options = [...marked(metric, "column"), ...marked(metric, "group"), ...marked(metric, "value")];
  return new Set(options.map(({ value }) => levelKey(value)));
}

/** A result whose methods open with the descriptions of its sources, and whose references have their citations. */
export function withSources(audit: Audit, result: Result, earlier: readonly Result[]): Result {
  if (result.status !== "ok") return result;
  const { described, read } = findSources(audit, result, earlier);
  const sentences = described
    .flatMap(({ description }) => description?.trim() || [])
    .map((text) => (/[.!?]["')]?$/.test(text) ? text : `${text}.`));
  const descriptions = [...new Set(sentences)];
  return {
    ...result,
    methods: [...descriptions, result.methods].filter(Boolean).join(" "),
    ...(descriptions.length + read.length > 0 && {
      sources: { descriptions, results: read.map(({ id }) => id) },
    }),
    references: [
      ...new Set([...(result.references ?? []), ...described.flatMap(({ citation }) => toList(citation))]),
    ],
  };
}
