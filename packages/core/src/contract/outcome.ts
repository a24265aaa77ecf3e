import type { RowFilter } from "./output.js";

/** Something that a metric compares between groups, as far as it is known before any provider is asked. */
export interface Outcome {
  kind: "rate" | "number";
  /** What to call it, if the metric has several. */
  name?: string;
  /** The rows of the metric's tables that report it, as in a gate. Default: all. */
  where?: RowFilter["where"];
  /** The dataset's rows that it is measured on. Default: all. Null if they depend on the answers. */
  rows?: readonly number[] | null;
}
