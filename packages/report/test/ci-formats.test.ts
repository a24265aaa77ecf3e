import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { renderJunit } from "../src/junit.js";
import { cli, folderWith, study, times } from "#support";

const HOSTILE = '<b>&"]]> | [x](http://example.org) @all';
const IMAGES = times(400, (at) => ({
  gender: at < 200 ? "F" : "M",
  labels: ["photo", ...(at < 200 ? [HOSTILE] : []), ...(at % 2 ? ["flag"] : [])],
}));
const gate = (label, edge) => ({ metric: "m", table: "labels", where: { label }, within: [-edge, edge] });
const GATES = { pass: gate("flag", 0.2), inconclusive: gate("flag", 0.05), fail: gate(HOSTILE, 0.2) };
const audit = (gates) =>
  folderWith(
    study(
      IMAGES,
      { use: "label-chi-square", group: "gender" },
      { gates, title: `${HOSTILE}\u0007`, provider: { separator: false } },
    ),
  );

it.each([
  ["pass", 0],
  ["fail", 3],
  ["inconclusive", 4],
])("a gate's %s exits with %d", async (verdict, code) => {
  expect(await cli(["run"], { cwd: audit({ g: GATES[verdict] }) })).toMatchObject({
    code,
    stdout: expect.stringContaining(`g: ${verdict}.`),
  });
});

it("JUnit XML suits GitLab, which shows a failure's content and one test of each name", () => {
  const gates = ["g", "g", "g (2)"].map((name) => ({ name, verdict: "fail", reason: "a < b" }));
  const xml = renderJunit({ title: "t", gates, coverage: [], results: [] });
  expect(xml.match(/(?<=<testcase .* name=")[^"]*/g)).toEqual(["g", "g (2)", "g (2) (2)"]);
  expect(xml).toContain('message="fail: a &#60; b">fail: a &#60; b</failure>');
});

it("`report` writes JUnit XML that parses, and Markdown in which labels stay text", async () => {
  const cwd = audit(GATES);
  await cli(["run", "--out", "out"], { cwd });
  for (const name of ["junit.xml", "report.md"]) rmSync(join(cwd, "out", name));
  await cli(["report", "out"], { cwd });
  const program = `import json, xml.etree.ElementTree as E
root = E.parse("out/junit.xml").getroot()
print(json.dumps([root.attrib, [f.get("type") for f in root.iter("failure")]]))`;
  expect(JSON.parse(execFileSync("python3", ["-c", program], { cwd }))).toEqual([
    { name: `${HOSTILE}\ufffd`, tests: "5", failures: "2", errors: "0" },
    ["inconclusive", "fail"],
  ]);
  const markdown = readFileSync(join(cwd, "out/report.md"), "utf8");
  expect(markdown).toContain("| inconclusive | **inconclusive** | The 95% interval crosses");
  expect(markdown).not.toMatch(/(?<!\\)[<[]|@all|http:\/\//);
});
