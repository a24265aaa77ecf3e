/** What Windows would do, simulated. */
import { readdirSync, readlinkSync, writeFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { checkAudit, exportAudit, planAudit, runAudit } from "evenhand";
import { expect, it, onTestFinished, vi } from "vitest";
import { errorsOf, folderWith } from "#support";
import { fakeProvider, gallery } from "#support/images";

const busy = vi.hoisted(
  () => (path) => Object.assign(new Error("EBUSY"), { code: "EBUSY", errno: -16, path }),
);
vi.mock("node:fs/promises", async (original) => {
  const fs = await original();
  const readFile = (path, ...rest) =>
    String(path).endsWith("in-excel.csv") ? Promise.reject(busy(path)) : fs.readFile(path, ...rest);
  return { ...fs, readFile };
});

const { files } = await gallery(4);
const { plugins } = fakeProvider();

function openFilesIn(folder) {
  return readdirSync("/proc/self/fd").flatMap((descriptor) => {
    try {
      return [readlinkSync(`/proc/self/fd/${descriptor}`)].filter((path) => path.startsWith(folder));
    } catch {
      return [];
    }
  });
}

it.runIf(process.platform === "linux")(
  "leaves no file of the store open, so that its folder can be moved",
  async () => {
    const folder = folderWith(files({ use: "fake" }));
    for (const call of [runAudit, planAudit, exportAudit]) {
      await call(folder, { plugins, out: false });
      expect(openFilesIn(folder)).toEqual([]);
    }
    const store = join(folder, ".evenhand/store.sqlite");
    writeFileSync(store, readFileSync(store).subarray(0, -100));
    await expect(runAudit(folder, { plugins })).rejects.toThrow("damaged");
    await planAudit(folder, { plugins, repairStore: true });
    expect(openFilesIn(folder)).toEqual([]);
  },
);

it("says that an input may be open in Excel", async () => {
  const audit = files({ use: "recorded", file: "in-excel.csv" });
  expect(await errorsOf({ ...audit, "in-excel.csv": "id,label\n" })).toEqual([
    expect.stringMatching(/in-excel\.csv cannot be read .*Excel.* Close it/),
  ]);
});

it("says in a check that libsql has no build for Windows on Arm", async () => {
  const folder = folderWith(files({ use: "fake" }));
  vi.doMock("libsql", () => ({
    get default() {
      throw new Error("Cannot find module '@libsql/win32-arm64-msvc'");
    },
  }));
  vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  vi.spyOn(process, "arch", "get").mockReturnValue("arm64");
  onTestFinished(() => void vi.restoreAllMocks().doUnmock("libsql"));
  expect((await checkAudit(folder, { plugins })).problems).toMatchObject([
    {
      severity: "error",
      message: expect.stringContaining("Windows on Arm"),
      fix: expect.stringContaining("x64"),
    },
  ]);
});
