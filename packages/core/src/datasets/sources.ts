import { existsSync } from "node:fs";
import { nearest, suggest } from "../base/suggest.js";
import { toList, type Path } from "../base/values.js";
import { marked } from "../config/marks.js";
import type { Audit, Entry, Section } from "../config/types.js";
import type { Column, Row } from "../contract/output.js";
import { hasTableEnding } from "../contract/table.js";
import { listed, quoted } from "../contract/text.js";
import { isFolder } from "../host/listing.js";
import type { Session } from "../host/session.js";
import type { Result } from "../results/types.js";
import type { ReadOptions } from "../tables/grid.js";
import { DataTable } from "../tables/table.js";
import { answersStep, withAnswerColumns, type AnswerColumns } from "./answers.js";
import { loadDataset, type LoadedDataset, type Origin } from "./dataset.js";
import { readFolder } from "./folder.js";
import { withVariantColumns } from "./variant-columns.js";

/** Whatever can be named where a table is wanted: a dataset, a metric's table, or a file. */
export class TableSources {
  /** Of the metrics that have run. */
  readonly results: Result[] = [];
  private readonly loaded: Section<LoadedDataset> = new Map();
  /** By the name of the step that collected them. */
  private readonly answers = new Map<string, AnswerColumns>();
  private readonly loading: string[] = [];

  /** @param missing Downloads that are not here yet. Their absence has been reported. */
  constructor(
    private readonly session: Pick<Session, "files" | "problems" | "source" | "editing">,
    private readonly audit: Audit,
    private readonly missing: ReadonlySet<string>,
  ) {}

  isAwaited(path: string): boolean {
    return this.missing.has(this.session.files.resolve(path));
  }

  /** For a folder or pattern, which any missing download may belong to. */
  mayBeAwaited(path: string): boolean {
    const stem = this.session.files.resolve(path).replace(/[*?{].*$/, "");
    return [...this.missing].some((file) => file.startsWith(stem));
  }

  /** Takes in metrics' results, and answers by their step. What was only a preview is built again when next asked for. */
  add(results: readonly Result[], answers: ReadonlyMap<string, AnswerColumns>): void {
    for (const [step, columns] of answers) this.answers.set(step, columns);
    this.results.push(...results);
    for (const [name, dataset] of this.loaded) {
      const fed = this.metricsBehind(name).some((metric) =>
        results.some((result) => result.metric === metric),
      );
      if (fed && (!dataset || dataset.preview)) this.loaded.delete(name);
    }
  }

  /** The metrics whose tables a metric reads, directly or through datasets. */
  inputsOf(entry: Entry<"metric">): string[] {
    const [only] = this.audit.datasets.size === 1 ? this.audit.datasets.keys() : [];
    const named = [...marked(entry, "table"), ...marked(entry, "dataset")].map(({ value }) => value);
    const own = entry.settings.dataset;
    const behind = [...named, ...toList(own)].flatMap((reference) => this.metricsBehind(reference));
    // The only dataset is a metric's own by default.
    const implied =
      only !== undefined && own === undefined && this.takesDataset(entry) ? this.metricsBehind(only) : [];
    return [...new Set([...behind, ...implied])];
  }

  metricsBehind(reference: string, seen: readonly string[] = []): string[] {
    if (seen.includes(reference)) return [];
    const config = this.audit.datasets.get(reference);
    if (!config) return [...toList(this.metricTable(reference)?.metric)];
    const parts = [
      ...toList(config.from),
      ...toList(config.swap),
      ...toList(config.join).map((step) => step.with),
    ];
    const own = config.answers === undefined ? [] : [answersStep(reference)];
    return [...own, ...parts.flatMap((part) => this.metricsBehind(part, [...seen, reference]))];
  }

  /** The audit's datasets; with `extra`, also that one, which may be a metric's table. */
  async datasets(extra?: { name: string; path: Path }): Promise<Section<LoadedDataset>> {
    const section: Section<LoadedDataset> = new Map();
    for (const name of this.audit.datasets.keys()) section.set(name, await this.dataset(name));
    if (extra && !section.has(extra.name) && (this.metricTable(extra.name) ?? this.nearMetric(extra.name))) {
      const read = () => this.read(extra.name, {}, extra.path);
      section.set(extra.name, await loadDataset(this.session, extra.name, { from: extra.name }, read));
    }
    return section;
  }

  /** Undefined if it cannot be had. That has then been reported, unless it is only too early to tell. */
  readonly read = async (
    reference: string,
    request: ReadOptions,
    path: Path,
  ): Promise<Origin | undefined> => {
    const { files, problems } = this.session;
    if (this.audit.datasets.has(reference)) return this.dataset(reference, path);
    const named = this.metricTable(reference);
    if (named) return this.noted(reference, this.resultTable(reference, named, path));
    if (this.isAwaited(reference)) return undefined;
    if (!/[./\\]/.test(reference) && !existsSync(files.resolve(reference))) {
      const fix = this.audit.metrics.has(reference)
        ? `Name one of that metric's tables, as in ${reference}.${Object.keys(this.audit.metrics.get(reference)?.definition.tables ?? {})[0] ?? "table"}.`
        : suggest(reference, [...this.audit.datasets.keys()], "datasets");
      return problems.error(path, `there is no dataset or file named ${quoted(reference)}.`, fix);
    }
    const near = this.nearMetric(reference);
    if (near)
      return problems.error(
        path,
        `there is no metric or file behind ${quoted(reference)}.`,
        `Did you mean the metric ${quoted(near)}?`,
      );
    return this.noted(reference, await problems.attempt(path, () => files.table(reference, request)));
  };

  isFile(reference: string): boolean {
    return !this.audit.datasets.has(reference) && !this.metricTable(reference);
  }

  /** The metric that a mistyped `metric.table` was meant to name. */
  private nearMetric(reference: string): string | undefined {
    if (
      !reference.includes(".") ||
      hasTableEnding(reference) ||
      existsSync(this.session.files.resolve(reference))
    )
      return undefined;
    return nearest(reference.replace(/\.[^.]*$/, ""), [...this.audit.metrics.keys()]);
  }

  private noted<Read extends Origin>(reference: string, read: Read | undefined): Read | undefined {
    if (read) this.session.editing.onTable?.(reference, read.table);
    return read;
  }

  private takesDataset({ definition, options }: Entry<"metric">): boolean {
    try {
      const needs = definition.needs?.(options, {}) ?? { capability: "labels" };
      return (needs.datasets ?? toList(needs.capability).some((each) => each !== "vectors")) === true;
    } catch {
      // It wants its tables first, as a metric of words does.
      return false;
    }
  }

  private async dataset(name: string, from?: Path): Promise<LoadedDataset | undefined> {
    const { files, problems } = this.session;
    const config = this.audit.datasets.get(name);
    if (!config || this.loaded.has(name)) return this.loaded.get(name);
    if (this.loading.includes(name))
      return problems.error(
        from!,
        `the datasets ${listed(this.loading.map(quoted))} are made from each other.`,
      );
    const isOwnFile = (path: Path) => path.length === 3 && path[2] === "file";
    const read = async (reference: string, request: ReadOptions, path: Path): Promise<Origin | undefined> => {
      if (config.answers !== undefined && path.at(-1) === "from") {
        const from = await this.read(reference, request, path);
        const [provider, answers] = [
          this.audit.providers.get(config.answers),
          this.answers.get(answersStep(name)),
        ];
        return (
          from &&
          problems.attempt(["datasets", name, "answers"], () => withAnswerColumns(from, provider, answers))
        );
      }
      if (!isOwnFile(path)) return this.read(reference, request, path);
      if (this.isAwaited(reference)) return undefined;
      if (isFolder(files.resolve(reference))) {
        return problems.attempt(path, async () => ({
          ...(await readFolder(files, reference, config)),
          config: { image: "image" },
        }));
      }
      if (config.subfolders)
        problems.error(
          ["datasets", name, "subfolders"],
          `${reference} is not a folder, so it has no subfolders.`,
          "Remove it.",
          "key",
        );
      return this.noted(reference, await problems.attempt(path, () => files.table(reference, request)));
    };
    this.loading.push(name);
    this.loaded.set(name, this.noted(name, await loadDataset(this.session, name, config, read)));
    this.loading.pop();
    return this.loaded.get(name);
  }

  private metricTable(reference: string): { metric: string; table: string } | undefined {
    const [, metric = "", table = ""] = /^(.*)\.([^.]+)$/.exec(reference) ?? [];
    if (!this.audit.metrics.has(metric)) return undefined;
    // With a metric called "labels", labels.csv is still a file.
    return hasTableEnding(reference) || existsSync(this.session.files.resolve(reference))
      ? undefined
      : { metric, table };
  }

  /** The table of each of a metric's results, stacked, with a `provider` column. */
  private resultTable(
    reference: string,
    { metric, table }: { metric: string; table: string },
    path: Path,
  ): Origin | undefined {
    const { problems, source } = this.session;
    const results = this.results.filter((result) => result.metric === metric);
    const entry = this.audit.metrics.get(metric);
    if (results.some(({ status }) => status === "failed")) return undefined;
    const offered = results.length
      ? Object.fromEntries(Object.entries(results[0]!.tables).map(([name, { columns }]) => [name, columns]))
      : entry?.definition.tables;
    if (!offered) return undefined;
    if (!Object.hasOwn(offered, table)) {
      return problems.error(
        path,
        `the metric ${quoted(metric)} has no table ${quoted(table)}.`,
        suggest(table, Object.keys(offered), "tables"),
      );
    }
    const stacked: Row[] = results.length
      ? results.flatMap(({ providers, tables }) =>
          (tables[table]?.rows ?? []).map((row) => ({ provider: providers.join(", "), ...row })),
        )
      : toList(entry!.settings.provider ?? [...this.audit.providers.keys()]).map((provider) => ({
          provider,
        }));
    if (results.length && stacked.length === 0)
      return problems.error(path, `the table ${reference} has no rows.`);
    const own = offered[table]!.map(({ name }: Column) => name);
    const { rows, added, warnings } = withVariantColumns(reference, stacked, own, this.audit.providers);
    const names = new Set(["provider", ...added, ...own]);
    const columns = [...names].map((name) => [name, rows.map((row) => String(row[name] ?? ""))] as const);
    return {
      table: DataTable.computed(reference, source.locate(path, "value"), columns),
      warnings,
      preview: results.length === 0,
    };
  }
}
