import { sha256 } from "../base/checksum.js";
import { VERSION } from "../base/version.js";
import type { ImagePolicy } from "../config/types.js";
import type { OpenProvider } from "../plan/provider-pool.js";
import type { System } from "../store/key.js";

/** Which system a run asks, or a worker runs. But for `use`, `kind` and `version`, it holds only checksums. */
export interface Identity {
  /** The system's key in the store. */
  key: string;
  use: string;
  /** What the system is asked about. Missing for images, with or without text. */
  kind?: "text" | "words";
  /** The store lets a release or a plugin's file change between runs, but one run's answers must not mix two. */
  version: string;
  plugin: string | null;
  /** `fingerprint` and `policy` are parts of the key, sent so that a mismatch can be explained. */
  fingerprint: string;
  policy: string;
}

export type QuestionKind = "images" | "text" | "words";

export function createIdentity(
  { key, use, plugin }: System,
  { fingerprint = "" }: OpenProvider,
  kind: QuestionKind,
  { maxSide, minSide }: ImagePolicy,
): Identity {
  const shared = { key, use, version: VERSION, plugin, fingerprint: sha256(fingerprint) };
  return kind === "images"
    ? { ...shared, policy: sha256(`${maxSide} ${minSide}`) }
    : { ...shared, kind, policy: sha256("") };
}

/** Why a worker may not answer for a run, as a clause about the worker. Undefined if the identities match. */
export function describeMismatch(run: Identity, worker: Identity): string | undefined {
  if (worker.use !== run.use) return `it has no provider that uses ${run.use}`;
  if (worker.version !== run.version)
    return `it has evenhand ${worker.version}, and the run has ${run.version}`;
  if (worker.plugin !== run.plugin) return "its copy of the plugin's file differs";
  if (worker.key === run.key) return undefined;
  if (worker.kind !== run.kind) return `its audit file does not ask ${run.use} about ${run.kind ?? "images"}`;
  if (worker.policy !== run.policy) return "its `images` policy differs";
  if (worker.fingerprint !== run.fingerprint) return "its model, script or endpoint differs";
  return `its options for ${run.use} differ`;
}

/** The worker's provider that matches the run, or else the closest one, whose mismatch is then reported. */
export function findClosestOffer<Offer extends { identity: Identity }>(
  run: Identity,
  offers: readonly Offer[],
): Offer | undefined {
  return (
    offers.find(({ identity }) => !describeMismatch(run, identity)) ??
    offers.find(({ identity }) => identity.use === run.use && identity.kind === run.kind) ??
    offers.find(({ identity }) => identity.use === run.use) ??
    offers[0]
  );
}

/** The name of an image's id in a job. An id may itself be a path or a signed URL, so only its checksum is sent. */
export const aliasOf = (id: string) => sha256(id).slice(0, 24);
