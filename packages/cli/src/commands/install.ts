import { AuditError, EXIT, listMissingPackages } from "@evenhand/core";
import { withBuiltIns } from "../api.js";
import { print, printEvent } from "../console.js";
import { runInterruptibly } from "../interaction.js";
import { installPackage } from "../npm.js";

export async function install(target: string, { json }: { json?: boolean }): Promise<number> {
  const say = (message: string) =>
    json ? printEvent({ type: "log", level: "info", source: "install", message }) : print(message);
  const { missing, problems } = await listMissingPackages(target, withBuiltIns({}));
  if (problems.length) throw new AuditError(problems);
  for (const each of missing) {
    say(`Installing ${each.description} in ${each.folder}`);
    await runInterruptibly((signal) => installPackage(each, signal));
  }
  say("The audit's providers have every package that they need.");
  if (json) printEvent({ type: "done", exitCode: EXIT.ok });
  return EXIT.ok;
}
