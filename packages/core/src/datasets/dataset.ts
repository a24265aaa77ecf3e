import type { Problems } from "../base/problems.js";
import { toList, type Path } from "../base/values.js";
import type { DatasetConfig } from "../config/types.js";
import { quoted } from "../contract/text.js";
import type { Session } from "../host/session.js";
import type { Sample } from "../results/types.js";
import { checkEncoding } from "../tables/decode.js";
import type { ReadOptions } from "../tables/grid.js";
import type { DataTable } from "../tables/table.js";
import { expandQuestions, idColumnOf, type ResolvedConfig } from "./expand.js";
import { lag } from "./lag.js";
import { applyFilters, hasColumn } from "./levels.js";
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
}

/** A table that a dataset starts from or joins. */
export type Origin = Pick<
  LoadedDataset,
  "table" | "warnings" | "preview" | "mayGainColumns" | "answeredBy"
> & { config?: ResolvedConfig };

export type ReadOrigin = (reference: string, request: ReadOptions, path: Path) => Promise<Origin | undefined>;

/** Stands for a column that does not exist, so that the fault is not reported again by everything that uses it. */
export const REPORTED = "";

/** What the steps of one dataset share. `path` is the dataset's in the audit file. */
interface Loading extends Reshaping {
  path: Path;
  problems: Problems;
  read: ReadOrigin;
  warnings: string[];
}

/** Takes a dataset through its steps: join, recode, where and exclude, aggregate, pivot, lag, derive, and the making of its questions. */
export async function loadDataset(
  { problems, source }: Pick<Session, "problems" | "source">,
  name: string,
  written: DatasetConfig,
  read: ReadOrigin,
): Promise<LoadedDataset | undefined> {
  const path = ["datasets", name];
  const start = await readStart(written, path, problems, read);
  const swapped = written.swap === undefined ? undefined : await read(written.swap, {}, [...path, "swap"]);
  if (!start || (written.swap !== undefined && !swapped)) return undefined;
  const regrouped = Boolean(written.aggregate ?? written.pivot);
  const config: ResolvedConfig = { ...(!regrouped && inheritedConfig(start, written)), ...written };
  const warnings = [...start.warnings, ...(swapped?.warnings ?? [])];
  const loading: Loading = {
    ...{ path, problems, read, warnings },
    source: `the dataset ${quoted(name)}`,
    origin: source.locate(path, "key"),
    preview: start.preview === true,
    warn: (message) => void warnings.push(message.replace(/^t/, "T")),
  };

  const own = config.missing ? start.table.withMissing(config.missing) : start.table;
  for (const column of own.columns.filter((each) => own.hasNamibia(each)))
    loading.warn(
      `${loading.source}: NA in ${quoted(column)} was read as Namibia. If it means no country, set \`missing: [NA]\`.`,
    );
  const joined = await joinTables(own, config, loading);
  if (!joined) return undefined;
  const isOfVariants = (column: string) => swapped?.table.has(column) === true && !joined.has(column);
  const [ofRows, ofVariants] = splitRules(config, isOfVariants);
  const rows = await recodeAndFilter(regrouped ? joined : numberRows(joined, config), ofRows, loading);
  const variants = swapped && (await recodeAndFilter(swapped.table, ofVariants, loading));
  if (!rows || (swapped && !variants) || (regrouped && !rows.rules)) return undefined;
  const reshaped = await reshape(rows.kept, config, loading);
  const made =
    reshaped && (await makeQuestions(numberRows(reshaped, config), config, variants?.kept, loading));
  if (!reshaped || !made) return undefined;

  const { table } = made;
  const known = regrouped || swapped || table.size !== reshaped.size ? table : rows.whole;
  const idColumn = idColumnOf(known, made.config);
  const excluded = regrouped ? 0 : rows.whole.size - rows.kept.size;
  return {
    name,
    ...made,
    knownIds: () => (idColumn && !loading.preview ? known.cells(idColumn) : []),
    knownPaths: () => (made.config.image ? known.text(made.config.image) : []),
    removed: { excluded: excluded && (excluded * table.size) / reshaped.size, noId: 0, duplicates: 0 },
    rules: regrouped ? [] : (rows.rules ?? []),
    warnings,
    preview: loading.preview,
    mayGainColumns: start.mayGainColumns,
    answeredBy: regrouped ? undefined : start.answeredBy,
  };
}

/** The table that `file` or `from` names. */
async function readStart(
  written: DatasetConfig,
  path: Path,
  problems: Problems,
  read: ReadOrigin,
): Promise<Origin | undefined> {
  const { file, from, text, template, sheet, encoding } = written;
  if ((file === undefined) === (from === undefined))
    return problems.error(
      path,
      file ? "it has both `file` and `from`." : '"file" is required.',
      "Give it either `file` or `from`.",
      "key",
    );
  if (text !== undefined && template !== undefined)
    return problems.error(
      [...path, "template"],
      "it has both `text` and `template`.",
      "Keep one of them.",
      "key",
    );
  if (!(await isKnownEncoding(encoding, path, problems))) return undefined;
  const wanted = [
    ...[written.id ?? "id", written.image, text, written.cluster, ...toList(written.pair)],
    ...Object.values(written.recode ?? {}).map((rule) => rule.from),
    ...Object.keys({ ...written.exclude, ...written.where }),
    ...toList(written.join).flatMap(({ on }) => pairsOf(on).map(([own]) => own)),
    ...toList(written.aggregate?.by ?? written.pivot?.by),
  ].filter((column) => column !== undefined);
  const start = await read((file ?? from)!, { wanted, sheet, encoding }, [
    ...path,
    file === undefined ? "from" : "file",
  ]);
  if (!start?.mayGainColumns) return start;
  // Any column that the dataset names may turn out to be one of the provider's values.
  const named = [
    ...wanted,
    ...toList(template).flatMap((each) => (typeof each === "string" ? findPlaceholders(each) : [])),
  ];
  const empty = new Array<null>(start.table.size).fill(null);
  return {
    ...start,
    table: named.reduce(
      (table, column) => (table.has(column) ? table : table.withValues(column, empty)),
      start.table,
    ),
  };
}

async function isKnownEncoding(encoding: string | undefined, path: Path, problems: Problems) {
  return encoding === undefined || problems.attempt([...path, "encoding"], () => checkEncoding(encoding));
}

/** Rows of another dataset keep their ids, images, pairs and clusters, and their question unless they are given a new one. */
function inheritedConfig({ config = {}, answeredBy }: Origin, written: DatasetConfig): ResolvedConfig {
  const { id, image, folder, text, repeat, judged, cluster, pair, noun, file } = config;
  const kept = { id, folder, cluster, pair, noun, file };
  if (written.text === undefined && written.template === undefined)
    return { ...kept, image, text, repeat, judged };
  // A judge is asked about the answer, and sees the image only if the dataset names it again.
  return answeredBy === undefined ? { ...kept, image } : { ...kept, judged: answeredBy };
}

/** Rows of text need no ids of their own, so those that have none are numbered. */
function numberRows(table: DataTable, config: DatasetConfig): DataTable {
  const asks = [config.text, config.template, config.swap, config.repeats].some((key) => key !== undefined);
  if (!asks || idColumnOf(table, config)) return table;
  return table.with(
    "id",
    Array.from({ length: table.size }, (_, row) => String(row + 1)),
  );
}

async function joinTables(
  start: DataTable,
  config: DatasetConfig,
  loading: Loading,
): Promise<DataTable | undefined> {
  const { path, problems, read, warnings } = loading;
  let table: DataTable | undefined = start;
  for (const [at, step] of toList(config.join).entries()) {
    const place: Path = Array.isArray(config.join) ? [...path, "join", at] : [...path, "join"];
    if (!(await isKnownEncoding(step.encoding, place, problems))) return undefined;
    const request = { wanted: pairsOf(step.on).map(([, theirs]) => theirs), encoding: step.encoding };
    const other = await read(step.with, request, [...place, "with"]);
    if (!other) return undefined;
    loading.preview ||= other.preview === true;
    warnings.push(...other.warnings);
    table = await problems.attempt(place, (): DataTable => join(table!, other.table, step, loading));
    if (!table) return undefined;
  }
  return table;
}

type Rules = Required<Pick<DatasetConfig, "recode" | "where" | "exclude">>;

/** The rules about a dataset's own columns, and those about the columns of its `swap`. */
function splitRules(
  { recode = {}, where = {}, exclude = {} }: DatasetConfig,
  isOfVariants: (column: string) => boolean,
): [Rules, Rules] {
  const sourceOf = (column: string) => (Object.hasOwn(recode, column) ? recode[column]!.from : column);
  const part = <Rule>(rules: Record<string, Rule>, ofVariants: boolean) =>
    Object.fromEntries(
      Object.entries(rules).filter(([column]) => isOfVariants(sourceOf(column)) === ofVariants),
    );
  const rulesFor = (ofVariants: boolean) => ({
    recode: part(recode, ofVariants),
    where: part(where, ofVariants),
    exclude: part(exclude, ofVariants),
  });
  return [rulesFor(false), rulesFor(true)];
}

/** The table with its recoded columns, and the rows of it that are kept. `rules` is missing if a filter is at fault. */
async function recodeAndFilter(
  start: DataTable,
  { recode, ...filters }: Rules,
  { path, problems, warnings, preview }: Loading,
) {
  let whole = start;
  for (const [column, rule] of Object.entries(recode)) {
    const recoded = await recodeColumn(
      whole,
      preview ? { from: rule.from } : rule,
      [...path, "recode", column],
      problems,
      warnings,
    );
    if (!recoded) return undefined;
    whole = whole.with(column, recoded);
  }
  if (preview) return { whole, kept: whole, rules: [] };
  const chosen = await applyFilters(whole, filters, path, problems);
  return {
    whole,
    kept: chosen?.rows ? whole.select(chosen.rows) : whole,
    rules: chosen?.rules,
  };
}

/** Checks the columns that the settings name, and expands the rows into questions. */
async function makeQuestions(
  table: DataTable,
  written: ResolvedConfig,
  variants: DataTable | undefined,
  { path, problems, warn }: Loading,
) {
  const config = { ...written };
  for (const role of ["id", "image", "text", "cluster", "pair"] as const) {
    for (const column of toList(written[role]))
      if (!variants?.has(column) && !(await hasColumn(table, column, [...path, role], problems)))
        config[role] = REPORTED;
  }
  // Without its questions, a dataset can still have its metrics' columns checked against it.
  if (Object.values(config).includes(REPORTED))
    return variants || config.template !== undefined ? undefined : { table, config };
  if (
    variants &&
    config.template === undefined &&
    config.text !== undefined &&
    !variants.has(config.image ?? "")
  ) {
    const fix = "Use `template: { from: COLUMN }`, with a {column} of the swap's table in each text.";
    return problems.error(
      [...path, "swap"],
      "`text` is asked as it is written, so a swap would change nothing.",
      fix,
    );
  }
  return expandQuestions({ table, config }, { path, problems, variants, warn });
}

async function reshape(
  start: DataTable,
  config: DatasetConfig,
  context: Loading,
): Promise<DataTable | undefined> {
  const { path, problems } = context;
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
  for (const [name, rule] of Object.entries(config.lag ?? {}))
    await step(["lag", name], (from) => lag(from, name, rule, context));
  for (const [name, rule] of Object.entries(config.derive ?? {}))
    await step(["derive", name], (from) => derive(from, name, rule, context));
  return table;
}
