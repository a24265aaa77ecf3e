import type { Answer, Capability, LabelBatch } from "evenhand/plugin";

/** Saved results, from a table, an export or vendors' responses. */
export interface Saved {
  /** The file, folder or glob, for messages. */
  source: string;
  /** Answers by image id. Null for an image that an export lists as absent. */
  answers: { keys(): Iterable<string>; get(id: string): Answer | null | undefined };
  /** The labels of those of these images whose answers hold nothing else. */
  labelBatch?: (ids: readonly string[]) => Omit<LabelBatch, "capped">;
  /** How long each image's list is, where that is known without making its answer. */
  lengths?: ArrayLike<number>;
  capabilities: Capability[];
  valueNames?: readonly string[];
  /** No cap is to be inferred: the answers say which lists were capped, or every label is scored. */
  marked?: boolean;
  /** Every label is scored on every image, so only a floor can say which were given. */
  needsMinScore?: boolean;
}
