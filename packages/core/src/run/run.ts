import type { Problem } from "../base/problems.js";
import { isObject, mapStrings, valueAt } from "../base/values.js";
import { createResources } from "../collect/collect.js";
import type { SecretMasker } from "../host/secrets.js";
import { openSession, type AuditOptions, type Session } from "../host/session.js";
import { countCoverage } from "../measure/coverage.js";
import { judgeGate } from "../measure/gates.js";
import { parseAddress } from "../queue/address.js";
import { RESULTS_FORMAT, type ImageData, type Results } from "../results/types.js";
import { buildImageData } from "./image-data.js";
import { withPlan } from "./prepare.js";
import { describeProvenance } from "./provenance.js";
import { runStages } from "./stages.js";

export const EXIT = { ok: 0, failed: 1, invalid: 2, gateFailed: 3, gateInconclusive: 4 } as const;

export interface Run {
  /** The audit file's absolute path. */
  file: string;
  results: Results;
  images: ImageData<Int32Array>;
  /** Faults in the audit file that show only in the results, such as a gate that matches no row. */
  problems: Problem[];
  exitCode: (typeof EXIT)[keyof typeof EXIT];
  /** The absolute paths of the files that were read. */
  inputs: string[];
}

/** Runs an audit. Throws an `AuditError` if it cannot start. */
export async function executeAudit(target: string, options: AuditOptions): Promise<Run> {
  return execute(await openSession(target, options));
}

/** Runs only the audit's metric that has one of these `uses`, with some settings changed. If there is none, the first is added. */
export async function executeMetric(
  target: string,
  options: AuditOptions,
  uses: readonly string[],
  settings: Record<string, unknown>,
): Promise<Run> {
  const session = await openSession(target, options);
  const { value } = session.source;
  const use = uses[0]!;
  if (isObject(value)) {
    const metrics = isObject(value.metrics) ? value.metrics : {};
    const fitting = Object.keys(metrics).filter(
      (name) =>
        uses.includes(valueAt(metrics, [name, "use"]) as string) && (options.metrics?.includes(name) ?? true),
    );
    if (fitting.length > 1 || (options.metrics && fitting.length === 0))
      session.problems.error(
        ["metrics"],
        `${fitting.length ? "several metrics use" : "no metric of that name uses"} ${uses.join(" or ")}.`,
        "Name one with --metric.",
        "key",
      );
    const name = fitting[0] ?? (Object.hasOwn(metrics, use) ? `${use} (new)` : use);
    value.metrics = { ...metrics, [name]: { use, ...(metrics[name] as object), ...settings } };
    return execute({ ...session, options: { ...options, metrics: [name] } });
  }
  return execute(session);
}

/** load -> plan -> collect -> measure -> gate. */
function execute(session: Session): Promise<Run> {
  const { source, files, problems, secrets, options } = session;
  if (options.queue !== undefined) parseAddress(session, options.queue);
  return withPlan(session, { network: true }, async ({ plan, pool, saved }) => {
    const { audit } = plan;
    const { collected, measured, ...ran } = await runStages(
      createResources(session, pool, audit),
      plan,
      saved,
    );
    const gates = [...audit.gates].map(([name, gate]) => judgeGate(name, gate!, measured, problems));
    const values = measured.flatMap((each) =>
      (each.values ?? []).map((column) => ({ ...column, metric: each.result.metric })),
    );
    const results: Results = {
      format: RESULTS_FORMAT,
      title: audit.title,
      ...(audit.names && { names: maskKeys(audit, ["names"], secrets).names }),
      provenance: describeProvenance(session, plan, ran.metrics, collected),
      coverage: ran.jobs.map((job) => maskKeys(countCoverage(job, collected), ["error"], secrets)),
      results: measured.map(({ result }) => maskKeys(result, PROSE_KEYS, secrets)),
      gates: gates.map((gate) => maskKeys(gate, ["reason", "doubts"], secrets)),
    };
    return {
      file: source.file,
      results,
      images: buildImageData(ran, collected, values, secrets),
      problems: problems.list(),
      exitCode: problems.hasErrors ? EXIT.invalid : exitCodeOf(results),
      inputs: [source.file, ...files.inputs().map(({ path }) => files.resolve(path))],
    };
  });
}

function exitCodeOf({ coverage, results, gates }: Results): Run["exitCode"] {
  if ([...coverage, ...results].some(({ error }) => error !== undefined)) return EXIT.failed;
  if (gates.some(({ verdict }) => verdict === "fail")) return EXIT.gateFailed;
  return gates.some(({ verdict }) => verdict === "inconclusive") ? EXIT.gateInconclusive : EXIT.ok;
}

const PROSE_KEYS = [
  "title",
  "error",
  "findings",
  "warnings",
  "methods",
  "references",
  "charts",
  "headlines",
  "contrasts",
] as const;

/** Masks the secrets under these keys. Secrets travel in prose: an error that quotes a URL, a title from `${env:NAME}`. */
function maskKeys<Item extends object>(
  item: Item,
  keys: readonly (keyof Item)[],
  { mask }: SecretMasker,
): Item {
  return {
    ...item,
    ...Object.fromEntries(keys.map((key) => [key, mapStrings(item[key], (text) => mask(text))])),
  };
}
