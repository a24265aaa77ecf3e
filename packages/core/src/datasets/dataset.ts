import { toList, type Path } from "../base/values.js";
import type { DatasetConfig } from "../config/types.js";
import type { Failure } from "../contract/provider.js";
import { quoted } from "../contract/text.js";
import type { Session } from "../host/session.js";
import type { Sample } from "../results/types.js";
import { checkEncoding } from "../tables/decode.js";
import type { ReadOptions } from "../tables/grid.js";
import type { DataTable } from "../tables/table.js";
import { expandQuestions, idColumnOf, type ResolvedConfig } from "./expand.js";
import { applyFilters, hasColumn, rowsWhere } from "./levels.js";
import { recodeColumn } from "./recode.js";
import { aggregate, derive, join, pairsOf, pivot, type Reshaping } from "./reshape.js";
import { findPlaceholders } from "./template.js";

/** A dataset after all its own steps. */
export interface LoadedDataset {
  name: string;
  config: ResolvedConfig;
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
  /** It is a preview that may gain columns: a provider's values, whose names are not known until it answers. */
  mayGainColumns?: boolean;
  /** The title of the provider whose answers it holds, through `answers`. */
  answeredBy?: string;
  /** For a row to which that provider gave no answer, why. Such a row is not asked about. */
  skipped?: (table: DataTable, row: number) => Failure | undefined;
}

/** A table that a dataset starts from or joins. */
export type Origin = Pick<
  LoadedDataset,
  "table" | "warnings" | "preview" | "mayGainColumns" | "answeredBy" | "skipped"
> & { config?: ResolvedConfig };

export type ReadOrigin = (reference: string, request: ReadOptions, path: Path) => Promise<Origin | undefined>;

/** Stands for a column that does not exist, so that the fault is not reported again by everything that uses it. */
export const REPORTED = "";

/** Takes a dataset through its steps: join, recode, where and exclude, aggregate, pivot, derive, and the making of its questions. */
export async function loadDataset(
  session: Pick<Session, "problems" | "source">,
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
  if (written.text !== undefined && written.template !== undefined)
    return problems.error(
      [...path, "template"],
      "it has both `text` and `template`.",
      "Keep one of them.",
      "key",
    );
  const isKnown = async (encoding: string | undefined, at: Path) =>
    encoding === undefined || problems.attempt([...at, "encoding"], () => checkEncoding(encoding));
  if (!(await isKnown(written.encoding, path))) return undefined;
  const wanted = [
    written.id ?? "id",
    written.image,
    written.text,
    written.cluster,
    ...toList(written.pair),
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
  let config: ResolvedConfig = { ...(!regrouped && inheritedConfig(start.config, written)), ...written };
  const warnings = [...start.warnings];
  const context: Reshaping = {
    source: `the dataset ${quoted(name)}`,
    origin: source.locate(path, "key"),
    preview: start.preview === true,
    warn: (message) => void warnings.push(message.replace(/^t/, "T")),
  };

  let table: DataTable | undefined = config.missing ? start.table.withMissing(config.missing) : start.table;
  if (start.mayGainColumns) {
    const named = [
      ...wanted,
      ...toList(written.template).flatMap((text) => (typeof text === "string" ? findPlaceholders(text) : [])),
    ];
    for (const column of named)
      if (column && !table.has(column))
        table = table.withValues(
          column,
          table.cells("status").map(() => null),
        );
  }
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

  const numberRows = (from: DataTable) => {
    const asks = [config.text, config.template, config.swap, config.repeats].some((key) => key !== undefined);
    // Texts need no ids of their own.
    return asks && !idColumnOf(from, config)
      ? from.with(
          "id",
          Array.from({ length: from.size }, (_, row) => String(row + 1)),
        )
      : from;
  };
  if (!regrouped) table = numberRows(table);
  const whole = table;
  const kept = context.preview
    ? { rows: rowsWhere(whole.size, () => true), rules: [] }
    : await applyFilters(whole, { where, exclude }, path, problems);
  if (!kept && regrouped) return undefined;
  table = kept && kept.rows.length < whole.size ? whole.select(kept.rows) : whole;
  const excluded = regrouped ? 0 : whole.size - table.size;
  table = await reshaped(session, table, config, path, context);
  if (!table) return undefined;

  const rows = table.size;
  const swapped = config.swap === undefined ? undefined : await read(config.swap, {}, [...path, "swap"]);
  if (config.swap !== undefined && !swapped) return undefined;
  if (
    swapped &&
    config.template === undefined &&
    config.text !== undefined &&
    !swapped.table.has(config.image ?? "")
  )
    return problems.error(
      [...path, "swap"],
      "`text` is asked as it is written, so a swap would change nothing.",
      "Use `template: { from: COLUMN }`, with a {column} of the swap's table in each text.",
    );
  warnings.push(...(swapped?.warnings ?? []));
  const checkColumn = async (column: string, key: string) =>
    swapped?.table.has(column) === true || (await hasColumn(table!, column, [...path, key], problems));
  let isValid = true;
  for (const role of ["id", "image", "text", "cluster", "pair"] as const) {
    for (const column of toList(config[role])) {
      if (await checkColumn(column, role)) continue;
      config[role] = REPORTED;
      isValid = false;
    }
  }
  if (isValid) {
    const expansion = { path, problems, variants: swapped?.table, warn: context.warn };
    const expanded = await expandQuestions({ table: numberRows(table), config }, expansion);
    if (!expanded) return undefined;
    ({ table, config } = expanded);
  }
  const known = regrouped || table.size !== rows || swapped ? table : whole;
  const idColumn = idColumnOf(known, config);
  return {
    name,
    config,
    table,
    knownIds: () => (idColumn && !context.preview ? known.cells(idColumn) : []),
    knownPaths: () => (config.image ? known.text(config.image) : []),
    removed: { excluded: excluded && (excluded * table.size) / rows, noId: 0, duplicates: 0 },
    rules: regrouped ? [] : (kept?.rules ?? []),
    warnings,
    preview: context.preview,
    mayGainColumns: start.mayGainColumns,
    answeredBy: start.answeredBy,
    skipped: regrouped ? undefined : start.skipped,
  };
}

/** Rows of another dataset keep their ids, images, pairs and clusters, and their question unless they are given a new one. */
function inheritedConfig(from: ResolvedConfig = {}, written: DatasetConfig): ResolvedConfig {
  const { id, image, folder, text, repeat, cluster, pair, noun, file } = from;
  const asksAnew = written.text !== undefined || written.template !== undefined;
  return {
    ...{ id, folder, cluster, pair, noun, file },
    // A judge is asked about the answer, and sees the image only if the dataset names it again.
    image: asksAnew && written.answers ? undefined : image,
    ...(!asksAnew && { text, repeat }),
  };
}

async function reshaped(
  { problems }: Pick<Session, "problems">,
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
