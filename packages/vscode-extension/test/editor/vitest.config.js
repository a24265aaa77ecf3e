import { base } from "../../../../vitest.config.js";

export default {
  ...base,
  test: {
    ...base.test,
    include: ["packages/vscode-extension/test/editor/*.e2e.ts"],
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 45_000, interval: 200 } },
  },
};
