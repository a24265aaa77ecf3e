import { constants, existsSync } from "node:fs";
import { access, mkdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { gunzipSync } from "node:zlib";
import { AuditError, messageOf, type Run } from "@evenhand/core";
import { RUN_FORMAT, type ImageData, type Results, type RunNote } from "@evenhand/core/results";
import {
  csvFileNames,
  csvFilesNamedIn,
  csvPieces,
  embedImages,
  failuresCsv,
  markImageDetails,
  IMAGES_SCRIPT,
  imagesScript,
  parseResults,
  previewsIn,
  renderHtml,
  renderJunit,
  renderMarkdown,
  type PageOptions,
  type Previews,
} from "@evenhand/report";
import { createPreviews } from "./previews.js";
import { imagesGzip, resultsJson, withoutRows } from "./run-json.js";
import {
  checksumOf,
  findAuditFolder,
  IMAGES_FILE,
  NOTE_FILE,
  RESULTS_FILE,
  runsFolder,
  listRuns,
} from "./run-list.js";
import { describeFileError, recoverFolder, writeFiles, type FileContent } from "./write-files.js";

export const REPORT_FILE = "report.html";
const MARKDOWN_FILE = "report.md";
const JUNIT_FILE = "junit.xml";
const FAILURES_FILE = "failures.csv";

const relativeLink = (folder: string, target: string) => relative(folder, target).split(sep).join("/");

export const fileError = (file: string, message: string, fix?: string) =>
  new AuditError([{ severity: "error", file, message, fix }]);

/** Throws if the output folder cannot be written to, so that a run fails before it does any work. */
export async function checkOutFolder(out: string, flag = "--out"): Promise<void> {
  let existing = resolve(out);
  while (!existsSync(existing)) existing = dirname(existing);
  const fix = `Choose another folder with ${flag}.`;
  if (!(await stat(existing)).isDirectory())
    throw fileError(existing, "this is a file, so results cannot go into it.", fix);
  await access(existing, constants.W_OK).catch(() =>
    Promise.reject(fileError(existing, "this folder cannot be written to.", fix)),
  );
}

/** Writes a run's files, all or none, and returns their folder. */
export async function saveRun(
  { file, results, images, inputs, exitCode }: Run,
  out: string | undefined,
  draw?: PageOptions["draw"],
): Promise<string> {
  const previews = await createPreviews(images, dirname(file));
  const folder = out === undefined ? await createTimestampFolder(runsFolder(dirname(file))) : resolve(out);
  const note: RunNote = {
    format: RUN_FORMAT,
    audit: relativeLink(folder, file),
    auditSha256: await checksumOf(file),
    exitCode,
    metrics: [...new Set(results.results.map(({ metric }) => metric))],
    gates: results.gates.map(({ name, verdict, reason }) => ({ name, verdict, reason })),
  };
  const hasAnswers = results.coverage.length > 0;
  const [gzip, copy] = tee(imagesGzip(images));
  // The two readers of the gzip come first, so that they start together and little waits in memory between them.
  const files = new Map<string, FileContent>([[IMAGES_FILE, gzip]]);
  if (hasAnswers) files.set(IMAGES_SCRIPT, imagesScript(copy, relativeLink(folder, dirname(file)), previews));
  for (const [name, content] of reportFiles(results, { images: hasAnswers && images, draw }))
    files.set(name, content);
  const failures = failuresCsv(images);
  if (failures) files.set(FAILURES_FILE, failures);
  files.set(NOTE_FILE, `${JSON.stringify(note, null, 2)}\n`);
  files.set(RESULTS_FILE, resultsJson(results));

  const isInput = (name: string) => inputs.includes(join(folder, name));
  const clash = [...files.keys()].find(isInput);
  if (clash)
    throw fileError(
      join(folder, clash),
      "the results would overwrite this input.",
      "Choose another folder with --out.",
    );
  const obsolete = (await findObsoleteFiles(folder)).filter((name) => !isInput(name));
  await writeFiles(folder, files, { obsolete, reserved: out === undefined });
  return folder;
}

/** Writes results that have no images of their own, such as a comparison of two runs. */
export async function saveResults(results: Results, folder: string): Promise<void> {
  const files = reportFiles(results, {}).set(RESULTS_FILE, resultsJson(results));
  await writeFiles(folder, files, { obsolete: await findObsoleteFiles(folder) });
}

/** Writes everything that is drawn from the run that is saved in `source`. */
export async function saveReport(results: Results, source: string, folder: string): Promise<void> {
  await recoverFolder(folder);
  const existingResults = await readFile(join(folder, RESULTS_FILE), "utf8")
    .then(parseResults)
    .catch(() => undefined);
  if (existingResults && JSON.stringify(existingResults) !== JSON.stringify(results))
    throw fileError(
      folder,
      "this folder holds another run, whose report would be overwritten.",
      "Choose another with --out.",
    );
  const { marked, images, gzip, previews } = await openImages(results, source);
  const files = reportFiles(marked, { images });
  if (gzip)
    files.set(
      IMAGES_SCRIPT,
      imagesScript([gzip], relativeLink(folder, await findAuditFolder(source)), previews),
    );
  await writeFiles(folder, files, { obsolete: existingResults ? [] : await findObsoleteFiles(folder) });
}

/** The report of the run that is saved in `source`, with its per-image data and previews inside it. */
export async function renderSingleFile(results: Results, source: string): Promise<string> {
  const { marked, images, gzip, previews } = await openImages(results, source);
  if (results.coverage.length && typeof images !== "object")
    throw fileError(
      join(source, IMAGES_FILE),
      `this file ${gzip ? "is damaged or too large" : "is missing"}, so the report cannot include the images and answers.`,
      `Run the audit again, or send ${REPORT_FILE} alone.`,
    );
  const html = await renderHtml(marked, { images });
  return gzip ? embedImages(html, gzip, previews) : html;
}

interface SavedImages {
  /** The results with their ids and paths marked, since older results lack those marks. */
  marked: Results;
  images: PageOptions["images"];
  gzip?: Buffer;
  previews?: Previews;
}

async function openImages(results: Results, source: string): Promise<SavedImages> {
  const { marked, images, gzip } = await markSavedRun(results, source);
  if (typeof images !== "object") return { marked, images, gzip };
  const saved = await readFile(join(source, IMAGES_SCRIPT), "utf8")
    .then(previewsIn)
    .catch(() => undefined);
  return {
    marked,
    images,
    gzip,
    previews: await createPreviews(images, await findAuditFolder(source), saved),
  };
}

/** Reads a saved run's per-image data, and marks where its results name their images. */
export async function markSavedRun(results: Results, source: string): Promise<SavedImages> {
  const gzip = results.coverage.length
    ? await readFile(join(source, IMAGES_FILE)).catch(() => undefined)
    : undefined;
  if (!gzip) return { marked: results, images: false };
  try {
    const images = JSON.parse(gunzipSync(gzip).toString()) as ImageData;
    return { marked: markImageDetails(results, images), images, gzip };
  } catch {
    // The images are damaged, or too many for one string. The report goes by what the results record.
    return { marked: results, images: true, gzip };
  }
}

/** The page and the tables are made as they are written, so the tables need not wait for the page's charts. */
function reportFiles(results: Results, options: PageOptions): Map<string, FileContent> {
  async function* page() {
    yield await renderHtml(results, options);
  }
  return new Map<string, FileContent>([
    [REPORT_FILE, page()],
    ...csvFileNames(results).map(({ file, table }) => [file, csvPieces(table)] as const),
    [MARKDOWN_FILE, renderMarkdown(results)],
    [JUNIT_FILE, renderJunit(results)],
  ]);
}

/** Two readers of one source. Neither waits for the other, which may have failed. */
function tee<Item>(source: AsyncIterator<Item>): [AsyncIterable<Item>, AsyncIterable<Item>] {
  const unread: Promise<IteratorResult<Item>>[][] = [[], []];
  const reader = (own: (typeof unread)[number]): AsyncIterable<Item> => ({
    [Symbol.asyncIterator]: () => ({
      next() {
        if (own.length === 0) {
          const next = source.next();
          for (const each of unread) each.push(next);
        }
        return own.shift()!;
      },
    }),
  });
  return [reader(unread[0]!), reader(unread[1]!)];
}

/** The files of an earlier run or report in a folder. Left in place, they would look like the new run's. */
async function findObsoleteFiles(folder: string): Promise<string[]> {
  await recoverFolder(folder);
  const results = await readFile(join(folder, RESULTS_FILE))
    .then((json) => parseResults(withoutRows(json)))
    .catch(() => undefined);
  const tables = results
    ? csvFileNames(results).map(({ file }) => file)
    : await readFile(join(folder, REPORT_FILE), "utf8").then(csvFilesNamedIn, () => []);
  const hadFailures = results?.coverage.some(({ images, answered }) => answered < images);
  return [...tables, IMAGES_SCRIPT, ...(hadFailures ? [FAILURES_FILE] : [])];
}

/** Writes one file, so that a reader never finds half of it, and a full disk leaves the old file in place. */
export function writeFileAtomically(file: string, content: FileContent): Promise<void> {
  return writeFiles(dirname(file), new Map([[basename(file), content]]));
}

/** Creates a folder that is named after the current time. */
export async function createTimestampFolder(parent: string): Promise<string> {
  for (let time = Date.now(); ; time += 1000) {
    const folder = join(parent, new Date(time).toISOString().replace(/\.\d+/, "").replaceAll(":", "-"));
    try {
      await mkdir(parent, { recursive: true });
      await mkdir(folder);
      return folder;
    } catch (error) {
      if (!existsSync(folder))
        throw new Error(`${folder} could not be made: ${describeFileError(error)}.`, { cause: error });
    }
  }
}

/** The results that a path stands for: a results file, a run's folder, or an audit's latest run. */
export async function openRun(target: string): Promise<{ results: Results; folder: string }> {
  const file = await findResults(resolve(target));
  try {
    return { results: parseResults(await readFile(file, "utf8")), folder: dirname(file) };
  } catch (error) {
    throw fileError(file, messageOf(error));
  }
}

async function findResults(path: string): Promise<string> {
  await recoverFolder(basename(path) === RESULTS_FILE ? dirname(path) : path);
  if (!existsSync(path)) throw fileError(path, "there is no such file or folder.");
  const isFolder = (await stat(path)).isDirectory();
  if (!isFolder && !/\.ya?ml$/i.test(path)) return path;
  if (existsSync(join(path, RESULTS_FILE))) return join(path, RESULTS_FILE);
  const [latest] = await (isFolder ? listRuns(path) : listRuns(dirname(path), basename(path)));
  if (latest) return join(latest.folder, RESULTS_FILE);
  throw fileError(
    path,
    "there is no saved run here.",
    "Run `evenhand run` first, or give the folder that --out named.",
  );
}
