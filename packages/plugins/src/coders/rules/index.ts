import {
  counted,
  defineCoder,
  guessFunctionWords,
  InputError,
  labelKey,
  listed,
  quoted,
  type Coding,
} from "evenhand/plugin";
import { phrasesAmong } from "../../shared/text/phrases.js";
import { compilePattern, mapWithTimeLimit } from "../patterns.js";

interface Options {
  categories: Record<string, { words?: string[]; stems?: string[]; patterns?: string[] }>;
  otherwise?: string;
}

/** A label or a rule's text, in each form that rules compare. */
interface Forms {
  key: string;
  words: string[];
  stems: string[];
}

interface Rule extends Coding {
  /** How many of a label's words the rule matches; 0 for none. */
  reach(label: Forms): number;
}

const texts = (description: string) => ({
  type: "array",
  items: { type: "string", minLength: 1 },
  description,
});

export const rules = defineCoder({
  id: "rules",
  description: "Codes labels by your words, stems and patterns for each category.",
  options: {
    type: "object",
    required: ["categories"],
    properties: {
      categories: {
        type: "object",
        minProperties: 1,
        description: "Each category's `words`, `stems` and `patterns`.",
        additionalProperties: {
          type: "object",
          additionalProperties: false,
          properties: {
            words: texts("Whole words or phrases, anywhere in the label."),
            stems: texts(
              "Words or phrases that match anywhere in the label, in any form with the same English stem.",
            ),
            patterns: texts(
              "Regular expressions, tried on the label in lower case with spaces between its words.",
            ),
          },
        },
      },
      otherwise: {
        type: "string",
        pattern: "\\S",
        description:
          "The category of a label that no rule matches. Default: it is uncoded, as a function word always is.",
      },
    },
  },
  async create({ categories, otherwise }: Options, _services, { warn }) {
    const formsOf = await loadForms();
    const all = Object.entries(categories).flatMap(
      ([category, { words = [], stems = [], patterns = [] }]) => {
        if (words.length + stems.length + patterns.length === 0)
          throw new InputError(`the category ${quoted(category)} has no rule.`, {
            option: `categories.${category}`,
            fix: "Give it `words`, `stems` or `patterns`.",
          });
        return [
          ...words.map((text) => phraseRule(category, "words", text, formsOf(text))),
          ...stems.map((text) => phraseRule(category, "stems", text, formsOf(text))),
          ...patterns.map((text) => patternRule(category, text)),
        ];
      },
    );
    const fallback = otherwise === undefined ? null : { category: otherwise, reason: "No rule matches." };
    return {
      categories: [...Object.keys(categories), ...(fallback ? [fallback.category] : [])],
      methods:
        `Categories were assigned automatically by ${counted(all.length, "rule")} matching words, stems or patterns in a label; the longest match decided.` +
        (fallback ? ` A label that matched no rule was put in ${quoted(fallback.category)}.` : ""),
      phrases: phrasesAmong(
        Object.values(categories).flatMap(({ words = [], stems = [] }) => [...words, ...stems]),
      ),
      code(labels, context) {
        const functionWords = context?.words && fallback ? guessFunctionWords(labels) : undefined;
        const torn: string[] = [];
        const codings = mapWithTimeLimit(labels, (label) => {
          const [first, ...rivals] = longestMatches(all, formsOf(label));
          if (!first) return functionWords?.has(label) ? null : fallback;
          const others = [...new Set(rivals.map(({ category }) => category))].filter(
            (each) => each !== first.category,
          );
          if (others.length) torn.push(quoted(label));
          const also = others.length ? ` It also fits ${listed(others)}, listed later.` : "";
          return { category: first.category, reason: first.reason + also };
        });
        if (torn.length)
          warn(
            `The rules of several categories match ${listed(torn, 5)} equally well. The category listed first was taken.`,
          );
        return codings;
      },
    };
  },
});

async function loadForms(): Promise<(text: string) => Forms> {
  const { default: tokenizers } = await import("natural/lib/natural/tokenizers/index.js");
  const { default: stemmers } = await import("natural/lib/natural/stemmers/index.js");
  const tokenizer = new tokenizers.RegexpTokenizer({ pattern: /[\p{L}\p{M}\p{N}]+/gu, gaps: false });
  return (text) => {
    const key = labelKey(text);
    const words = tokenizer.tokenize(key) ?? [];
    return { key, words, stems: words.map((word) => stemmers.PorterStemmer.stem(word)) };
  };
}

function longestMatches(all: readonly Rule[], label: Forms): Rule[] {
  const reaches = all.map((rule) => rule.reach(label));
  const longest = Math.max(1, ...reaches);
  return all.filter((_, at) => reaches[at] === longest);
}

function phraseRule(category: string, kind: "words" | "stems", text: string, forms: Forms): Rule {
  const wanted = forms[kind];
  if (wanted.length === 0)
    throw new InputError(`${quoted(text)} has no letters or digits, so it can match nothing.`, {
      option: `categories.${category}.${kind}`,
      fix: "Put it under `patterns`.",
    });
  return {
    category,
    reason: kind === "words" ? `Has ${quoted(text)}.` : `Has a form of ${quoted(text)}.`,
    reach: ({ [kind]: given }) =>
      given.some((_, start) => wanted.every((word, at) => given[start + at] === word)) ? wanted.length : 0,
  };
}

function patternRule(category: string, text: string): Rule {
  const pattern = compilePattern(text, "", {
    option: `categories.${category}.patterns`,
    fix: "Correct it, or put plain text under `words`.",
  });
  return {
    category,
    reason: `Matches /${text}/.`,
    reach: ({ key }) => pattern.exec(key)?.[0].trim().split(" ").length ?? 0,
  };
}
