import { base } from "../../../../vitest.config.js";
import { WAIT_MS } from "./code-server.mjs";

export default {
  ...base,
  test: {
    ...base.test,
    include: ["packages/vscode-extension/test/editor/*.e2e.ts"],
    fileParallelism: false,
    testTimeout: 4 * WAIT_MS,
    hookTimeout: 3 * WAIT_MS,
    expect: { poll: { timeout: WAIT_MS, interval: 200 } },
  },
};
