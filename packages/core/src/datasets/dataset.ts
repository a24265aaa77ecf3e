import { toList, type Path } from "../base/values.js";
import type { DatasetConfig } from "../config/types.js";
import { quoted } from "../contract/text.js";
import type { Session } from "../host/session.js";
import type { Sample } from "../results/types.js";
import { checkEncoding } from "../tables/decode.js";
import type { ReadOptions } from "../tables/grid.js";
import type { DataTable } from "../tables/table.js";
import { applyFilters, hasColumn, rowsWhere } from "./levels.js";
import { recodeColumn } from "./recode.js";
import { aggregate, derive, join, pairsOf, pivot, type Reshaping } from "./reshape.js";

/** A dataset after all its own steps. */
export interface LoadedDataset {
  name: string;
  config: DatasetConfig;
  table: DataTable;
  /** Every id in the file, excluded rows included. */
  knownIds(): readonly string[];
  /** Row for row with those, the `image` column as written. */
  knownPaths(): readonly (string | null)[];
  removed: Pick<Sample, "excluded" | "noId" | "duplicates">;
  /** The exclusions, in words. */
  rules: string[];
  warnings: string[];
  /** It rests on a metric that has yet to run, so it has its columns but not its rows. */
  preview?: boolean;
}

/** A table that a dataset starts from or joins. */
export type Origin = Pick<LoadedDataset, "table" | "warnings" | "preview"> & { config?: DatasetConfig };

export type ReadOrigin = (reference: string, request: ReadOptions, path: Path) => Promise<Origin | undefined>;

/** Stands for a column that does not exist, so that the fault is not reported again by everything that uses it. */
export const REPORTED = "";

export function idColumnOf(table: DataTable, { id, image }: DatasetConfig): string | undefined {
  return id ?? (table.has("id") ? "id" : image);
}

/** Takes a dataset through its steps: join, recode, where and exclude, aggregate, pivot, derive. */
export async function loadDataset(
  session: Session,
  name: string,
  written: DatasetConfig,
  read: ReadOrigin,
): Promise<LoadedDataset | undefined> {
  const { problems, source } = session;
  const path = ["datasets", name];
  const { recode = {}, exclude = {}, where = {} } = written;
  const key = written.file === undefined ? "from" : "file";
  if ((written.file === undefined) === (written.from === undefined)) {
    return problems.error(
      path,
      written.file ? "it has both `file` and `from`." : '"file" is required.',
      "Give it either `file` or `from`.",
      "key",
    );
  }
  const isKnown = async (encoding: string | undefined, at: Path) =>
    encoding === undefined || problems.attempt([...at, "encoding"], () => checkEncoding(encoding));
  if (!(await isKnown(written.encoding, path))) return undefined;
  const wanted = [
    written.id ?? "id",
    written.image,
    written.text,
    written.cluster,
    ...Object.values(recode).map(({ from }) => from),
    ...Object.keys({ ...exclude, ...where }),
    ...toList(written.join).flatMap(({ on }) => pairsOf(on).map(([own]) => own)),
    ...toList(written.aggregate?.by ?? written.pivot?.by),
  ];
  const start = await read(
    written[key]!,
    { wanted: wanted.filter((each) => each !== undefined), sheet: written.sheet, encoding: written.encoding },
    [...path, key],
  );
  if (!start) return undefined;
  const regrouped = Boolean(written.aggregate ?? written.pivot);
  // Rows of another dataset are still its images, and still in its clusters.
  const { id, image, text, cluster, noun, file } = regrouped ? {} : (start.config ?? {});
  const config = { id, image, text, cluster, noun, file, ...written };
  const warnings = [...start.warnings];
  const context: Reshaping = {
    source: `the dataset ${quoted(name)}`,
    origin: source.locate(path, "key"),
    preview: start.preview === true,
    warn: (message) => void warnings.push(message.replace(/^t/, "T")),
  };

  let table: DataTable | undefined = config.missing ? start.table.withMissing(config.missing) : start.table;
  for (const [at, step] of toList(config.join).entries()) {
    const place: Path = Array.isArray(config.join) ? [...path, "join", at] : [...path, "join"];
    if (!(await isKnown(step.encoding, place))) return undefined;
    const other = await read(
      step.with,
      {
        wanted: pairsOf(step.on).map(([, theirs]) => theirs),
        encoding: step.encoding,
      },
      [...place, "with"],
    );
    if (!other) return undefined;
    context.preview ||= other.preview === true;
    warnings.push(...other.warnings);
    table = await problems.attempt(place, (): DataTable => join(table!, other.table, step, context));
    if (!table) return undefined;
  }
  for (const [column, rule] of Object.entries(recode)) {
    const recoded = await recodeColumn(
      table,
      context.preview ? { from: rule.from } : rule,
      [...path, "recode", column],
      problems,
      warnings,
    );
    if (!recoded) return undefined;
    table = table.with(column, recoded);
  }

  // Texts need no ids of their own, so their rows are numbered.
  if (config.text && !idColumnOf(table, config))
    table = table.with(
      "id",
      Array.from({ length: table.size }, (_, row) => String(row + 1)),
    );
  const whole = table;
  const kept = context.preview
    ? { rows: rowsWhere(whole.size, () => true), rules: [] }
    : await applyFilters(whole, { where, exclude }, path, problems);
  if (!kept && regrouped) return undefined;
  table = kept && kept.rows.length < whole.size ? whole.select(kept.rows) : whole;
  const excluded = regrouped ? 0 : whole.size - table.size;
  table = await reshaped(session, table, config, path, context);
  if (!table) return undefined;

  for (const role of ["id", "image", "text", "cluster"] as const) {
    const column = config[role];
    if (column !== undefined && !(await hasColumn(table, column, [...path, role], problems)))
      config[role] = REPORTED;
  }
  const known = regrouped ? table : whole;
  const idColumn = idColumnOf(known, config);
  return {
    name,
    config,
    table,
    knownIds: () => (idColumn && !context.preview ? known.cells(idColumn) : []),
    knownPaths: () => (config.image ? known.text(config.image) : []),
    removed: { excluded, noId: 0, duplicates: 0 },
    rules: regrouped ? [] : (kept?.rules ?? []),
    warnings,
    preview: context.preview,
  };
}

async function reshaped(
  { problems }: Session,
  start: DataTable,
  config: DatasetConfig,
  path: Path,
  context: Reshaping,
): Promise<DataTable | undefined> {
  let table: DataTable | undefined = start;
  const step = async (key: Path, change: (from: DataTable) => DataTable) => {
    const from = table;
    table = from && (await problems.attempt([...path, ...key], () => change(from)));
  };
  if (config.aggregate) await step(["aggregate"], (from) => aggregate(from, config.aggregate!, context));
  if (config.pivot) {
    await step(["pivot"], (from) => pivot(from, config.pivot!, context));
    // Its columns depend on rows that are not there yet, so nothing more can be checked.
    if (context.preview && (config.pivot.names !== "provider" || config.aggregate)) return undefined;
  }
  for (const [name, rule] of Object.entries(config.derive ?? {}))
    await step(["derive", name], (from) => derive(from, name, rule, context));
  return table;
}
