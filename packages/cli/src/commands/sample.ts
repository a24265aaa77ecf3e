import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";
import { executeMetric, EXIT, type Run } from "@evenhand/core";
import type { Row } from "@evenhand/core/results";
import { toCsv } from "@evenhand/report";
import { withBuiltIns } from "../api.js";
import { print, printError, displayPath } from "../console.js";
import { askToSpend, askToStartStore, offerToInstall, runInterruptibly } from "../interaction.js";
import { createEventPrinter } from "../progress.js";
import { loadRoles } from "../roles.js";
import { fileError } from "../run-folder.js";
import { KEY_FILE, RATINGS_FILE, TASKS_FILE, validationFolder } from "../validation/files.js";
import { recoverFolder, writeFiles } from "../write-files.js";

export interface SampleFlags {
  out?: string;
  metric?: string;
  dataset?: string;
  provider?: string;
  group?: string;
  size?: number;
  always?: string[];
  mirror?: string;
  offline?: boolean;
  yes?: boolean;
}

export async function sample(
  target: string,
  { out, metric, mirror, offline, yes, ...settings }: SampleFlags,
): Promise<number> {
  const idsWithRole = await loadRoles(target);
  const samplers = idsWithRole("sampler");
  const run = await runInterruptibly((signal, abandon) => {
    const confirm = (estimate: Parameters<typeof askToSpend>[0]) =>
      askToSpend(estimate, { ask: !yes, quiet: false, signal });
    return executeMetric(
      target,
      withBuiltIns({
        mirror,
        offline,
        signal,
        abandon,
        confirm,
        confirmNewStore: (file) => askToStartStore(file, { ask: !yes, signal }),
        onMissingPackages: (missing) => offerToInstall(missing, { ask: !yes, signal }),
        onEvent: createEventPrinter(),
        metrics: metric ? [metric] : undefined,
      }),
      samplers,
      settings,
    );
  });
  const drawn = run.results.results.filter(({ use }) => samplers.includes(use));
  if (drawn.length > 1)
    throw fileError(
      run.file,
      "a sample is of one provider's labels, and there are several.",
      "Choose one with --provider.",
    );
  const result = drawn[0]!;
  if (result.error !== undefined) throw new Error(result.error);

  const folder = validationFolder(run.file, out);
  const { key } = result.tables;
  if (!key) throw new Error(`The metric ${result.use} is a sampler, so it must return a table named key.`);
  const { shows = [] } = (run.results.provenance.config.metrics as Record<string, { shows?: string[] }>)[
    result.metric
  ]!;
  const files = new Map([
    [KEY_FILE, toCsv(key)],
    [TASKS_FILE, tasksCsv(key.rows, run, result.datasets[0]!, shows)],
  ]);
  await recoverFolder(folder);
  for (const [name, text] of files) {
    const file = join(folder, name);
    // People may already be rating the earlier sample, and their answers mean nothing without its key.
    if (existsSync(file) && (await readFile(file, "utf8")) !== text)
      throw fileError(
        file,
        "a different sample is here already, so nothing was written.",
        "Choose another folder with --out, or delete this one.",
      );
  }
  await writeFiles(folder, files);

  const fromAudit = (name: string) => relative(dirname(run.file), join(folder, name)).split(sep).join("/");
  for (const warning of result.warnings) printError(`warning: ${warning}`);
  if (!run.images.datasets[0]?.paths)
    printError(
      "warning: the dataset names no images, so the tasks have only their ids. Name their column with `image`.",
    );
  print(result.findings.join("\n"));
  print(
    `${displayPath(join(folder, TASKS_FILE))} is for the raters: \`evenhand rate\` serves it, or a crowd platform takes it. Keep ${KEY_FILE} from them.`,
  );
  print(
    `This metric then reads the ratings: { use: ${idsWithRole("ratings-reader")[0]}, ratings: ${fromAudit(RATINGS_FILE)}, sample: ${fromAudit(KEY_FILE)} }`,
  );
  return EXIT.ok;
}

/** One row per image, with nothing that tells its group, or a real label from a decoy. */
function tasksCsv(key: readonly Row[], { images }: Run, dataset: string, shows: readonly string[]): string {
  const { ids, paths } = images.datasets.find(({ name }) => name === dataset)!;
  const imagePaths = new Map(ids.map((id, row) => [id, paths?.[row] ?? null]));
  const byImage = new Map<string, Row[]>();
  for (const item of key) byImage.set(item.id as string, [...(byImage.get(item.id as string) ?? []), item]);
  const rows = [...byImage].map(([id, items]): Row => ({
    ...{ task: items[0]!.task!, id, image: imagePaths.get(id)!, choices: shows.join("|") },
    ...Object.fromEntries(items.map(({ label }, at) => [`label${at + 1}`, label!])),
  }));
  const names = new Set(rows.flatMap((row) => Object.keys(row)));
  return toCsv({ columns: [...names].map((name) => ({ name })), rows });
}
