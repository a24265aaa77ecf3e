import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { AuditError } from "../base/problems.js";
import type { Plugin } from "../contract/plugin.js";
import { openSession, type Session } from "../host/session.js";
import { load, type Loaded } from "../plan/load.js";
import type { Trial } from "./types.js";

/** The name of the entry under test. */
export const SUBJECT = "subject";

/** Writes an audit and its files to a temporary folder, for as long as `use` takes. */
export async function inFolder<Value>(
  audit: object,
  files: Trial["files"],
  use: (folder: string) => Promise<Value>,
): Promise<Value> {
  const folder = await mkdtemp(join(tmpdir(), "evenhand-trial-"));
  try {
    for (const [name, content] of Object.entries({ ...files, "audit.yaml": stringify(audit) })) {
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await writeFile(join(folder, name), content);
    }
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Has the host register a provider or coder, check its options and load its tables. */
export function withLoaded<Value>(
  definitions: Pick<Plugin, "providers" | "coders">,
  sections: object,
  { files, env = {}, services }: Trial,
  use: (session: Session, loaded: Loaded) => Promise<Value>,
): Promise<Value> {
  // An audit must have a metric, though this one never runs.
  const idle = { id: "idle", create: () => ({ run: () => ({ findings: [], tables: {} }) }) };
  const plugins: Plugin[] = [{ name: "under test", apiVersion: 1, ...definitions, metrics: [idle] }];
  return inFolder({ ...sections, metrics: { idle: { use: idle.id } } }, files, async (folder) => {
    const session = await openSession(folder, { plugins, env, services });
    const loaded = await load(session, false);
    throwProblems(session);
    return use(session, loaded!);
  });
}

export function throwProblems({ problems }: Session): void {
  if (problems.hasErrors) throw new AuditError(problems.list());
}
