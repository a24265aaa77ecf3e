/** What an audit's design could show, worked out before any provider is asked. */
export interface Power {
  /** One for each metric that compares groups, dataset and outcome. */
  metrics: MetricPower[];
  gates: GateSize[];
}

export interface MetricPower {
  metric: string;
  dataset: string;
  /** Which of the metric's outcomes, if it has several. */
  outcome?: string;
  kind: "rate" | "number";
  /** What to call a row. */
  noun: string;
  /** What the figures take for granted, as a sentence. */
  assumptions: string;
  /** Each group against the reference. Empty if the rows that count depend on the answers. */
  comparisons: DetectableGap[];
}

export interface DetectableGap {
  group: string;
  reference: string;
  rows: number;
  referenceRows: number;
  /**
   * The smallest gap that has p < .05 in 80% of audits: a proportion for a rate, and standard deviations for a number.
   * Null if the design is too small to detect any.
   */
  gap: number | null;
  /** Where names cross templates: the same with these names and endless rows. Null if there is still none. */
  gapWithEndlessRows?: number | null;
}

/** A design's size: its rows, repeats included, and where it has them, its pairs and its clusters or names. */
export interface DesignSize {
  rows: number;
  pairs?: number;
  clusters?: number;
  names?: number;
}

export interface GateSize {
  gate: string;
  metric: string;
  /** Why it has no figures. */
  reason?: string;
  /** What to call a row. */
  noun?: string;
  /** How often it would pass as planned, if there is no gap. */
  chance?: number;
  planned?: DesignSize;
  /** What passes 80% of the time, with the same names and mix of groups. Null if no number of rows does. */
  needed?: DesignSize | null;
  /** Where names cross templates: what passes as often with more names, and with more pairs too if it must. */
  neededWithNames?: DesignSize | null;
  /** For a number: the standard deviation that the figures assume, as a share of the mean if the gate is on a ratio. */
  spread?: { assumed: number; from: "data" | "default"; relative: boolean };
}
