import { AuditError, Problems, type Problem } from "../base/problems.js";
import { findPackageBase, unsupportedError } from "../contract/packages.js";
import { findMissingPackages, type MissingPackage } from "../host/packages.js";
import { readAudit } from "../host/read-audit.js";
import { openSession, type AuditOptions } from "../host/session.js";
import { intact } from "../plan/load.js";

/**
 * The packages that an audit's providers need and lack, and a problem for each that cannot run on this machine.
 * It reads no data, and other faults in the audit file matter only if they hide which provider is meant.
 */
export async function listMissingPackages(
  target: string,
  options: AuditOptions,
): Promise<{ missing: MissingPackage[]; problems: Problem[] }> {
  const session = await openSession(target, options);
  const audit = await readAudit(session);
  const providers = audit ? intact(audit.providers) : [];
  if (providers.length !== audit?.providers.size) throw new AuditError(session.problems.list());

  const problems = new Problems(session.source, session.secrets.mask);
  for (const { path, definition } of providers) {
    for (const required of definition.packages ?? []) {
      const error = !findPackageBase(required, session) && unsupportedError(required);
      if (error) problems.error(path, error.message, error.fix, "key");
    }
  }
  const definitions = providers.map(({ definition }) => definition);
  return { missing: findMissingPackages(definitions, session), problems: problems.list() };
}
