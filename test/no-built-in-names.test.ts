import { readFileSync } from "node:fs";
import { builtIns } from "@evenhand/plugins";
import { globSync } from "tinyglobby";
import ts from "typescript";
import { expect, test } from "vitest";

const definitions = [...builtIns.providers, ...builtIns.coders, ...builtIns.metrics];
const variables = builtIns.providers.flatMap(({ credentials = [] }) =>
  credentials.map(({ variable }) => variable),
);

/** Ids that are also ordinary words in messages. They count only as a whole string, in backticks, or after `use:`. */
const ORDINARY = [
  "recorded",
  "command",
  "vectors",
  "corpus",
  "codebook",
  "rules",
  "extract",
  "sample",
  "correlation",
  "regression",
];

/** Strings that are spelt like an id but mean something else. */
const HOMONYMS = {
  vectors: /./, // the capability
  sample: /cli\/src\/program\.ts$/, // the command
  extract: /core\/src\/datasets\/recode\.ts$/, // a key of `recode`
  codebook: /core\/src\/diff\//, // a kind of change between runs
};

function namesIn(file, text) {
  const found = [];
  (function visit(node) {
    if (ts.isImportDeclaration(node)) return;
    if (ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node) || ts.isIdentifier(node)) {
      found.push(...variables.filter((name) => node.text.includes(name)));
      for (const { id } of ts.isIdentifier(node) ? [] : definitions) {
        const pattern = ORDINARY.includes(id) ? `\`${id}\`|use: ${id}\\b` : `(?<![\\w-])${id}(?![\\w-])`;
        if (node.text === id ? !HOMONYMS[id]?.test(file) : new RegExp(pattern).test(node.text))
          found.push(id);
      }
    }
    ts.forEachChild(node, visit);
  })(ts.createSourceFile(file, text, ts.ScriptTarget.Latest));
  return found.map((name) => `${file}: ${name}`);
}

test("no source outside plugins holds a built-in's id or credential", () => {
  const files = globSync("packages/*/src/**/*.ts", { ignore: "packages/plugins/**" });
  expect(files.length).toBeGreaterThan(100);
  expect(files.flatMap((file) => namesIn(file, readFileSync(file, "utf8")))).toEqual([]);
});

test.each(['id === "sample"', "`${a}; wordnet takes it`", '"  use: vectors"', "({ HF_TOKEN: 1 })"])(
  "the search finds %s",
  (text) => expect(namesIn("a.ts", text)).toHaveLength(1),
);
