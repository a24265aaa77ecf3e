import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";
import { importRules } from "./scripts/import-rules.mjs";

/** Bars a package's source from every other part of the project but `allowed`, by name or by path. */
function importsOnly(name, allowed, message) {
  const others = ["core", "plugins", "report", "cli", "vscode-extension"]
    .filter((other) => other !== name)
    .join("|");
  const exceptions = allowed.map((each) => `(?!${each}$)`).join("");
  const regex = `^${exceptions}(@evenhand/|evenhand(/|$)|\\..*/(${others})/(src|dist)(/|$))`;
  const dynamic = `ImportExpression[source.value=/${regex.replaceAll("/", "\\u002F")}/]`;
  return {
    files: [`packages/${name}/src/**`],
    rules: {
      "no-restricted-imports": ["error", { patterns: [{ regex, message }] }],
      "no-restricted-syntax": ["error", { selector: dynamic, message }],
    },
  };
}

export default defineConfig(
  globalIgnores([
    "**/dist/",
    "**/.evenhand/",
    "**/.turbo/",
    ".cache/",
    ".vscode-test/",
    "examples/local-model/.*/",
  ]),
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  {
    files: ["packages/*/src/**/*.ts"],
    extends: [tseslint.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
  {
    files: ["packages/vscode-extension/test/suite/*.cjs"],
    languageOptions: { globals: globals.mocha },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
  importRules(import.meta.dirname),
  importsOnly("core", [], "Core imports no plugin, and nothing else that stands on it."),
  importsOnly("plugins", ["evenhand/plugin", "evenhand/stats"], "Plugins import only the public contract."),
  importsOnly("report", ["@evenhand/core/results"], "The report reads only a saved run."),
  importsOnly(
    "vscode-extension",
    ["@evenhand/cli/protocol", "@evenhand/cli/runs", "@evenhand/core/results", "@evenhand/report"],
    "The engine runs in another process.",
  ),
);
