import type { Estimate } from "../base/estimate.js";
import type { Problem } from "../base/problems.js";
import { createResources, withTasks } from "../collect/collect.js";
import { estimateTasks, freeEstimate, totalEstimate } from "../collect/estimate.js";
import { quoted } from "../contract/text.js";
import { isAnswersStep } from "../datasets/answers.js";
import { openSession, type AuditOptions } from "../host/session.js";
import type { Power } from "../plan/power/types.js";
import { intact } from "../plan/load.js";
import { withPlan } from "./prepare.js";

/** What a run would send, where, at what cost, and what its design could show. It uses no network. */
export async function planAudit(
  target: string,
  options: AuditOptions,
): Promise<Estimate & { power: Power; problems: Problem[] }> {
  const session = await openSession(target, options);
  return withPlan(session, { network: false }, ({ plan, pool }) =>
    withTasks(
      createResources(session, pool, plan.audit),
      plan,
      { collecting: false },
      async (context, tasks) => {
        const saved = plan.jobs.flatMap(({ provider, dataset }) =>
          provider.definition.saved
            ? freeEstimate(provider, dataset.name, dataset.texts ? "question" : "image", dataset.ids.length)
            : [],
        );
        for (const { name, path } of intact(plan.audit.metrics).filter((entry) =>
          isAnswersStep(entry.name),
        )) {
          const message = `Questions about ${quoted(name.replace(/\/.*/, ""))} are not counted here, since they hold answers. The run shows their cost before it asks them.`;
          session.problems.warning(path, message);
        }
        const jobs = [...(await estimateTasks(context, tasks)), ...saved];
        // Loaded here, since it brings the statistics with it.
        const { estimatePower } = await import("../plan/power/index.js");
        return {
          ...totalEstimate(jobs, plan.audit.budget),
          power: estimatePower(plan),
          problems: session.problems.list(),
        };
      },
    ),
  );
}
