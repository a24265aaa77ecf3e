#!/usr/bin/env node
// Becomes dist/bin.js. It turns on Node's compile cache, which Node 20 lacks, before it loads the command line.
const modules = process.getBuiltinModule("node:module") as { enableCompileCache?: () => unknown };
modules.enableCompileCache?.();

await import("./bin.js");
export {};
