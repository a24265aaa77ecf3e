import { once } from "node:events";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf, type MissingPackage } from "@evenhand/core";

const FLAGS = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--global=false"];

/** Installs a package with the user's npm. Its folder appears only once it is whole, so a part is never loaded. */
export async function installPackage(
  { specifier, folder }: MissingPackage,
  signal: AbortSignal,
): Promise<void> {
  await mkdir(dirname(folder), { recursive: true });
  const staging = await mkdtemp(`${folder}.part-`);
  try {
    await runNpm(["install", "--prefix", staging, ...FLAGS, specifier], signal);
    // A folder that is already there has lost its package, as to a program that clears caches.
    await rm(folder, { recursive: true, force: true });
    await rename(staging, folder);
  } catch (error) {
    throw new Error(`${specifier} could not be installed: ${messageOf(error)}`, { cause: error });
  } finally {
    await rm(staging, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function runNpm(args: string[], signal: AbortSignal): Promise<void> {
  const { default: spawn } = await import("cross-spawn");
  signal.throwIfAborted();
  // npm prints to standard error, since standard output may be a stream of events.
  const npm = spawn("npm", args, { stdio: ["ignore", 2, 2], windowsHide: true });
  signal.addEventListener("abort", () => npm.kill());
  const [code] = (await once(npm, "close").catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ENOENT"
      ? new Error("npm was not found. Install Node.js, which includes it.")
      : error;
  })) as [number | null];
  if (code !== 0) throw new Error("npm failed, and its own message says why.");
}
