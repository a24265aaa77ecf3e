import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ESLint } from "eslint";
import tseslint from "typescript-eslint";
import { expect, onTestFinished, test } from "vitest";
import { importRules } from "../scripts/import-rules.mjs";

/** The linter's messages about a package with these source files. */
async function lint(name, files) {
  const cwd = mkdtempSync(join(tmpdir(), "evenhand-lint-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [path, text] of Object.entries<string>(files)) {
    const file = join(cwd, "packages", name, "src", path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
  const overrideConfig = [tseslint.configs.base, ...importRules(cwd)];
  const results = await new ESLint({ cwd, overrideConfigFile: true, overrideConfig }).lintFiles("packages");
  return results.flatMap(({ messages }) => messages.map(({ message }) => message));
}

const IMPORTS = [
  'import { a } from "PATH";',
  'import "PATH";',
  'import type { A } from "PATH";',
  'export * as all from "PATH";',
  'export type { A } from "PATH";',
  'const load = () => import("PATH");',
  'type A = import("PATH").A;',
];

test.each(IMPORTS)("an import may go down a layer, and not up: %s", async (form) => {
  const files = {
    "store/deep/up.ts": form.replace("PATH", "../../plan/a.js"),
    "run/down.ts": form.replace("PATH", "../plan/a.js"),
    "index.ts": form.replace("PATH", "./plan/a.js"),
    "plan/a.ts": "",
  };
  expect(await lint("core", files)).toEqual(["store may not import from plan, which is above it."]);
});

test("a folder or a loose file that is not a layer is an error", async () => {
  expect(await lint("core", { "helpers/a.ts": "", "loose.ts": "" })).toEqual([
    expect.stringContaining("helpers is not a layer"),
    expect.stringContaining("loose.ts is not a layer"),
  ]);
});

test.each(IMPORTS)("a circle is an error in each of its files: %s", async (form) => {
  const messages = await lint("report", {
    "a.ts": form.replace("PATH", "./b.js"),
    "b.ts": 'import "./c.js";',
    "c.ts": 'import "./a.js";',
    "outside.ts": 'import "./a.js"; import "./b.js";',
  });
  expect(messages).toHaveLength(3);
  expect(messages[0]).toBe("This import closes a circle: a.ts → b.ts → c.ts → a.ts.");
});

test("the project's configuration has both rules on", async () => {
  const { rules } = await new ESLint().calculateConfigForFile("packages/core/src/index.ts");
  expect([rules["imports/layers"][0], rules["imports/no-circle"][0]]).toEqual([2, 2]);
});
