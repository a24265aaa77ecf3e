import type { Result, Results } from "@evenhand/core/results";
import { resultMethods } from "../methods-text.js";
import { headingOf } from "../outline.js";

/** Text as one line of Markdown that shows it as it is. */
const escapeMarkdown = (text: string) =>
  text
    .replace(/\s+/g, " ")
    .replace(/[\\`*[\]$]|<(?! )|^[#>+-]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&");

/** `methods.md`: a section for each result, which can be copied alone. */
export function toMethodsMarkdown(run: Results): string {
  const section = (result: Result) => {
    const { paragraphs, references } = resultMethods(run, result);
    return [
      `## ${escapeMarkdown(headingOf(run, result))}`,
      ...paragraphs.map(escapeMarkdown),
      ...(references.length ? ["### References", ...references.map(escapeMarkdown)] : []),
    ];
  };
  return `${[`# Methods: ${escapeMarkdown(run.title)}`, ...run.results.flatMap(section)].join("\n\n")}\n`;
}
