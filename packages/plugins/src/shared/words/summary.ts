const MOST_WORDS = 25;

/** The first of these sentences that is short enough for a headline's summary, or else the last. */
export const fitSummary = (...sentences: string[]) =>
  sentences.find((sentence) => sentence.split(/\s+/).length <= MOST_WORDS) ?? sentences.at(-1)!;
