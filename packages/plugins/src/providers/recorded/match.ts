import { InputError, listed, quoted } from "evenhand/plugin";
import { looseId } from "./ids.js";

const IMAGE_EXTENSION = /\.(jpe?g|jfif|png|gif|webp|tiff?|avif|hei[cf]|bmp)$/i;
const TOOL_SUFFIX =
  /([._-](google|gcv|vision|amazon|aws|rekognition|azure|msft|microsoft|labels|objects|faces|response|output|result))+$/i;

/** A name and the shorter paths that it ends in, longest first. */
function pathSuffixes(name: string): string[] {
  const parts = name.split("/");
  return parts.map((_, at) => parts.slice(at).join("/"));
}

function pathOf(name: string): string {
  const path = name.replaceAll("\\", "/").normalize();
  if (!/^https?:\/\//i.test(path)) return path;
  const bare = path.replace(/[?#].*$/, "");
  try {
    return decodeURIComponent(bare).normalize();
  } catch {
    return bare;
  }
}

/** What a name may stand for, most literal first: "a.jpg.google" is also "a.jpg", and "a". */
function candidateNames(name: string): string[] {
  const path = pathOf(name);
  const bare = path.replace(TOOL_SUFFIX, "");
  return [...new Set([path, bare, bare.replace(IMAGE_EXTENSION, "")])];
}

type Images = readonly { id: string; path: string | null }[];

export interface Match {
  id: string;
  /** The name matches only when leading zeros, `.0` and letter case are ignored. */
  loose: boolean;
}

/** Finds the images that a name may stand for, comparing paths as `fold` rewrites them. */
function imageFinder(images: Images, fold: (path: string) => string) {
  const owners = new Map<string, Set<string>>();
  for (const { id, path } of images) {
    const forms = [id, path ?? id].map(pathOf).flatMap((form) => [form, form.replace(IMAGE_EXTENSION, "")]);
    for (const ending of forms.map(fold).flatMap(pathSuffixes))
      owners.set(ending, (owners.get(ending) ?? new Set<string>()).add(id));
  }
  return (name: string) => {
    const [found] = candidateNames(name)
      .flatMap((reading, loose) =>
        pathSuffixes(fold(reading)).map((ending) => ({
          ending,
          strength: 10 * ending.split("/").length - Math.max(0, loose - 1),
        })),
      )
      .filter(({ ending }) => owners.has(ending))
      .sort((a, b) => b.strength - a.strength);
    return found && { ...found, owners: owners.get(found.ending)! };
  };
}

/**
 * The dataset's id for each name of a file or response, going by ids and image paths. A name that
 * could be either of two images is an error. One that is no image's has no entry.
 */
export function matchNames(names: readonly string[], images: Images, exact: boolean): Map<string, Match> {
  const ids = new Set(images.map(({ id }) => id));
  const findExactly = imageFinder(images, (path) => path);
  let findLoosely: typeof findExactly | undefined;
  const claims = names.flatMap((name) => {
    if (ids.has(name.normalize())) return [{ name, id: name.normalize(), strength: Infinity, loose: false }];
    const literal = findExactly(name);
    const found = literal ?? (exact ? undefined : (findLoosely ??= imageFinder(images, looseId))(name));
    if (!found) return [];
    const candidates = literal && ids.has(found.ending) ? [found.ending] : [...found.owners];
    if (candidates.length === 1)
      return [{ name, id: candidates[0]!, strength: Math.ceil(found.strength / 10), loose: !literal }];
    throw new InputError(
      `the response for ${quoted(name)} could be that of ${listed(candidates.map(quoted), 3)}.`,
      {
        fix: "Name each file after its image's id, or keep the images' subfolders.",
      },
    );
  });
  // With women/1.jpg in the dataset, women/1.json is its response and men/1.json is not.
  const strongest = new Map<string, number>();
  for (const { id, strength } of claims) strongest.set(id, Math.max(strength, strongest.get(id) ?? 0));
  return new Map(
    claims
      .filter(({ id, strength }) => strength === strongest.get(id))
      .map(({ name, id, loose }) => [name, { id, loose }]),
  );
}
