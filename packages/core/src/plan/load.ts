import { replaceAt, valueAt } from "../base/values.js";
import { marked, type Marked } from "../config/marks.js";
import type { Audit, Entry, Kind, Section } from "../config/types.js";
import { listed, quoted } from "../contract/text.js";
import { answersSteps } from "../datasets/answers.js";
import type { LoadedDataset } from "../datasets/dataset.js";
import { fetchDownloads } from "../datasets/downloads.js";
import { hasColumn } from "../datasets/levels.js";
import { TableSources } from "../datasets/sources.js";
import { registerServices } from "../host/container.js";
import { readAudit } from "../host/read-audit.js";
import type { Session } from "../host/session.js";
import { checkEncoding } from "../tables/decode.js";
import type { DataTable } from "../tables/table.js";
import { selectMetrics } from "./select-metrics.js";

/** An entry whose files have been found and whose tables have been read. */
export interface LoadedEntry<K extends Kind> extends Entry<K> {
  tables: Record<string, DataTable>;
  warnings: string[];
}

export interface Loaded {
  audit: Audit;
  datasets: Section<LoadedDataset>;
  providers: Section<LoadedEntry<"provider">>;
  coders: Section<LoadedEntry<"coder">>;
  metrics: Section<LoadedEntry<"metric">>;
  /** Metrics that read other metrics' tables. They are loaded once those have run. */
  waiting: Entry<"metric">[];
  sources: TableSources;
}

/** Reads the audit file and everything that it names. `network` allows missing downloads to be fetched. */
export async function load(session: Session, network: boolean): Promise<Loaded | undefined> {
  const audit = await readAudit(session);
  if (!audit) return undefined;
  const { container, files, secrets, options, emit, problems } = session;
  const offline = options.offline ?? false;
  registerServices(container, {
    files,
    secrets,
    seed: audit.seed,
    offline,
    emit,
    overrides: options.services,
  });

  // An audit file that is already known to be wrong is not worth a download.
  const missing = await fetchDownloads(session, audit, network && !problems.hasErrors);
  for (const step of answersSteps(audit, problems)) audit.metrics.set(step.name, step);
  const sources = new TableSources(session, audit, missing);
  selectMetrics(session, audit, sources);
  const datasets = await sources.datasets();
  const entries = <K extends Kind>(section: Section<Entry<K>>) =>
    mapSection(section, (entry) => loadEntry(session, entry, sources));
  const [providers, coders] = [await entries(audit.providers), await entries(audit.coders)];
  const waiting = intact(audit.metrics).filter((entry) => sources.inputsOf(entry).length > 0);
  const metrics = await entries(new Map([...audit.metrics].filter(([, entry]) => !waiting.includes(entry!))));
  for (const entry of waiting) await previewEntry(session, entry, audit, sources);
  return { audit, datasets, providers, coders, metrics, waiting, sources };
}

/** Checks what can be checked of a metric whose tables do not have their rows yet. */
async function previewEntry(
  session: Session,
  entry: Entry<"metric">,
  audit: Audit,
  sources: TableSources,
): Promise<void> {
  const { problems } = session;
  const upstream = new Set(sources.inputsOf(entry));
  for (const name of upstream) {
    const other = audit.metrics.get(name);
    for (const further of other ? sources.inputsOf(other) : []) upstream.add(further);
  }
  if (upstream.has(entry.name)) {
    return problems.error(
      entry.path,
      `it needs its own results, by way of ${listed([...upstream].map(quoted))}.`,
      undefined,
      "key",
    );
  }
  await loadEntry(session, { ...entry, options: structuredClone(entry.options) }, sources);
  const { dataset } = entry.settings;
  const own =
    dataset === undefined || sources.isFile(dataset)
      ? undefined
      : await sources.read(dataset, {}, [...entry.path, "dataset"]);
  const columns = [
    ...marked(entry, "group"),
    ...marked(entry, "column").filter(({ mark }) => !mark.of && !mark.optional),
  ];
  if (own && !own.mayGainColumns)
    for (const { path, value } of columns)
      await hasColumn(own.table, value, [...entry.path, ...path], problems);
}

/** Takes the entries one at a time, so that problems and file reads come in a fixed order. */
export async function mapSection<From, To>(
  section: Section<From>,
  step: (item: From, name: string) => Promise<To | undefined> | To | undefined,
): Promise<Section<To>> {
  const result: Section<To> = new Map();
  for (const [name, item] of section)
    result.set(name, item === undefined ? undefined : await step(item, name));
  return result;
}

/** The entries that are not broken. */
export function intact<Item>(section: Section<Item>): Item[] {
  return [...section.values()].filter((item) => item !== undefined);
}

export async function loadEntry<K extends Kind>(
  session: Session,
  entry: Entry<K>,
  sources: TableSources,
): Promise<LoadedEntry<K>> {
  const { files, problems } = session;
  const loaded: LoadedEntry<K> = { ...entry, tables: {}, warnings: [] };
  const at = ({ path }: Pick<Marked, "path">) => [...entry.path, ...path];

  for (const option of marked(entry, "encoding"))
    if (!(await problems.attempt(at(option), () => checkEncoding(option.value))))
      return { ...loaded, isValid: false };
  for (const option of marked(entry, "path")) {
    if (sources.mayBeAwaited(option.value)) loaded.isValid = false;
    replaceAt(entry.options, option.path, files.resolve(option.value));
  }
  for (const option of marked(entry, "file")) {
    const file = sources.isAwaited(option.value)
      ? undefined
      : await problems.attempt(at(option), () => files.register(option.value));
    if (file === undefined) loaded.isValid = false;
    else replaceAt(entry.options, option.path, file);
  }

  for (const option of marked(entry, "table")) {
    const key = option.path.join(".");
    const { ownFormat } = option.mark;
    if (ownFormat && sources.isFile(option.value) && (await files.isOwnFormat(option.value, ownFormat)))
      continue;
    if (entry.path[0] !== "metrics" && sources.metricsBehind(option.value).length) {
      problems.error(at(option), "only a metric or a dataset can read a metric's table.");
      loaded.isValid = false;
      continue;
    }
    const columns = marked(entry, "column").filter(({ mark }) => mark.of === key);
    const isWritten = (column: Marked<"column">) => valueAt(session.source.value, at(column)) !== undefined;
    const isNeeded = (column: Marked<"column">) => !column.mark.optional || isWritten(column);
    const request = {
      wanted: columns.filter(isNeeded).map(({ value }) => value),
      headerless: option.mark.headerless,
      sheet: marked(entry, "sheet").find(({ mark }) => mark.of === key)?.value,
      encoding: marked(entry, "encoding").find(({ mark }) => mark.of === key)?.value,
    };
    const read = await sources.read(option.value, request, at(option));
    if (!read) {
      loaded.isValid = false;
      continue;
    }
    loaded.tables[key] = read.table;
    loaded.warnings.push(...read.warnings);
    for (const column of columns) {
      if (!isNeeded(column) && !read.table.has(column.value))
        replaceAt(entry.options, column.path, undefined);
      else if (!(await hasColumn(read.table, column.value, at(column), problems))) loaded.isValid = false;
    }
  }
  return loaded;
}
