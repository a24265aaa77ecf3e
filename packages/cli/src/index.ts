/** `evenhand`: run and check audits from a program. */
export { AuditError } from "@evenhand/core";
export type {
  AuditOptions,
  CheckResult,
  DiffOptions,
  Estimate,
  Export,
  ExportedTable,
  ExportOptions,
  JobEstimate,
  Problem,
  RunEvent,
  Services,
  WorkerOptions,
} from "@evenhand/core";
export type {
  Cell,
  Chart,
  Column,
  Coverage,
  GateResult,
  ImageData,
  Provenance,
  Result,
  Results,
  ResultTable,
  Row,
  Sample,
  Verdict,
} from "@evenhand/core/results";
export { checkAudit, exportAudit, planAudit, runAudit, runWorker } from "./api.js";
export type { AuditRun, RunOptions } from "./api.js";
export { diffRuns } from "./diff.js";
