import type { ProviderDefinition } from "../contract/provider.js";
import type { InputError } from "../contract/errors.js";
import {
  describePackage,
  findPackageBase,
  installFolder,
  missingError,
  unsupportedError,
  type PackageServices,
} from "../contract/packages.js";

/** A package that a provider needs, and that can be installed on this machine. */
export interface MissingPackage {
  /** What to ask npm for: the name, with the version. */
  specifier: string;
  /** Its name and size, for a person to read. */
  description: string;
  /** The folder in which it will be looked for, as npm's prefix. */
  folder: string;
}

type Needs = Pick<ProviderDefinition, "packages">;

/** Why a provider cannot run for lack of a package, if that is so. */
export function findPackageError(
  { packages = [] }: Needs,
  services: PackageServices,
): InputError | undefined {
  const missing = packages.filter((each) => !findPackageBase(each, services));
  return missing.map(unsupportedError).find(Boolean) ?? missing.map(missingError)[0];
}

/** The packages to install for these providers, each once. */
export function findMissingPackages(
  providers: readonly Needs[],
  services: PackageServices,
): MissingPackage[] {
  const missing = providers
    .flatMap(({ packages = [] }) => packages)
    .filter((each) => !findPackageBase(each, services) && !unsupportedError(each))
    .map((each) => ({
      specifier: `${each.name}@${each.version}`,
      description: describePackage(each),
      folder: installFolder(each, services),
    }));
  return [...new Map(missing.map((each) => [each.folder, each])).values()];
}
