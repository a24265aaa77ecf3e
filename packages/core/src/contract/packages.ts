import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { InputError } from "./errors.js";
import type { Files, Secrets } from "./services.js";

/** An npm package that is too large to be a dependency. `evenhand install` installs it, and runs none of its scripts. */
export interface RequiredPackage {
  name: string;
  /** A version or a range, as npm reads it. */
  version: string;
  /** Its size on disk, which the user is told before agreeing. */
  megabytes?: number;
  /** The platforms on which it cannot run, by Node's names, such as `darwin-x64`. */
  noBuildFor?: readonly string[];
}

export interface PackageServices {
  files: Pick<Files, "resolve">;
  secrets: Pick<Secrets, "setting">;
}

/** The path of a required package's entry module. It throws an `InputError` if the package is not installed. */
export function resolvePackage(required: RequiredPackage, services: PackageServices): string {
  const base = findPackageBase(required, services);
  if (!base) throw unsupportedError(required) ?? missingError(required);
  return createRequire(base).resolve(required.name);
}

/**
 * A file from which the package resolves: beside the audit file, beside evenhand, or in the cache. It looks for the
 * manifest itself, since Node remembers a failed resolution, and a run may go on to install the package.
 */
export function findPackageBase(required: RequiredPackage, services: PackageServices): string | undefined {
  const cached = join(installFolder(required, services), "package.json");
  return [services.files.resolve("audit.yaml"), import.meta.url, cached].find((base) =>
    createRequire(base)
      .resolve.paths(required.name)
      ?.some((folder) => existsSync(join(folder, required.name, "package.json"))),
  );
}

/** Where `evenhand install` puts a package. All audits share it, and no project's own files change. */
export function installFolder({ name, version }: RequiredPackage, { secrets }: PackageServices): string {
  const cache = secrets.setting("XDG_CACHE_HOME") ?? join(homedir(), ".cache");
  return resolve(cache, "evenhand", "packages", `${name}@${version}`.replace(/[^\w@.-]/g, "_"));
}

export function describePackage({ name, megabytes }: RequiredPackage): string {
  return megabytes ? `${name} (about ${megabytes} MB)` : name;
}

export function missingError(required: RequiredPackage): InputError {
  return new InputError(`It needs ${describePackage(required)}, which is not installed.`, {
    fix: "Run `evenhand install`.",
  });
}

/** The error for a package that cannot run on this machine, if this is one. */
export function unsupportedError({ name, noBuildFor }: RequiredPackage): InputError | undefined {
  if (!noBuildFor?.includes(`${process.platform}-${process.arch}`)) return undefined;
  return new InputError(`It needs ${name}, which has no build for ${describePlatform()}.`, {
    fix: "Use another provider, or run the audit on another machine.",
  });
}

/** This machine's kind, as its owner would name it. */
export function describePlatform(): string {
  const platform = `${process.platform}-${process.arch}`;
  return { "darwin-x64": "Intel Macs", "win32-arm64": "Windows on Arm" }[platform] ?? platform;
}
