import { existsSync } from "node:fs";
import { AuditError, type Problem } from "../base/problems.js";
import { answersFrom } from "../collect/collected.js";
import { counted, listed, quoted } from "../contract/text.js";
import { findPackageError } from "../host/packages.js";
import { openSession, type AuditOptions, type Session } from "../host/session.js";
import { isUrl } from "../images/locate.js";
import { hostWarnings } from "../measure/host-notes.js";
import { intact } from "../plan/load.js";
import { StoreFile } from "../store/file.js";
import { withPlan } from "./prepare.js";

export interface CheckResult {
  /** No problem is an error. */
  ok: boolean;
  problems: Problem[];
}

/** Finds every problem that can be found without the network, and without asking a live provider. */
export function checkAudit(target: string, options: AuditOptions): Promise<CheckResult> {
  return checkSession(openSession(target, options));
}

export async function checkSession(opening: Promise<Session>): Promise<CheckResult> {
  try {
    const session = await opening;
    return await withPlan(session, { network: false }, async ({ plan: { audit, metrics, jobs }, saved }) => {
      // Loading libsql fails where it has no build, as the run would.
      if (intact(audit.providers).some(({ definition }) => !definition.saved))
        await StoreFile.in(session.files.folder);
      // A missing package is no error, since every answer may be in the store, or a queue's workers may have it.
      for (const { name, path, definition } of intact(audit.providers)) {
        const error = findPackageError(definition, session);
        if (error)
          session.problems.warning(
            path,
            `The provider ${quoted(name)} cannot be asked. ${error.message}`,
            error.fix,
          );
      }
      for (const { dataset } of jobs.filter(({ provider }) => !provider.definition.saved)) {
        const missing = (dataset.images ?? []).filter(
          (place): place is string =>
            place !== null && !isUrl(place) && !existsSync(session.files.resolve(place)),
        );
        if (missing.length === 0) continue;
        session.problems.warning(
          ["datasets", dataset.name],
          `${counted(missing.length, "image file")} of ${quoted(dataset.name)} cannot be found, and will count as failed: ${listed(missing, 3)}.`,
        );
      }
      for (const metric of metrics) {
        const providers = metric.providers.map((provider) => answersFrom(saved, provider));
        for (const warning of hostWarnings(metric, providers)) session.problems.warning(metric.path, warning);
      }
      return { ok: true, problems: session.problems.list() };
    });
  } catch (error) {
    if (error instanceof AuditError) return { ok: false, problems: [...error.problems] };
    throw error;
  }
}
