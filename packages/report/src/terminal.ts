import { counted, listed, type Results, type Verdict } from "@evenhand/core/results";
import picocolors from "picocolors";
import { headingOf, providerErrors, providerTitle, warningsOf } from "./outline.js";

const MAX_FINDINGS = 3;
const MAX_WARNINGS = 8;

/** Replaces the control characters in a user's text, which a terminal would act on. */
export function plainText(text: string): string {
  return text.replace(/[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

/**
 * The short summary for a terminal: the findings, and apart from them what went wrong.
 * `width` wraps the lines; leave it out for a pipe. `findings` is how many to show of each result.
 */
export function renderSummary(
  run: Results,
  { colour, width, findings }: { colour: boolean; width?: number; findings?: number },
): { findings: string; cautions: string } {
  const { bold, dim, green, red, yellow } = picocolors.createColors(colour);
  const item = (text: string, bullet = "-") =>
    `  ${bullet} ${wrap(plainText(text), width && width - 4).join("\n    ")}`;
  const more = (total: number, limit: number, noun: string) =>
    total > limit ? [dim(`    ${counted(total - limit, `more ${noun}`)} in the report`)] : [];
  const section = (heading: string, lines: string[]) =>
    lines.length ? [[bold(plainText(heading)), ...lines].join("\n")] : [];
  const paint: Record<Verdict, (text: string) => string> = { pass: green, inconclusive: yellow, fail: red };
  const warnings = warningsOf(run);
  // With many results, three findings from each would scroll the first ones away.
  const limit = findings ?? (run.results.length > 4 ? MAX_FINDINGS - 1 : MAX_FINDINGS);

  const sections = [
    bold(plainText(run.title)),
    ...run.results.flatMap((result) =>
      section(
        headingOf(run, result),
        result.error === undefined
          ? [
              ...result.findings.slice(0, limit).map((finding) => item(finding)),
              ...more(result.findings.length, limit, "finding"),
            ]
          : [item(`Failed. ${result.error}`, red("x"))],
      ),
    ),
    ...section(
      "Gates",
      run.gates.map(({ name, verdict, reason }) =>
        item(`${name}: ${verdict}. ${reason}`, paint[verdict]("*")),
      ),
    ),
  ];
  const cautions = [
    ...section("Warnings", [
      ...warnings
        .slice(0, MAX_WARNINGS)
        .map((warning) => item(withProviderTitles(run, warning), yellow("!"))),
      ...more(warnings.length, MAX_WARNINGS, "warning"),
    ]),
    ...section(
      "Failures",
      providerErrors(run).map((error) => item(error, red("x"))),
    ),
  ];
  return { findings: `${sections.join("\n\n")}\n`, cautions: cautions.map((text) => `\n${text}\n`).join("") };
}

/** Prefixes a warning with its providers' titles, if it applies to only some and names none of them. */
function withProviderTitles(
  run: Results,
  { message, results }: ReturnType<typeof warningsOf>[number],
): string {
  const titles = [
    ...new Set(results.flatMap(({ providers }) => providers.map((name) => providerTitle(run, name)))),
  ];
  const appliesOnlyToSome = run.results.some(
    (other) => !results.includes(other) && results.some(({ metric }) => metric === other.metric),
  );
  return appliesOnlyToSome && !titles.some((title) => message.includes(title))
    ? `${listed(titles, 5)}: ${message}`
    : message;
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
