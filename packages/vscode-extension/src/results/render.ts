/** Renders saved results in a separate process, since charts take a while to draw, and anyone's results file may be opened. */
import { readFile } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { json } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { findAuditFolder, IMAGES_FILE } from "@evenhand/cli/runs";
import type { ImageData } from "@evenhand/core/results";
import { csvFileNames, IMAGES_SCRIPT, parseResults, previewsIn, renderHtml, toCsv } from "@evenhand/report";
import type { Rendered, RenderRequest } from "./messages.js";

const NO_IMAGES = { images: false, imageFolders: [] };

/** A run's per-row data, if it has any, and for each dataset the nearest folder that holds all its images. */
async function readImages(folder: string): Promise<{ images: ImageData | boolean; imageFolders: string[] }> {
  const gzip = await readFile(join(folder, IMAGES_FILE)).catch(() => undefined);
  if (!gzip) return NO_IMAGES;
  const base = await findAuditFolder(folder);
  try {
    const images = JSON.parse(gunzipSync(gzip).toString()) as ImageData;
    return { images, imageFolders: images.datasets.flatMap(({ paths }) => commonFolder(paths, base) ?? []) };
  } catch {
    // The images file is damaged. The panel says so when a label is clicked.
    return { images: true, imageFolders: [] };
  }
}

/** Without saved previews, as in an older run, the panel shows the images' own files. */
const readPreviews = (folder: string) =>
  readFile(join(folder, IMAGES_SCRIPT), "utf8")
    .then(previewsIn)
    .catch(() => undefined);

function commonFolder(paths: readonly (string | null)[] | null, base: string): string | undefined {
  const folders = [
    ...new Set(paths?.flatMap((path) => (path && !/^https?:/i.test(path) ? dirname(path) : []))),
  ].map((each) => resolve(base, each));
  let common = folders[0];
  for (const other of folders)
    while (common && common !== dirname(common) && !(other + sep).startsWith(common + sep))
      common = dirname(common);
  return common;
}

async function render(request: RenderRequest): Promise<Omit<Rendered, "type">> {
  const results = parseResults(await readFile(request.file, "utf8"));
  if (request.as === "csv")
    return {
      files: Object.fromEntries(csvFileNames(results).map(({ file, table }) => [file, toCsv(table)])),
      imageFolders: [],
    };
  const { images, imageFolders } =
    request.as === "panel" ? await readImages(dirname(request.file)) : NO_IMAGES;
  const page = await renderHtml(results, {
    images,
    frame: request.as === "panel" ? request.frame : undefined,
  });
  const previews = images ? await readPreviews(dirname(request.file)) : undefined;
  return { files: { "report.html": page }, imageFolders, previews };
}

try {
  console.log(
    JSON.stringify({ type: "rendered", ...(await render((await json(process.stdin)) as RenderRequest)) }),
  );
  console.log(JSON.stringify({ type: "done", exitCode: 0 }));
} catch (error) {
  console.log(JSON.stringify({ type: "done", exitCode: 1, error: (error as Error).message }));
}
