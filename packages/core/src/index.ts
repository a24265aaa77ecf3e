export { catalogueOf, type Catalogue } from "./run/catalogue.js";
export type { RunEvent } from "./base/events.js";
export type { Services } from "./host/container.js";
export type { AuditOptions } from "./host/session.js";
export { checkAudit, type CheckResult } from "./run/check.js";
export { executeAudit, executeMetric, EXIT, type Run } from "./run/run.js";
export { AuditError, formatProblem, inputErrorsIn, messageOf, type Problem } from "./base/problems.js";
export { isFileLocked } from "./base/read-file.js";
export { VERSION } from "./base/version.js";
export { dollars } from "./calls/budget.js";
export type { Estimate, JobEstimate } from "./base/estimate.js";
export { exportAudit, type Export, type ExportOptions } from "./run/export.js";
export type { ExportedTable } from "./run/export-tables.js";
export type { UncodedLabel } from "./run/uncoded.js";
export { listMissingPackages } from "./run/packages.js";
export type { MissingPackage } from "./host/packages.js";
export { planAudit } from "./run/preview.js";
export { inspectAudit, type ColumnOutline, type Inspection } from "./run/inspect.js";
export { findAuditFile } from "./config/source.js";
export { createHttp } from "./host/http.js";
export { InputFiles } from "./host/files.js";
export { normalise } from "./images/policy.js";
export type { DiffOptions } from "./diff/gate.js";
export type { SavedRun } from "./diff/pairs.js";

/** Loaded when first used, since it brings the statistics with it. */
export const loadDiff = async () => (await import("./diff/index.js")).diffRuns;

export type { WorkerOptions } from "./run/worker.js";

/** Loaded when first used, as BullMQ is. */
export const loadWorker = async () => (await import("./run/worker.js")).runWorker;
