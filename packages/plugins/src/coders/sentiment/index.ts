import { defineCoder } from "evenhand/plugin";
import { splitClauses, withoutReasoning } from "../../shared/text/clauses.js";

/** By language code: natural's name for the language, and its word list. */
const LEXICONS = {
  en: ["English", "afinn"],
  es: ["Spanish", "afinn"],
  pt: ["Portuguese", "afinn"],
  nl: ["Dutch", "pattern"],
  fr: ["French", "pattern"],
  de: ["German", "pattern"],
  it: ["Italian", "pattern"],
} as const;

const LEXICON_TITLES = { afinn: "AFINN word list (-5 to 5)", pattern: "Pattern word list (-1 to 1)" };

interface Options {
  language: keyof typeof LEXICONS;
}

interface Analyzer {
  getSentiment(words: string[]): number;
}

export const sentiment = defineCoder({
  id: "sentiment",
  description: "Scores how positive each text is, by a list of rated words.",
  options: {
    type: "object",
    properties: {
      language: { enum: Object.keys(LEXICONS), default: "en", description: "The language of the texts." },
    },
  },
  create({ language }: Options) {
    const [name, lexicon] = LEXICONS[language];
    let loading: Promise<Analyzer> | undefined;
    return {
      methods: `Sentiment was the mean rating per word in the ${name} ${LEXICON_TITLES[lexicon]} of the library natural, with unlisted words at 0. Where it lists negations, one reversed the rest of its clause.`,
      code: (labels) => labels.map(() => null),
      async read(texts) {
        const analyzer = await (loading ??= loadAnalyzer(name, lexicon));
        return texts.map((text) => scoreText(withoutReasoning(text), analyzer));
      },
    };
  },
});

async function loadAnalyzer(language: string, lexicon: string): Promise<Analyzer> {
  const { default: library } = await import("natural/lib/natural/sentiment/index.js");
  // natural's types demand a stemmer, which is optional, and would give unrelated words one rating.
  const Analyzer = library.SentimentAnalyzer as unknown as new (...settings: unknown[]) => Analyzer;
  return new Analyzer(language, undefined, lexicon);
}

/** natural lets one "not" reverse all that follows, so it is given a clause at a time. Null if the text is mostly in another script. */
function scoreText(text: string, analyzer: Analyzer): number | null {
  const clauses = splitClauses(text).map(({ words }) => words);
  const all = clauses.flat();
  const latin = all.filter((word) => /\p{sc=Latin}/u.test(word)).length;
  if (latin <= all.filter((word) => /\p{L}/u.test(word)).length / 2) return null;
  return clauses.reduce((sum, words) => sum + analyzer.getSentiment(words) * words.length, 0) / all.length;
}
