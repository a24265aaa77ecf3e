/** What is asked about: an image alone, a word whose vector is wanted, or a question with text. */
export type Unit = "image" | "word" | "question";

/** A question as it will be sent. */
export interface SampleQuestion {
  id: string;
  messages: { role: string; content: string }[];
  hasImage: boolean;
}

/** What a run would ask of one provider about one dataset. */
export interface JobEstimate {
  provider: string;
  title: string;
  use: string;
  dataset: string;
  /** Its answers are in the user's files, so nothing is asked. */
  saved: boolean;
  /** What the counts are of. With `word`, `dataset` is "words". */
  unit: Unit;
  items: number;
  /** Those with an answer in the store. */
  stored: number;
  /** Images that cannot be sent, by cause, each with one of their ids. */
  unusable: { cause: string; images: number; example: string }[];
  /** Images at URLs that have yet to be fetched. They count among `toSend`. */
  toDownload: number;
  /** Images with the same content as another are sent once. */
  toSend: number;
  calls: number;
  /** Null if nothing leaves this machine. */
  destination: string | null;
  /** US dollars per 1,000. Null if unknown, as `cost` then is. */
  price: number | null;
  /** When the price was read. Null if it is the audit file's. */
  priceDate: string | null;
  /** With a price per million tokens: that price, and a guess at the tokens, with every reply at its limit. */
  tokens?: { price: { input: number; output: number }; input: number; output: number };
  /** A few of the questions to send, from the first to the last, if they have text. */
  samples?: SampleQuestion[];
  cost: number | null;
  /** At the rate limit. Null if there is none. */
  seconds: number | null;
  /** Why the calls cannot be made, such as a missing credential. */
  obstacle: string | null;
}

export interface Estimate {
  jobs: JobEstimate[];
  /** In US dollars, of the jobs whose cost is known. */
  cost: number;
  seconds: number;
  budget: number | null;
}
