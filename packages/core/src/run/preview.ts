import type { Estimate } from "../base/estimate.js";
import type { Problem } from "../base/problems.js";
import { accountOf, estimateAll, withTasks } from "../collect/collect.js";
import { savedEstimate, totalOf } from "../collect/estimate.js";
import { openSession, type AuditOptions } from "../host/session.js";
import { withPlan } from "./prepare.js";

/** What a run would send, where, and at what cost. It uses no network. */
export async function planAudit(
  target: string,
  options: AuditOptions,
): Promise<Estimate & { problems: Problem[] }> {
  const session = await openSession(target, options);
  return withPlan(session, { network: false }, (plan) =>
    withTasks(
      session,
      plan,
      { ...accountOf(plan.audit), collecting: false },
      async (live, tasks, wordTasks) => {
        const saved = plan.jobs
          .filter(({ provider }) => provider.definition.saved)
          .map((job) => savedEstimate(live, job));
        return {
          ...totalOf([...(await estimateAll(live, tasks, wordTasks)), ...saved], plan.audit.budget),
          problems: session.problems.list(),
        };
      },
    ),
  );
}
