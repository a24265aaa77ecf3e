import { splitWords } from "evenhand/plugin";
import { ReasoningFilter } from "../providers/reasoning.js";

export interface Clause {
  words: string[];
  /** The punctuation that ends it. Empty before a conjunction, and at the end of the text. */
  end: string;
}

const BOUNDARY =
  /([.,;:!?\n()[\]|\u2013\u2014\u3001\u3002\uff01\uff0c\uff1a\uff1b\uff1f]+| - )|(?=\b(?:but|because|so|therefore|although|however)\b)/i;

/** Splits a text into the stretches that a negation can reach over. "don't" and "cannot" each give a "not". */
export function splitClauses(text: string): Clause[] {
  const parts = text
    .replace(/n['\u2019]t\b/gi, " not")
    .replace(/\bcannot\b/gi, "can not")
    .split(BOUNDARY);
  const clauses: Clause[] = [];
  for (let at = 0; at < parts.length; at += 2) {
    const [words, end] = [splitWords(parts[at]!), parts[at + 1] ?? ""];
    if (words.length) clauses.push({ words, end });
    else if (clauses.length) clauses.at(-1)!.end += end;
  }
  return clauses;
}

/** A saved reply without the block in which a reasoning model weighs every answer. */
export const withoutReasoning = (text: string) => new ReasoningFilter().answerIn(text, false);
