import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { cli, folderWith, readJson } from "#support";

it.each([
  ["evenhand-plugin-acme", "acme"],
  ["Café Tags", "cafe-tags"],
  ["rules", "my-rules"],
  ["007", "my-007"],
])("names a plugin in %s, and it loads", async (folder, id) => {
  const cwd = folderWith({ "audit.yaml": { plugins: [`./${folder}/index.js`] } });
  expect((await cli(["init", "--plugin", "coder", folder], { cwd })).code).toBe(0);
  expect(readJson(join(cwd, folder, "package.json"))).toMatchObject({
    name: `evenhand-plugin-${id}`,
    keywords: ["evenhand-plugin"],
    peerDependencies: { evenhand: expect.any(String) },
  });
  expect(readFileSync(join(cwd, folder, "README.md"), "utf8")).toContain(`use: ${id},`);
  expect(JSON.parse((await cli(["list", "--json"], { cwd })).stdout).map((entry) => entry.id)).toContain(id);
});

it.each([
  ["metric", /README.md.*already exists/],
  ["tagger", /provider, coder, metric/],
])("writes nothing for --plugin %s beside a README", async (kind, cause) => {
  const cwd = folderWith({ "README.md": "mine" });
  expect(await cli(["init", "--plugin", kind], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(cause),
  });
  expect([readdirSync(cwd), readFileSync(join(cwd, "README.md"), "utf8")]).toEqual([["README.md"], "mine"]);
});
