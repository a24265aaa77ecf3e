import { sha256 } from "../base/checksum.js";
import { VERSION } from "../base/version.js";
import type { ImagePolicy } from "../config/types.js";
import type { OpenProvider } from "../plan/provider-pool.js";
import type { System } from "../store/key.js";

/** Which system a run asks, or a worker runs. But for `use` and `version`, it holds only checksums. */
export interface Identity {
  /** The store's key. */
  key: string;
  use: string;
  /** The store lets a release or a plugin's file change between runs, but one run's answers must not mix two. */
  version: string;
  plugin: string | null;
  /** Parts of the key, so as to say which of them differs. */
  fingerprint: string;
  policy: string;
}

export function identityOf(
  { key, use, plugin }: System,
  { fingerprint = "" }: OpenProvider,
  { maxSide, minSide }: ImagePolicy,
): Identity {
  const policy = sha256(`${maxSide} ${minSide}`);
  return { key, use, version: VERSION, plugin, fingerprint: sha256(fingerprint), policy };
}

/** Why a worker may not answer for a run, as a clause about the worker. Undefined if it may. */
export function differenceOf(run: Identity, worker: Identity): string | undefined {
  if (worker.use !== run.use) return `it has no provider that uses ${run.use}`;
  if (worker.version !== run.version)
    return `it has evenhand ${worker.version}, and the run has ${run.version}`;
  if (worker.plugin !== run.plugin) return "its copy of the plugin's file differs";
  if (worker.key === run.key) return undefined;
  if (worker.policy !== run.policy) return "its `images` policy differs";
  if (worker.fingerprint !== run.fingerprint) return "its model, script or endpoint differs";
  return `its options for ${run.use} differ`;
}

/** Of a worker's providers, the one that may answer for a run, or else the one that is worth explaining. */
export function nearestTo<Offer extends { identity: Identity }>(
  run: Identity,
  offers: readonly Offer[],
): Offer | undefined {
  return (
    offers.find(({ identity }) => !differenceOf(run, identity)) ??
    offers.find(({ identity }) => identity.use === run.use) ??
    offers[0]
  );
}

/** An image's id as it travels. An id may itself be a path or a signed URL, so it goes as a checksum. */
export const aliasOf = (id: string) => sha256(id).slice(0, 24);
