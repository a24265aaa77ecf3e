/** Small copies of a run's images, which are saved with its report so that it shows them wherever it is moved. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { normalise } from "@evenhand/core";
import type { ImageData } from "@evenhand/core/results";
import type { Previews } from "@evenhand/report";
import pMap from "p-map";

type Datasets = Pick<ImageData<ArrayLike<number>>, "datasets">;

/** This many take a few seconds to make, and about 5 MB, which an email can carry. */
const MOST_PREVIEWS = 1000;
const LONGEST_SIDE = 192;

/**
 * @param folder Where the images' paths start from.
 * @param saved The run's earlier previews, which are kept: the files may since have moved or changed.
 */
export async function createPreviews(
  data: Datasets,
  folder: string,
  saved: Previews = {},
): Promise<Previews | undefined> {
  const entries = await pMap(
    choosePaths(data),
    async (path) => {
      const earlier = Object.hasOwn(saved, path) ? saved[path] : undefined;
      return [
        path,
        earlier && "url" in earlier ? earlier : await createPreview(fileOf(path, folder)),
      ] as const;
    },
    { concurrency: availableParallelism() },
  );
  return entries.length ? Object.fromEntries(entries) : undefined;
}

/** The images that get a preview. Groups take turns, so that a large run shows as many of a small group as it can. */
export function choosePaths({ datasets }: Datasets, limit = MOST_PREVIEWS): string[] {
  const queues = datasets.flatMap(({ paths, groups: [grouping], answers }) => {
    const byGroup = new Map<number, Set<string>>();
    for (const [row, path] of (answers.length ? (paths ?? []) : []).entries()) {
      const group = grouping?.codes[row] ?? -1;
      const own = byGroup.get(group) ?? byGroup.set(group, new Set()).get(group)!;
      if (path !== null && own.size < limit) own.add(path);
    }
    return Array.from(byGroup.values(), (own) => Array.from(own, (path, turn) => ({ path, turn })));
  });
  const inTurn = queues.flat().sort((a, b) => a.turn - b.turn);
  return [...new Set(inTurn.map(({ path }) => path))].slice(0, limit);
}

/** An image with a URL is never fetched for a preview, but a live provider's run may have downloaded it. */
const fileOf = (path: string, folder: string) =>
  /^https?:\/\//i.test(path)
    ? join(folder, ".evenhand", "images", createHash("sha256").update(path).digest("hex"))
    : resolve(folder, path);

async function createPreview(file: string): Promise<Previews[string]> {
  if (!existsSync(file)) return { fault: "missing" };
  try {
    const { default: sharp } = await import("sharp");
    const small = await normalise(await readFile(file), { maxSide: LONGEST_SIDE, minSide: 1 });
    const bytes = await sharp(small.bytes).webp({ quality: 60, effort: 0 }).toBuffer();
    return { url: `data:image/webp;base64,${bytes.toString("base64")}` };
  } catch {
    return { fault: "unreadable" };
  }
}
