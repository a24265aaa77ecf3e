import type { Results } from "@evenhand/core/results";
import { withNames } from "./names.js";
import { questionsOf, systemsOf, warningsOf, withProviderTitles, type Question } from "./outline.js";
import { buildScorecard, describeEstimate, systemsIn } from "./overview/scorecard.js";
import { failuresOf, summarise } from "./overview/summary.js";
import { withoutImageDetails } from "./privacy.js";
import { plainText } from "./terminal.js";

/** Puts text on one line, and escapes what a renderer would take as markup, a link or a mention. */
const escapeMarkdown = (words: string) =>
  plainText(words.replace(/\s+/g, " "))
    .replace(/[\\`*_[\]<>|~#!&$]|^[-+]|(?<=^\d+)[.)](?= )/g, "\\$&")
    .replace(/@|(?<=https?:)(?=\/\/)|(?<=www)(?=\.)/g, "$&\u200b");

const section = (heading: string, lines: string[], level = "##") =>
  lines.length ? [`${level} ${escapeMarkdown(heading)}\n\n${lines.join("\n")}`] : [];

const items = (sentences: readonly string[]) => sentences.map((sentence) => `- ${escapeMarkdown(sentence)}`);

/** The lines of a table whose cells are already escaped. */
const table = (head: string[], rows: string[][]) =>
  rows.length ? [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`) : [];

/** The verdicts, summary, warnings and findings, for a job's summary or a pull request. */
export function renderMarkdown(results: Results): string {
  const run = withNames(withoutImageDetails(results));
  const gates = run.gates.map(({ name, verdict, reason }) => [
    escapeMarkdown(name),
    `**${escapeMarkdown(verdict)}**`,
    escapeMarkdown(reason),
  ]);
  const summary = escapeMarkdown(summarise(run).join(" "));
  return `${[
    `# ${escapeMarkdown(run.title)}`,
    ...section("Gates", table(["gate", "verdict", "why"], gates)),
    ...section("Failures", items(failuresOf(run))),
    ...section("Summary", summary ? [summary, ...scorecardLines(run)] : []),
    ...section("Warnings", items(warningsOf(run).map((warning) => withProviderTitles(run, warning)))),
    ...questionsOf(run).flatMap((question) => questionSection(run, question)),
  ].join("\n\n")}\n`;
}

function scorecardLines(run: Results): string[] {
  const rows = buildScorecard(run);
  const systems = systemsIn(rows);
  const cells = rows.map((row) => [
    `${row.title} (${row.unit})`,
    ...systems.map((system) => {
      const estimate = row.estimates.find((each) => each.system === system);
      return estimate ? describeEstimate(row, estimate) : "";
    }),
  ]);
  const head = ["estimate (95% interval)", ...systems.map(escapeMarkdown)];
  return rows.length
    ? [
        "",
        ...table(
          head,
          cells.map((row) => row.map(escapeMarkdown)),
        ),
      ]
    : [];
}

function questionSection(run: Results, { title, results, appendix }: Question): string[] {
  const parts = results.flatMap((result) => {
    const lines = items(result.error === undefined ? result.findings : [`Failed. ${result.error}`]);
    return result.providers.length ? section(systemsOf(run, result), lines, "###") : lines.join("\n") || [];
  });
  return section(appendix ? `Appendix: ${title}` : title, parts.length ? [parts.join("\n\n")] : []);
}
