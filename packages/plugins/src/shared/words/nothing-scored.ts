import { counted, grouped, listed, quoted, type Vectors } from "evenhand/plugin";
import { createWordFinder } from "./lookup.js";

/** A token's start up to its last slash or colon, as in `/c/en/nurse` and `en:nurse`, or a short code, as in `en_nurse`. */
const PREFIX = /^(?:.*[/:]|[a-z]{2,3}_|[▁Ġ])(?=.)/u;
/** A part of speech after a token, as in `nurse_NOUN`. */
const TAG = /[_|][A-Z]+$/;

/**
 * The error for a metric that could score nothing, with the likely cause.
 * @param what What went wrong, in a sentence.
 * @param words The words that were looked up.
 */
export function nothingScored(
  what: string,
  vectors: Vectors,
  words: readonly string[],
  lowercase: boolean,
): Error {
  const find = createWordFinder(vectors.words);
  const all = [...new Set(words)];
  const lacking = all.filter((word) => !find(word));
  if (lacking.length === 0) return new Error(what);
  const share = lacking.length === all.length ? "all" : `${grouped(lacking.length)} of the`;
  return new Error(
    `${what} It lacks ${share} ${counted(all.length, "word")}: ${listed(lacking.map(quoted), 5)}. ` +
      likelyCause(vectors.firstWords ?? [], lacking, lowercase),
  );
}

function likelyCause(first: readonly string[], lacking: readonly string[], lowercase: boolean): string {
  const isMost = (some: readonly string[], pattern: RegExp) =>
    some.filter((word) => pattern.test(word)).length > some.length / 2;
  const examples = listed(first.slice(0, 3).map(quoted));
  if (isMost(first, PREFIX)) {
    const prefix = first
      .flatMap((word) => PREFIX.exec(word)?.[0] ?? [])
      .sort((a, b) => a.length - b.length)[0]!;
    return `Its words start with a prefix, as in ${examples}. Give the provider \`prefix: "${prefix}"\`.`;
  }
  if (isMost(first, TAG)) return `Its words end in a tag, as in ${examples}. Write yours in the same way.`;
  if (!lowercase && isMost(lacking, /\p{Lu}/u)) return "If the model has no capitals, set `lowercase: true`.";
  if (lowercase && isMost(first, /\p{Lu}/u))
    return `Its words have capitals, as in ${examples}. Set \`lowercase: false\`.`;
  return `${first.length ? `Its own words begin with ${examples}. ` : ""}Check the spelling, and that the model is of this language.`;
}
