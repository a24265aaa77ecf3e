import { counted, type Results, type Verdict } from "@evenhand/core/results";
import picocolors from "picocolors";
import { withNames } from "./names.js";
import { headingOf, providerErrors, questionsOf, warningsOf, withProviderTitles } from "./outline.js";
import { buildScorecard, describeEstimate, mainResults, type ScoreRow } from "./overview/scorecard.js";
import { failuresOf, leadingWarnings, summarise } from "./overview/summary.js";

const SCORECARD_LINES = 16;
const MAX_UNMARKED = 2;

/** Replaces the control characters in a user's text, which a terminal would act on. */
export function plainText(text: string): string {
  return text.replace(/[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

/**
 * The text for a terminal: the results, and apart from them what went wrong. `width` wraps the lines; leave it out for
 * a pipe. With `findings`, it lists that many of each result's, and every warning, in place of the summary.
 */
export function renderSummary(
  results: Results,
  { colour, width, findings }: { colour: boolean; width?: number; findings?: number },
): { findings: string; cautions: string } {
  const run = withNames(results);
  const { bold, dim, green, red, yellow } = picocolors.createColors(colour);
  const item = (text: string, bullet = "-") =>
    `  ${bullet} ${wrap(plainText(text), width && width - 4).join("\n    ")}`;
  const more = (total: number, limit: number, noun: string) =>
    total > limit ? [dim(`    ${counted(total - limit, `more ${noun}`)} in the report`)] : [];
  const section = (heading: string, lines: string[]) =>
    lines.length ? [[bold(plainText(heading)), ...lines].join("\n")] : [];
  const paint: Record<Verdict, (text: string) => string> = { pass: green, inconclusive: yellow, fail: red };
  const isBrief = findings === undefined;
  const allWarnings = warningsOf(run).map((warning) => withProviderTitles(run, warning));
  const warnings = isBrief ? leadingWarnings(run).map(({ text }) => text) : allWarnings;

  const body = isBrief
    ? [
        wrap(plainText(summarise(run).join(" ")), width).join("\n"),
        ...section("Main results, with 95% intervals", scorecardLines(run)),
        ...section(
          "Other findings",
          unmarkedFindings(run).map((finding) => item(finding)),
        ),
      ]
    : questionsOf(run)
        .flatMap((question) => question.results)
        .flatMap((result) =>
          section(
            headingOf(run, result),
            result.error === undefined
              ? [
                  ...result.findings.slice(0, findings).map((finding) => item(finding)),
                  ...more(result.findings.length, findings, "finding"),
                ]
              : [item(`Failed. ${result.error}`, red("x"))],
          ),
        );
  // The verdicts come last, where a terminal leaves them in view.
  const gates = run.gates.map(({ name, verdict, reason }) =>
    item(`${name}: ${verdict}. ${reason}`, paint[verdict]("*")),
  );
  const sections = [bold(plainText(run.title)), ...body, ...section("Gates", gates)].filter(Boolean);
  const cautions = [
    ...section("Warnings", [
      ...warnings.map((warning) => item(warning, yellow("!"))),
      ...more(allWarnings.length, warnings.length, "warning"),
    ]),
    ...section(
      "Failures",
      (isBrief ? failuresOf(run) : providerErrors(run)).map((error) => item(error, red("x"))),
    ),
  ];
  return { findings: `${sections.join("\n\n")}\n`, cautions: cautions.map((text) => `\n${text}\n`).join("") };
}

/** The first findings of a few results that the summary and the scorecard leave out, since they mark no headline. */
function unmarkedFindings(run: Results): string[] {
  const summary = summarise(run);
  return mainResults(run)
    .filter(({ headlines, contrasts }) => !headlines?.length && !contrasts?.length)
    .flatMap(({ title, findings: [first] }) =>
      first && !summary.includes(first) ? `${title}: ${first}` : [],
    )
    .slice(0, MAX_UNMARKED);
}

/** As many of the scorecard's rows as fit, each with a line for every system. */
function scorecardLines(run: Results): string[] {
  const linesOf = (rows: ScoreRow[]) =>
    rows.flatMap((row) => {
      const nameWidth = Math.max(...row.estimates.map(({ system }) => (system ? system.length + 2 : 0)));
      return [
        `  ${row.title} (${row.unit})`,
        ...row.estimates.map((each) => `    ${each.system.padEnd(nameWidth)}${describeEstimate(row, each)}`),
      ];
    });
  let rows = buildScorecard(run);
  while (rows.length > 1 && linesOf(rows).length > SCORECARD_LINES)
    rows = buildScorecard(run, rows.length - 1);
  return linesOf(rows).map((line) => plainText(line.replaceAll("\n", " ")));
}

function wrap(text: string, width: number | undefined): string[] {
  const lines = [""];
  for (const word of text.split(/\s+/)) {
    const line = lines.at(-1)!;
    if (width && line && line.length + word.length >= width) lines.push(word);
    else lines[lines.length - 1] = line ? `${line} ${word}` : word;
  }
  return lines;
}
