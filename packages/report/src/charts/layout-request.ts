/** What drawing a chart needs. None of it loads Vega. */
import type { Result } from "@evenhand/core/results";

export interface LayoutOptions {
  widths: readonly number[];
  names?: ReadonlyMap<string, string>;
  groups?: ReadonlyMap<string, string>;
}

/** The tables that a chart names. */
export function tablesUsedBy(chart: object, tables: Result["tables"]): Result["tables"] {
  const spec = JSON.stringify(chart);
  return Object.fromEntries(
    Object.entries(tables).filter(([name]) => spec.includes(`"name":${JSON.stringify(name)}`)),
  );
}
