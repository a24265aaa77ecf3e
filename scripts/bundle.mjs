// Builds the installable package in dist/: the workspaces bundled into one, with their declarations.
import { execFileSync } from "node:child_process";
import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join, relative, resolve, sep } from "node:path";
import { build } from "esbuild";
import { licencesOf } from "./licences.mjs";

const readJson = async (file) => JSON.parse(await readFile(file, "utf8"));
const { dependencies, optionalDependencies } = await readJson("package.json");
const { paths } = (await readJson("tsconfig.json")).compilerOptions;

// Node takes longer to find and link a package's files than a small audit takes to run. So what most runs need is
// bundled: the devDependencies that the source imports, and these, which are installed only for their types.
const BUNDLED = ["ajv", "reflect-metadata", "tsyringe", "vega", "vega-lite"];

// esbuild makes a chunk for each set of entry points that share some code, and every lazy import is an entry point.
// That cuts what every run loads into a hundred files, which Node is slow to find and link. By the time a package's
// lazy part runs, the package is loaded. So the part can import the package's index at no cost, and most chunks merge.
const fewerChunks = {
  name: "fewer-chunks",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
      if (kind !== "dynamic-import") return undefined;
      const part = relative(".", join(resolveDir, path)).split(sep).join("/");
      const root = ["packages/core/src", "packages/plugins/src"].find((each) => part.startsWith(each));
      return root && { namespace: "lazy", path: part, pluginData: root };
    });
    onLoad({ filter: /./, namespace: "lazy" }, ({ path, pluginData: root }) => ({
      contents: `import "./${root}/index.js"; export * from "./${path}";`,
      resolveDir: resolve(),
    }));
  },
};

await rm("dist", { recursive: true, force: true });
const { metafile } = await build({
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: Object.keys({ ...dependencies, ...optionalDependencies, canvas: "" }).filter(
    (name) => !BUNDLED.includes(name),
  ),
  entryPoints: {
    bin: "packages/cli/src/launch.ts",
    "chart-worker": "packages/cli/src/chart-worker.ts",
    index: "packages/cli/src/index.ts",
    plugin: paths["evenhand/plugin"][0],
    stats: paths["evenhand/stats"][0],
    testing: paths["evenhand/testing"][0],
  },
  outdir: "dist",
  splitting: true,
  format: "esm",
  // Node reads all of a module before it runs any, so less text starts sooner. Names are kept for stack traces.
  minifyWhitespace: true,
  lineLimit: 300,
  // Some of the bundled packages call require().
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  plugins: [fewerChunks],
  metafile: true,
});

await writeFile("dist/THIRD-PARTY-LICENSES.txt", await licencesOf([metafile]));

const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
const emit = [
  // Checking is `npm run typecheck`'s work, and would slow every install from git.
  "--noCheck",
  "--noEmit",
  "false",
  "--declaration",
  "--emitDeclarationOnly",
  "--rootDir",
  ".",
  "--project",
  "scripts/tsconfig.types.json",
  "--outDir",
  "dist/types",
];
execFileSync(process.execPath, [tsc, ...emit], { stdio: "inherit" });

// The workspaces' names mean nothing once installed, so the declarations refer to each other by path.
for (const name of await readdir("dist/types", { recursive: true })) {
  if (!name.endsWith(".d.ts")) continue;
  const file = join("dist/types", name);
  const text = (await readFile(file, "utf8")).replace(/"(@?evenhand\/[\w/]+)"/g, (whole, specifier) => {
    if (!paths[specifier]) return whole;
    const target = join("dist/types", paths[specifier][0].replace(/\.ts$/, ".js"));
    return `"./${relative(dirname(file), target).split(sep).join("/")}"`;
  });
  await writeFile(file, text);
}

await cp("packages/cli/templates", "dist/templates", { recursive: true });
for (const name of await readdir("examples/quickstart")) {
  if (/\.(yaml|csv)$/.test(name)) await cp(join("examples/quickstart", name), join("dist/quickstart", name));
}
