import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";
import { defineConfig } from "vitest/config";

const at = (path) => fileURLToPath(new URL(path, import.meta.url));
const { paths } = JSON.parse(readFileSync(at("tsconfig.json"), "utf8")).compilerOptions;
const sources = {
  ...paths,
  evenhand: ["./packages/cli/src/index.ts"],
  "#support": ["./test/support/index.ts"],
  "#support/chat": ["./test/support/chat.ts"],
  "#support/coding": ["./test/support/coding.ts"],
  "#support/congress": ["./test/support/congress.ts"],
  "#support/images": ["./test/support/images.ts"],
  "#support/proxy": ["./test/support/proxy.ts"],
  "#support/queue": ["./test/support/queue.ts"],
  "#support/store": ["./test/support/store.ts"],
  "#support/vendors": ["./test/support/vendors/index.ts"],
  "#support/words": ["./test/support/words.ts"],
};

export const base = {
  resolve: {
    alias: Object.entries(sources).map(([name, [path]]) => ({
      find: new RegExp(`^${name}$`),
      replacement: at(path),
    })),
  },
  test: { setupFiles: ["test/support/isolate.ts"], testTimeout: 60_000, hookTimeout: 60_000 },
};

const named = (suffix) => [`packages/*/test/**/*${suffix}`, `test/**/*${suffix}`];
const [SLOW, MODELS] = [named(".slow.test.ts"), named(".models.test.ts")];
const quick = globSync(named(".test.ts"), { cwd: at("."), ignore: [...SLOW, ...MODELS] });
const mocking = quick.filter((file) => /\bvi\.(mock|doMock)\(/.test(readFileSync(at(file), "utf8")));
const project = (name, test) => ({ ...base, test: { ...base.test, name, ...test } });

export default defineConfig({
  test: {
    // The default leaves a core free, which on two cores is half of them.
    maxWorkers: "100%",
    projects: [
      // These files share a worker's modules, since loading the source takes longer than most files' tests.
      project("quick", {
        include: named(".test.ts"),
        exclude: [...SLOW, ...MODELS, ...mocking],
        isolate: false,
      }),
      // A file that mocks a module needs its own copy of the source.
      project("quick-isolated", { include: mocking }),
      project("slow", { include: SLOW }),
      project("models", { include: MODELS }),
    ],
  },
});
