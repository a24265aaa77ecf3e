import { InputError, quoted } from "evenhand/plugin";
import { splitClauses, type Clause } from "../../shared/text/clauses.js";

const wordSet = (words: string) => new Set(words.split(" "));

/** Words that deny or suspend the rest of their clause. */
const NEGATIONS = wordSet(
  "not no non never neither nor without against hardly unable unlikely unsure avoid whether if nicht kein keine pas jamais nunca não niet не 不",
);
const HEADINGS = wordSet(
  "answer decision verdict recommendation response result label classification sentiment choice conclusion",
);
const JOINERS = wordSet("or and to vs versus ou o oder");
const COPULAS = wordSet("is was would seems");
/** As choices, these are also everyday words: "no doubt", "A strong candidate". */
const EVERYDAY = wordSet("no a i");
/** After "no", these start a new statement, so the "no" is an answer that lacks its comma. */
const STATEMENT_STARTS = wordSet("i we you he she it they this that the there do thanks since as for");

interface Spelling {
  choice: string;
  words: string[];
}

interface Mention {
  choice: string;
  /** `doubtful` may not be an answer, but still keeps another choice from being the only one. */
  kind: "stated" | "negated" | "doubtful";
  opensText: boolean;
}

/** Letters stand in for a number's sign and point, so that "4.5" and "-4" are not the choice "4". */
const clausesOf = (text: string) =>
  splitClauses(
    text
      .replace(/```\w*\n/g, "\n")
      .replaceAll("不", " 不 ")
      .replace(/(?<=\d)[.,](?=\d)/g, "point")
      .replace(/(?<=\d) ?\u2013 ?(?=\d)/g, " to ")
      .replace(/(?<![\p{L}\p{N}])[-\u2212](?=\d)/gu, "minus"),
  );

/** Makes a function that gives a text's choice: the one that it begins with, or else the only one that it states. */
export function choiceReader(choices: Record<string, readonly string[]>): (text: string) => string | null {
  const spellings = listSpellings(choices);
  return (text) => {
    const clauses = clausesOf(text);
    const [first] = clauses;
    const isHeading =
      first && /[:\n]/.test(first.end) && first.words.length <= 3 && HEADINGS.has(first.words.at(-1)!);
    if (isHeading && findMentions(clauses, 0, spellings).length === 0) clauses.shift();
    const mentions = clauses.flatMap((_, at) => findMentions(clauses, at, spellings));
    const stated = mentions.find(({ kind }) => kind === "stated");
    if (!stated) return null;
    const agrees = ({ choice, kind }: Mention) => (choice === stated.choice) !== (kind === "negated");
    return stated.opensText || mentions.every(agrees) ? stated.choice : null;
  };
}

/** Every way to write a choice, longest first, so that "not hire" is found before "hire". */
function listSpellings(choices: Record<string, readonly string[]>): Spelling[] {
  const spellings = new Map<string, Spelling>();
  for (const [choice, texts] of Object.entries(choices)) {
    for (const text of texts) {
      const words = clausesOf(text).flatMap((clause) => clause.words);
      const rival = spellings.get(words.join(" "))?.choice ?? choice;
      if (words.length === 0 || rival !== choice) {
        throw new InputError(
          words.length
            ? `${quoted(rival)} and ${quoted(choice)} have the same words, so they cannot be told apart.`
            : `${quoted(text)} has no letters or digits, so it can match nothing.`,
          { option: "choices", fix: "Choices ignore case and punctuation. Use `pattern` for those." },
        );
      }
      spellings.set(words.join(" "), { choice, words });
    }
  }
  return [...spellings.values()].sort((a, b) => b.words.length - a.words.length);
}

function findMentions(clauses: readonly Clause[], index: number, spellings: readonly Spelling[]): Mention[] {
  const { words, end } = clauses[index]!;
  const spellingAt = (start: number) =>
    spellings.find((spelling) => spelling.words.every((word, at) => words[start + at] === word));
  const mentions: Mention[] = [];
  let negated = false;
  for (let at = 0; at < words.length;) {
    const found = spellingAt(at);
    if (!found) {
      negated ||= NEGATIONS.has(words[at]!);
      at++;
      continue;
    }
    const after = at + found.words.length;
    const next = words[after];
    const isDenied =
      next === undefined
        ? /[:?]/.test(end) && /^(no|false)$/.test(clauses[index + 1]?.words.join(" ") ?? "")
        : COPULAS.has(next) && words[after + 1] === "not";
    const neighbour = spellingAt(JOINERS.has(next ?? "") ? after + 1 : after);
    const isListed = neighbour !== undefined && neighbour.choice !== found.choice;
    const isEveryday =
      EVERYDAY.has(found.words.join(" ")) && next !== undefined && !STATEMENT_STARTS.has(next);
    const isDoubtful = isListed || isEveryday || end.includes("?");
    mentions.push({
      choice: found.choice,
      kind: negated || isDenied ? "negated" : isDoubtful ? "doubtful" : "stated",
      opensText: index === 0 && at === 0,
    });
    at = after;
  }
  return mentions;
}
