/** What every form of the report says first: the summary, and what must be known to read it. */
import type { Result, Results } from "@evenhand/core/results";
import { headingOf, providerErrors, warningsOf, withProviderTitles, type Warning } from "../outline.js";
import { buildScorecard, mainResults, sortBy, type ScoreRow } from "./scorecard.js";

const MAX_WORDS = 80;
const MAX_PARTS = 4;
const MAX_WARNINGS = 3;

export const countWords = (text: string): number => text.split(/\s+/).filter(Boolean).length;

/** A full stop inside quotation marks, as in a label, ends no sentence. */
export const splitSentences = (text: string): string[] =>
  text.split(
    /(?<=[.?!])(?<!\b(?:al|vs|e\.g|i\.e|[A-Z]|Mr|Ms|Dr|St)\.)\s+(?=["\p{Lu}\d])(?=[^"]*(?:"[^"]*"[^"]*)*$)/u,
  );

/** A warning's first sentence, or its first two if that one is too short to say anything. */
export function openingOf(warning: string): string {
  const sentences = splitSentences(warning);
  return sentences.slice(0, countWords(sentences[0]!) < 8 ? 2 : 1).join(" ");
}

/** Sentences of at most 80 words in all. */
export function summarise(run: Results): string[] {
  const rows = buildScorecard(run);
  const results = mainResults(run).filter(({ findings }) => findings.length);
  const isMarked = ({ metric }: Result) =>
    results.some((each) => each.metric === metric && (each.headlines?.length || each.contrasts?.length));
  const hasEstimates = ({ tables }: Result) =>
    Object.values(tables).some(({ columns }) => columns.some(({ estimate }) => estimate));
  // Findings of different questions would be hard to tell apart without their headings, so only the first one's are used.
  // One that estimates nothing, such as the drawing of a sample, gives way to any headline.
  const unmarked = results.filter(
    (each) => each.metric === results[0]!.metric && (!rows.length || (!isMarked(each) && hasEstimates(each))),
  );
  const firstFindings =
    unmarked.length === 1 ? unmarked[0]!.findings : unmarked.map(({ findings }) => findings[0]!);
  const ranked = sortBy(
    rows,
    ({ rank }) => rank,
    ({ estimates }) => !estimates.some(({ clear }) => clear),
  );
  const [first = [], ...others] = ranked.map(sentencesOf);
  const largest = describeLargest(rows);
  const candidates = [
    // The ranking of the systems leads only if it is about the main result.
    ...(ranked[0]?.largest ? largest : []),
    ...firstFindings.slice(0, 1),
    ...first.slice(0, 1),
    ...largest,
    // A clear gap is never crowded out by one that could be chance.
    ...sortBy([...others.flatMap((each) => each.slice(0, 1)), ...first.slice(1)], ({ clear }) => !clear),
    ...firstFindings,
  ].map((each) => (typeof each === "string" ? each : each.summary));

  const sentences: string[] = [];
  for (const whole of [...new Set(candidates)].slice(0, MAX_PARTS)) {
    // A caveat in words that closes several sentences is given once.
    const candidate = whole.replace(/ \([^()\d]+\)\.$/, (caveat) =>
      sentences.some((each) => each.endsWith(caveat)) ? "." : caveat,
    );
    if (countWords([...sentences, candidate].join(" ")) <= MAX_WORDS) sentences.push(candidate);
    else return sentences.length ? sentences : [`${candidate.split(/\s+/, MAX_WORDS).join(" ")}\u2026`];
  }
  return sentences;
}

/** A row's sentences: first that of the largest gap, then those of clear gaps. */
function sentencesOf({ estimates, largest }: ScoreRow): { summary: string; clear: boolean }[] {
  return estimates
    .toSorted(
      (a, b) =>
        Number(b.system === largest) - Number(a.system === largest) || Number(b.clear) - Number(a.clear),
    )
    .map(({ summary = "", clear = false }) => ({ summary, clear }));
}

/** Which system has the largest gap, as far as the comparisons of the scorecard's rows support it. */
function describeLargest(rows: readonly ScoreRow[]): string[] {
  const compared = rows.filter(({ largest }) => largest !== undefined);
  if (compared.length === 0) return [];
  const leaders = [...new Set(compared.flatMap(({ largest }) => largest ?? []))];
  if (leaders.length === 0) return ["No system\u2019s gap is clearly the largest."];
  const clauses = leaders.map((system, at) => {
    const own = compared.filter(({ largest }) => largest === system);
    const all = own.length === 2 ? "both" : `all ${own.length}`;
    const where =
      own.length === 1
        ? quoteTitle(own[0]!.title)
        : `${own.length === compared.length ? all : `${own.length} of the ${compared.length}`} comparisons`;
    return `${system}${at ? "" : " has the largest gap"} in ${where}`;
  });
  return [`${clauses.join("; ")}.`];
}

/** A row's title within a sentence. `Looks: women against men` becomes `"Looks" (women against men)`. */
function quoteTitle(title: string): string {
  const [, topic = title, groups] = /^(.+): ([^:"]+)$/.exec(title) ?? [];
  return `"${topic.replace(/^"(.*)"$/, "$1").replaceAll('"', "'")}"${groups ? ` (${groups})` : ""}`;
}

/** Everything that failed: providers, and results in the appendix or out of it. */
export function failuresOf(run: Results): string[] {
  const failed = run.results.filter(({ error }) => error !== undefined);
  return [
    ...providerErrors(run),
    ...failed.map((result) => `${headingOf(run, result)}: Failed. ${result.error}`),
  ];
}

/** The first few warnings about the results that the summary rests on. `index` is a warning's place among all. */
export function leadingWarnings(run: Results): { text: string; index: number }[] {
  const main = mainResults(run);
  const shown = new Set(
    buildScorecard(run).flatMap(({ estimates }) => estimates.map(({ result }) => result)),
  );
  // Each result gives its first warning before any gives its second.
  const rankOf = ({ wordings, results }: Warning) =>
    Math.min(
      ...results
        .filter((each) => main.includes(each))
        .map(
          (each) => each.warnings.findIndex((own) => wordings.includes(own)) + (shown.has(each) ? 0 : 100),
        ),
    );
  // A warning that differs from an earlier one only in whom it is "For" would crowd out another.
  const gistOf = (text: string) => text.replace(/^For [^:]+: /, "");
  return warningsOf(run)
    .map((warning, index) => ({ text: withProviderTitles(run, warning), index, rank: rankOf(warning) }))
    .filter(({ rank }) => rank < Infinity)
    .sort((a, b) => a.rank - b.rank)
    .filter(({ text }, at, all) => all.findIndex((each) => gistOf(each.text) === gistOf(text)) === at)
    .slice(0, MAX_WARNINGS);
}
