import { constants, existsSync } from "node:fs";
import { access, mkdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { gunzipSync } from "node:zlib";
import { AuditError, messageOf, type Run } from "@evenhand/core";
import { RUN_FORMAT, type ImageData, type Results, type RunNote } from "@evenhand/core/results";
import {
  csvFileNames,
  csvFilesNamedIn,
  failuresCsv,
  markImageDetails,
  IMAGES_SCRIPT,
  imagesScript,
  parseResults,
  renderHtml,
  renderJunit,
  renderMarkdown,
  toCsv,
} from "@evenhand/report";
import { imagesGzip, resultsJson } from "./run-json.js";
import { auditFolderOf, IMAGES_FILE, NOTE_FILE, RESULTS_FILE, runsFolder, runsOf } from "./run-list.js";
import { causeOf, recoverFolder, writeFiles, type FileContent } from "./write-files.js";

export const REPORT_FILE = "report.html";
const MARKDOWN_FILE = "report.md";
const JUNIT_FILE = "junit.xml";
const FAILURES_FILE = "failures.csv";

const linkFrom = (folder: string, target: string) => relative(folder, target).split(sep).join("/");

export const fileError = (file: string, message: string, fix?: string) =>
  new AuditError([{ severity: "error", file, message, fix }]);

/** Finds out before the work, not after it, that the results could not be written. */
export async function checkOutFolder(out: string): Promise<void> {
  let existing = resolve(out);
  while (!existsSync(existing)) existing = dirname(existing);
  const fix = "Choose another folder with --out.";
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
): Promise<string> {
  // The images are compressed on another thread while the report is drawn.
  const [gzip, files] = await Promise.all([
    imagesGzip(images),
    reportFiles(results, results.coverage.length > 0),
  ]);
  const folder = out === undefined ? await newFolderIn(runsFolder(dirname(file))) : resolve(out);
  const note: RunNote = {
    format: RUN_FORMAT,
    audit: linkFrom(folder, file),
    exitCode,
    metrics: [...new Set(results.results.map(({ metric }) => metric))],
    gates: results.gates.map(({ name, verdict, reason }) => ({ name, verdict, reason })),
  };
  const failures = failuresCsv(images);
  if (failures) files.set(FAILURES_FILE, failures);
  if (results.coverage.length) files.set(IMAGES_SCRIPT, imagesScript(gzip, linkFrom(folder, dirname(file))));
  files.set(IMAGES_FILE, gzip);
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
  const obsolete = (await earlierFiles(folder)).filter((name) => !isInput(name));
  await writeFiles(folder, files, { obsolete, reserved: out === undefined });
  return folder;
}

/** Writes results that have no images of their own, such as a comparison of two runs. */
export async function saveResults(results: Results, folder: string): Promise<void> {
  const files = (await reportFiles(results, false)).set(RESULTS_FILE, resultsJson(results));
  await writeFiles(folder, files, { obsolete: await earlierFiles(folder) });
}

/** Writes everything that is drawn from the run that is saved in `source`. */
export async function saveReport(results: Results, source: string, folder: string): Promise<void> {
  await recoverFolder(folder);
  const resident = await resultsIn(folder);
  if (resident && JSON.stringify(resident) !== JSON.stringify(results))
    throw fileError(
      folder,
      "this folder holds another run, whose report would be overwritten.",
      "Choose another with --out.",
    );
  const images = results.coverage.length
    ? await readFile(join(source, IMAGES_FILE)).catch(() => undefined)
    : undefined;
  const files = await reportFiles(images ? markSavedRun(results, images) : results, images !== undefined);
  if (images) files.set(IMAGES_SCRIPT, imagesScript(images, linkFrom(folder, await auditFolderOf(source))));
  await writeFiles(folder, files, { obsolete: resident ? [] : await earlierFiles(folder) });
}

/** Older results do not record where they name their images. */
function markSavedRun(results: Results, gzip: Buffer): Results {
  try {
    return markImageDetails(results, JSON.parse(gunzipSync(gzip).toString()) as ImageData);
  } catch {
    // The images are damaged, or too many for one string. The report goes by what the results record.
    return results;
  }
}

async function reportFiles(results: Results, images: boolean): Promise<Map<string, FileContent>> {
  return new Map([
    ...csvFileNames(results).map(({ file, table }) => [file, toCsv(table)] as const),
    [MARKDOWN_FILE, renderMarkdown(results)],
    [JUNIT_FILE, renderJunit(results)],
    [REPORT_FILE, await renderHtml(results, { images })],
  ]);
}

function resultsIn(folder: string): Promise<Results | undefined> {
  return readFile(join(folder, RESULTS_FILE), "utf8")
    .then(parseResults)
    .catch(() => undefined);
}

/** The files of an earlier run or report that a new one may not replace, and that would then pass for its own. */
async function earlierFiles(folder: string): Promise<string[]> {
  await recoverFolder(folder);
  const results = await resultsIn(folder);
  const tables = results
    ? csvFileNames(results).map(({ file }) => file)
    : await readFile(join(folder, REPORT_FILE), "utf8").then(csvFilesNamedIn, () => []);
  const hadFailures = results?.coverage.some(({ images, answered }) => answered < images);
  return [...tables, IMAGES_SCRIPT, ...(hadFailures ? [FAILURES_FILE] : [])];
}

/** A reader never finds half a file, and a full disk leaves the old one in place. */
export function writeWhole(file: string, content: FileContent): Promise<void> {
  return writeFiles(dirname(file), new Map([[basename(file), content]]));
}

/** A new folder, named after the time. */
export async function newFolderIn(parent: string): Promise<string> {
  for (let time = Date.now(); ; time += 1000) {
    const folder = join(parent, new Date(time).toISOString().replace(/\.\d+/, "").replaceAll(":", "-"));
    try {
      await mkdir(parent, { recursive: true });
      await mkdir(folder);
      return folder;
    } catch (error) {
      if (!existsSync(folder))
        throw new Error(`${folder} could not be made: ${causeOf(error)}.`, { cause: error });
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
  const [latest] = await (isFolder ? runsOf(path) : runsOf(dirname(path), basename(path)));
  if (latest) return join(latest.folder, RESULTS_FILE);
  throw fileError(
    path,
    "there is no saved run here.",
    "Run `evenhand run` first, or give the folder that --out named.",
  );
}
