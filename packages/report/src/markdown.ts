import type { Results } from "@evenhand/core/results";
import { headingOf, providerErrors, warningsOf } from "./outline.js";
import { withoutImageDetails } from "./privacy.js";
import { plainText } from "./terminal.js";

/** Puts text on one line, and escapes what a renderer would take as markup, a link or a mention. */
const escapeMarkdown = (words: string) =>
  plainText(words.replace(/\s+/g, " "))
    .replace(/[\\`*_[\]<>|~#!&$]|^[-+]|(?<=^\d+)[.)](?= )/g, "\\$&")
    .replace(/@|(?<=https?:)(?=\/\/)|(?<=www)(?=\.)/g, "$&\u200b");

/** The verdicts, findings and warnings, for a job's summary or a pull request. */
export function renderMarkdown(results: Results): string {
  const run = withoutImageDetails(results);
  const section = (heading: string, lines: string[]) =>
    lines.length ? [`## ${escapeMarkdown(heading)}\n\n${lines.join("\n")}`] : [];
  const items = (sentences: readonly string[]) =>
    sentences.map((sentence) => `- ${escapeMarkdown(sentence)}`);
  const gates = run.gates.map(
    ({ name, verdict, reason }) =>
      `| ${escapeMarkdown(name)} | **${escapeMarkdown(verdict)}** | ${escapeMarkdown(reason)} |`,
  );
  return `${[
    `# ${escapeMarkdown(run.title)}`,
    ...section("Gates", gates.length ? ["| gate | verdict | why |", "| --- | --- | --- |", ...gates] : []),
    ...section("Failures", items(providerErrors(run))),
    ...run.results.flatMap((result) =>
      section(
        headingOf(run, result),
        items(result.error === undefined ? result.findings : [`Failed. ${result.error}`]),
      ),
    ),
    ...section("Warnings", items(warningsOf(run).map(({ message }) => message))),
  ].join("\n\n")}\n`;
}
