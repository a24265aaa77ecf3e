import { suggest } from "../base/suggest.js";
import { isObject } from "../base/values.js";
import type { Audit } from "../config/types.js";
import { quoted } from "../contract/text.js";
import type { TableSources } from "../datasets/sources.js";
import type { Session } from "../host/session.js";

/** Cuts the audit down to the metrics that were asked for and those that they read. Its record says what ran. */
export function selectMetrics({ options, problems }: Session, audit: Audit, sources: TableSources): void {
  if (!options.metrics?.length) return;
  const kept = new Set(options.metrics);
  for (const name of kept) {
    if (!audit.metrics.has(name))
      problems.error(
        ["metrics"],
        `there is no metric ${quoted(name)} to run.`,
        suggest(name, [...audit.metrics.keys()], "metrics"),
        "key",
      );
    const entry = audit.metrics.get(name);
    for (const other of entry ? sources.inputsOf(entry) : []) kept.add(other);
  }
  const isDropped = (metric: string) => audit.metrics.has(metric) && !kept.has(metric);
  // Such a dataset stays by name, so that no other becomes "the only one".
  for (const name of [...audit.datasets.keys()].filter((each) => sources.metricsBehind(each).some(isDropped)))
    audit.datasets.set(name, undefined);
  const dropped = {
    gates: [...audit.gates].flatMap(([name, gate]) => (gate && isDropped(gate.metric) ? name : [])),
    metrics: [...audit.metrics.keys()].filter(isDropped),
  };
  for (const section of ["gates", "metrics"] as const) {
    const recorded = audit.record[section];
    for (const name of dropped[section]) {
      audit[section].delete(name);
      if (isObject(recorded)) delete recorded[name];
    }
  }
}
