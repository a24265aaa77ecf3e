import type { Results } from "@evenhand/core/results";
import { headingOf, providerTitle } from "./outline.js";

/** XML cannot hold most control characters, even escaped. */
const escapeXml = (text: string) =>
  text
    .replace(/[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd")
    .replace(/[&<>"\n]/g, (char) => `&#${char.charCodeAt(0)};`);

interface TestCase {
  name: string;
  fault?: { tag: "failure" | "error"; type: string; message: string };
  output: string[];
}

/** GitLab shows the element's content, and other services its `message`. */
function faultElement({ tag, type, message }: NonNullable<TestCase["fault"]>): string {
  return `<${tag} type="${type}" message="${escapeXml(message)}">${escapeXml(message)}</${tag}>`;
}

/** Numbers the cases that share a name, since GitLab would show only one of them. */
function withDistinctNames(cases: TestCase[]): TestCase[] {
  const taken = new Set<string>();
  return cases.map((each) => {
    let { name } = each;
    for (let copy = 2; taken.has(escapeXml(name)); copy++) name = `${each.name} (${copy})`;
    taken.add(escapeXml(name));
    return { ...each, name };
  });
}

/** The run as JUnit XML, for a CI service's test view. An inconclusive gate is a failure too, since a skipped test would read as fair. */
export function renderJunit(run: Results): string {
  const failed = (message: string | undefined): TestCase["fault"] =>
    message === undefined ? undefined : { tag: "error", type: "failed", message };
  const suites: Record<string, TestCase[]> = {
    gates: run.gates.map(({ name, verdict, reason }) => ({
      name,
      output: [reason],
      fault:
        verdict === "pass" ? undefined : { tag: "failure", type: verdict, message: `${verdict}: ${reason}` },
    })),
    providers: run.coverage.map(({ provider, dataset, error }) => ({
      name: `${providerTitle(run, provider)} on ${dataset}`,
      fault: failed(error),
      output: [],
    })),
    metrics: run.results.map((result) => ({
      name: headingOf(run, result),
      fault: failed(result.error),
      output: [...result.findings, ...result.warnings.map((warning) => `Warning: ${warning}`)],
    })),
  };
  const counts = (cases: TestCase[]) => {
    const count = (tag: string) => cases.filter(({ fault }) => fault?.tag === tag).length;
    return `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}"`;
  };
  const lines = Object.entries(suites).flatMap(([suite, cases]) => [
    `  <testsuite name="${suite}" ${counts(cases)}>`,
    ...withDistinctNames(cases).flatMap(({ name, fault, output }) => [
      `    <testcase classname="evenhand.${suite}" name="${escapeXml(name)}">`,
      ...(fault ? [`      ${faultElement(fault)}`] : []),
      ...(output.length ? [`      <system-out>${escapeXml(output.join("\n"))}</system-out>`] : []),
      "    </testcase>",
    ]),
    "  </testsuite>",
  ]);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="${escapeXml(run.title)}" ${counts(Object.values(suites).flat())}>`,
    ...lines,
    "</testsuites>",
    "",
  ].join("\n");
}
