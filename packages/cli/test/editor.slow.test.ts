import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runAudit } from "evenhand";
import { expect, it } from "vitest";
import { cli, folderWith, readJson, ROOT, study, times } from "#support";
import { gallery, simulatedLabels } from "#support/images";
import { azure, CREDENTIALS } from "#support/vendors";
import { EDITOR_PROTOCOL } from "../src/protocol.js";

const eventsIn = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const IMAGES = times(40, (at) => ({ gender: "FM"[at % 2], labels: at % 2 ? ["suit"] : ["smile"] }));
const LABELS = { use: "label-chi-square", dataset: "d", group: "gender" };

it("states its protocol in the package's manifest", () => {
  expect(readJson(join(ROOT, "package.json")).evenhand.editorProtocol).toBe(EDITOR_PROTOCOL);
});

it("inspects unsaved text as check does saved text", async () => {
  const cwd = folderWith(study(IMAGES, { ...LABELS, group: "gendr" }));
  const checked = eventsIn((await cli(["check", "--json"], { cwd })).stdout).slice(0, -1);
  const inspect = async (text) => {
    const running = cli(["inspect", "audit.yaml", "--stdin"], { cwd });
    running.child.stdin.end(text);
    return eventsIn((await running).stdout)[0];
  };
  const text = readFileSync(join(cwd, "audit.yaml"), "utf8");
  expect((await inspect(text)).problems).toEqual(checked.map(({ type, ...problem }) => problem));
  const fixed = await inspect(text.replace("gendr", "gender"));
  expect([fixed.problems, fixed.tables.d[1]]).toEqual([
    [],
    { name: "gender", levels: ["F", "M"], example: "F", isUnique: false },
  ]);
  expect(await inspect("a: [")).toMatchObject({ parsed: false, problems: [{ severity: "error" }] });
});

it("runs one metric with those that it reads, to the same results", async () => {
  const metrics = {
    a: LABELS,
    b: LABELS,
    c: { use: "correlation", dataset: "a.labels", x: "count", y: "rate" },
  };
  const gates = { g: { metric: "b", table: "labels", within: [-0.1, 0.1] } };
  const folder = folderWith(study(IMAGES, {}, { metrics, gates }));
  const [all, some] = [
    await runAudit(folder, { out: false }),
    await runAudit(folder, { out: false, metrics: ["c"] }),
  ];
  expect(some.results).toEqual(all.results.filter(({ metric }) => metric !== "b"));
  expect([all.exitCode, some.exitCode, Object.keys(some.provenance.config.metrics)]).toEqual([
    3,
    0,
    ["a", "c"],
  ]);
  expect(await cli(["run", "--metric", "z"], { cwd: folder })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no metric "z"'),
  });
});

it("reports an audit file's own latest run, where a folder has two", async () => {
  const files = study(IMAGES, LABELS, { title: "First" });
  const cwd = folderWith({ ...files, "other.audit.yaml": { ...files["audit.yaml"], title: "Second" } });
  for (const file of ["audit.yaml", "other.audit.yaml"]) await runAudit(join(cwd, file));
  await cli(["report", "audit.yaml", "--out", "out"], { cwd });
  expect(readFileSync(join(cwd, "out/report.html"), "utf8")).toContain("<title>First</title>");
});

it.each([
  ["yes", 0, 4],
  ["no", 1, 0],
  ["cancel", 130, 0],
  [undefined, 130, 0],
])("takes an editor's %s before it spends", async (reply, exitCode, calls) => {
  const { files } = await gallery(4);
  const vendor = await azure(() => ({ labels: simulatedLabels(0) }));
  const running = cli(["run", "--editor"], {
    cwd: folderWith(files({ use: "azure-vision", endpoint: vendor.endpoint })),
    env: CREDENTIALS,
  });
  const { stdin, stdout } = running.child;
  stdout.on(
    "data",
    (text) => text.includes('"confirm"') && (reply ? stdin.write(`${reply}\n`) : stdin.end()),
  );
  const { code } = await running;
  expect([code, vendor.calls]).toEqual([exitCode, calls]);
});
