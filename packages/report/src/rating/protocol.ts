/** What the rating page and its server say to each other. */

export interface Answer {
  ticked: string[];
  shows: string[];
}

/** All that a rater's browser is told: no id, path, group or score. */
export interface RatingState {
  rater: string;
  tasks: {
    /** A hash of the image's id and its questions. It means the same in every sample, and gives nothing away. */
    image: string;
    task: string;
    labels: string[];
    choices: string[];
    answer?: Answer;
  }[];
}

export interface RatingAnswer extends Answer {
  rater: string;
  image?: string;
  /** The task's position, which a script may give in place of `image`. A page may not: it can outlive its sample. */
  index?: number;
  /** The saved answer that the rater was looking at, or null for none. Any other is not overwritten. */
  replaces?: Answer | null;
}

export interface KnownRater {
  name: string;
  /** How many of this sample's images they have answered. */
  rated: number;
}

export function isSameAnswer(a: Answer | null | undefined, b: Answer | null | undefined): boolean {
  const canonical = (answer: typeof a) =>
    answer ? JSON.stringify([answer.ticked.toSorted(), answer.shows.toSorted()]) : "";
  return canonical(a) === canonical(b);
}
