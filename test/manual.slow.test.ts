import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { cli, describeShared, folderWith, ROOT } from "#support";
import { LIMITS } from "../packages/core/src/base/limits.js";
import { allFiles, startVendors } from "./manual/fixtures.js";
import { anchorsOf, blocksOf, linksOf, PAGES, read, sectionsOf } from "./manual/pages.js";
import { Reader } from "./manual/reader.js";
import { RULES } from "./manual/rules.js";
import { describeDownloads } from "./support/downloads.js";

describe("the manual's examples", () => {
  const world = {};
  beforeAll(async () => {
    Object.assign(world, { folder: folderWith(await allFiles()), endpointOf: await startVendors() });
  });

  // Most of a page's time goes to the commands that it starts, so the pages run side by side.
  describe.concurrent("work", { timeout: 240_000 }, () => {
    const follow = (pages) =>
      it.each(pages)("in %s", async (page) => {
        const rule = RULES[page] ?? {};
        const reader = new Reader(rule, await rule.start?.(), world);
        for (const block of blocksOf(page)) await reader.follow(block);
      });
    const pages = [...new Set([...Object.keys(RULES), ...PAGES])].filter((page) => blocksOf(page).length);
    describeShared("on the studies' data", () => follow(pages.filter((page) => RULES[page]?.shared)));
    describeDownloads("on the examples' downloads", () =>
      follow(pages.filter((page) => RULES[page]?.downloads)),
    );
    describe("on the examples' and simulated data", () =>
      follow(pages.filter((page) => !RULES[page]?.shared && !RULES[page]?.downloads)));
  });

  it.each([
    ["a language with no rule", { language: "ruby", text: "puts 1" }, /no rule/],
    ["YAML on a page with no base", { language: "yaml", text: "seed: 1" }, /no rule/],
    ["an unknown command", { language: "sh", text: "make audit" }, /no rule/],
    ["another exit code", { language: "sh", text: "npx evenhand --version # exits with 3" }, /to be 3/],
    ["output that was not printed", { language: "text", text: "No problems found." }, /to contain/],
  ])("fail on %s", async (_, block, message) => {
    await expect(new Reader({}, folderWith(), world).follow(block)).rejects.toThrow(message);
  });
});

const plugins = JSON.parse((await cli(["list", "--json"])).stdout);

describe("the plugins' pages", () => {
  const pageOf = ({ id }) => `docs/plugins/${id}.md`;

  it("are one for each id, and all in the index", () => {
    const expected = plugins.map(pageOf).sort();
    const inFolder = (paths) => paths.filter((path) => /^docs\/plugins\/(?!README)/.test(path)).sort();
    expect(inFolder(PAGES)).toEqual(expected);
    expect(inFolder(linksOf("docs/plugins/README.md").map(({ path }) => path))).toEqual(expected);
  });

  it.each(plugins)("give an example and the options of $id", (plugin) => {
    expect(sectionsOf(pageOf(plugin))).toMatchObject({
      "": expect.stringMatching(`^# ${plugin.id}\n\n.`),
      Example: expect.stringMatching(`\`\`\`yaml\n[^\`]*use: ${plugin.id}\\b`),
      Options: expect.stringContaining(`<!-- options: ${plugin.id} -->`),
    });
  });

  it.each(plugins.filter(({ kind }) => kind === "metric"))("explain the metric $id", (plugin) => {
    const sections = sectionsOf(pageOf(plugin));
    expect(sections).toMatchObject({
      "": expect.stringMatching(/\n\n(?:(?!\. ).)+\?/),
      Formula: expect.stringContaining("```formula"),
      Tables: expect.stringMatching(/\w/),
      "When it misleads": expect.stringMatching(/\w/),
      Citation: expect.stringMatching(/\(\d{4}\)/),
    });
    const cited = sections.Citation.matchAll(/([A-Z]\w+)(?: et al\.| and [A-Z]\w+)? \((\d{4})\)/g);
    for (const [, author, year] of cited)
      expect(read("docs/references.md")).toMatch(new RegExp(`^- ${author},.*\\(${year}\\)`, "m"));
  });
});

it.each(PAGES)("%s links only to files and headings that exist", (page) => {
  const broken = linksOf(page).filter(
    ({ path, anchor }) => !existsSync(join(ROOT, path)) || (anchor && !anchorsOf(path).includes(anchor)),
  );
  expect(broken.map(({ target }) => target)).toEqual([]);
});

it("the README links to every page of the manual", () => {
  const linked = linksOf("README.md").map(({ path }) => path);
  expect(PAGES.filter((page) => page.startsWith("docs") && !linked.includes(page))).toEqual([]);
});

it("the page of limits has each size limit", () => {
  const stated = [...sectionsOf("docs/limits.md").Sizes.matchAll(/\| ([\d,]+)( MB)?/g)].map(
    ([, number, megabytes]) => Number(number.replaceAll(",", "")) * (megabytes ? 2 ** 20 : 1),
  );
  expect(stated.sort()).toEqual(Object.values(LIMITS).sort());
});
