// ESLint rules on the imports within a package: none goes up a layer, and none closes a circle.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import ts from "typescript";

/** Core's folders, lowest first. Each may import only from itself and from those before it. */
export const CORE_LAYERS = [
  "contract",
  "base",
  "results",
  "stats",
  "tables",
  "config",
  "host",
  "store",
  "calls",
  "images",
  "datasets",
  "answers",
  "plan",
  "collect",
  "queue",
  "measure",
  "diff",
  "run",
  "testing",
];

/** The relative imports in a file's text, whether static, dynamic, re-exported or of types. */
function parseImports(file, text) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  const imports = [];
  (function visit(node) {
    const specifier = specifierOf(node);
    if (specifier && ts.isStringLiteralLike(specifier) && specifier.text.startsWith(".")) {
      const target = resolve(dirname(file), specifier.text).replace(/\.js$/, ".ts");
      imports.push({ target, offset: specifier.getStart(source) });
    }
    ts.forEachChild(node, visit);
  })(source);
  return imports;
}

function specifierOf(node) {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return node.moduleSpecifier;
  if (ts.isImportTypeNode(node)) return node.argument.literal;
  if (ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword)
    return node.arguments[0];
}

const importCache = new Map();

/** The files that a file on disk imports. An editor's linter runs for long, so a changed file is read again. */
function readImports(file) {
  if (!file.endsWith(".ts") || !existsSync(file)) return [];
  const { mtimeMs } = statSync(file);
  if (importCache.get(file)?.mtimeMs !== mtimeMs) {
    const targets = parseImports(file, readFileSync(file, "utf8")).map(({ target }) => target);
    importCache.set(file, { mtimeMs, targets });
  }
  return importCache.get(file).targets;
}

/** The shortest chain of imports from one file to another, with both ends. Undefined if there is none. */
function findChain(from, to) {
  const chains = new Map([[from, [from]]]);
  for (const [file, chain] of chains) {
    if (file === to) return chain;
    for (const next of readImports(file)) if (!chains.has(next)) chains.set(next, [...chain, next]);
  }
}

/** A rule that gives `check` each linted file's imports, and a function to report a message at an offset. */
function defineRule(schema, check) {
  return {
    meta: { type: "problem", schema },
    create: (context) => ({
      Program() {
        const { filename, sourceCode, options } = context;
        const report = (offset, message) =>
          context.report({ loc: sourceCode.getLocFromIndex(offset), message });
        check(filename, parseImports(filename, sourceCode.text), report, options[0]);
      },
    }),
  };
}

const layers = defineRule([{ type: "object" }], (file, imports, report, { root, order }) => {
  const layerOf = (path) => relative(root, path).split(sep)[0];
  const ranks = [...order, "index.ts"];
  const own = layerOf(file);
  if (!ranks.includes(own))
    return report(0, `${own} is not a layer. Move the file into one, or add to CORE_LAYERS.`);
  for (const { target, offset } of imports) {
    const other = layerOf(target);
    if (ranks.indexOf(other) > ranks.indexOf(own))
      report(offset, `${own} may not import from ${other}, which is above it.`);
  }
});

const noCircle = defineRule([], (file, imports, report) => {
  for (const { target, offset } of imports) {
    const names = findChain(target, file)?.map((each) => relative(dirname(file), each));
    if (names) report(offset, `This import closes a circle: ${[names.at(-1), ...names].join(" → ")}.`);
  }
});

/** The ESLint configuration of both rules, for the repository at `root`. */
export function importRules(root) {
  return [
    {
      files: ["packages/*/src/**/*.ts"],
      plugins: { imports: { rules: { layers, "no-circle": noCircle } } },
      rules: { "imports/no-circle": "error" },
    },
    {
      files: ["packages/core/src/**/*.ts"],
      rules: {
        "imports/layers": ["error", { root: resolve(root, "packages/core/src"), order: CORE_LAYERS }],
      },
    },
  ];
}
