import { LIMITS, megabytes } from "../base/limits.js";
import type { Problems } from "../base/problems.js";
import { toList, type Path } from "../base/values.js";
import type { DatasetConfig } from "../config/types.js";
import { counted, grouped, listed, quoted } from "../contract/text.js";
import { Dictionary, type CellSource } from "../tables/column.js";
import type { DataTable } from "../tables/table.js";
import { fillTemplate, parseTemplate, type Template } from "./template.js";

/** A dataset's settings, in which the host has named the columns that it added. */
export interface ResolvedConfig extends DatasetConfig {
  /** The column that counts a question's repeats, from 1. */
  repeat?: string;
  /** The title of the provider whose answers the questions are about. */
  judged?: string;
}

interface Rows {
  table: DataTable;
  config: ResolvedConfig;
}

interface Expansion {
  path: Path;
  problems: Problems;
  /** The table that `swap` names. */
  variants?: DataTable;
  warn: (message: string) => void;
}

/**
 * Makes one row of each row, template, variant and repeat, with a column for its question. It also names
 * the pairs and clusters that this makes, so that no metric counts related rows as independent.
 */
export async function expandQuestions(start: Rows, expansion: Expansion): Promise<Rows | undefined> {
  const { table, config } = start;
  const { path, problems, variants } = expansion;
  const { template, repeats = 1 } = config;
  if (template === undefined && !variants && repeats === 1) return clusterCopies(start);
  const shared = variants?.columns.find((column) => table.has(column));
  if (shared !== undefined)
    return problems.error(
      [...path, "swap"],
      `both tables have a column ${quoted(shared)}.`,
      "Rename or remove one of them.",
    );

  const counts = [
    table.size,
    Array.isArray(template) ? template.length : 1,
    variants?.size ?? 1,
    repeats,
  ] as const;
  const size = counts.reduce((product, count) => product * count);
  if (size > LIMITS.questions) {
    const factors = ["row", "template", "variant", "repeat"].flatMap((noun, at) =>
      counts[at]! > 1 ? counted(counts[at]!, noun) : [],
    );
    const message = `${listed(factors)} make ${counted(size, "question")}; the limit is ${grouped(LIMITS.questions)}.`;
    return problems.error(path, message, "Use fewer, or keep some of the rows with `where`.", "key");
  }
  const templateOf = await readTemplates(start, expansion);
  if (!templateOf) return undefined;
  const used = template === undefined ? [] : checkTemplates(start, expansion, templateOf, counts);
  return used && clusterCopies(buildRows(start, variants, { templateOf, counts, used }));
}

/** The template of a row, by the row and the template's place in the list. Undefined where there is none. */
type TemplateOf = (row: number, at: number) => Template | undefined;
type Counts = readonly [rows: number, templates: number, variants: number, repeats: number];

async function readTemplates(
  { table, config: { template } }: Rows,
  { path, problems, variants }: Expansion,
): Promise<TemplateOf | undefined> {
  const tables = [table, ...toList(variants)];
  const at = [...path, "template"];
  if (typeof template === "object" && "from" in template) {
    return problems.attempt([...at, "from"], (): TemplateOf => {
      const { levels, codes } = table.interned(template.from);
      const parsed = new Array<Template>(levels.length);
      codes.forEach((code, row) => (parsed[code] ??= parseTemplate(levels[code]!, tables, table.place(row))));
      return (row) => parsed[codes[row]!];
    });
  }
  const parsed: (Template | undefined)[] = [];
  for (const [index, text] of toList(template).entries())
    parsed.push(
      await problems.attempt(Array.isArray(template) ? [...at, index] : at, () =>
        parseTemplate(text, tables),
      ),
    );
  return parsed.includes(undefined) ? undefined : (_row, index) => parsed[index];
}

/**
 * The columns of the variants that the templates use. Undefined if the questions would be too long in all, or
 * if a swap would change none of them: every group would then get the same answers, and any system look fair.
 */
function checkTemplates(
  { table, config }: Rows,
  { path, problems, variants, warn }: Expansion,
  templateOf: TemplateOf,
  [rows, templates, variantCount]: Counts,
): string[] | undefined {
  const used = new Set<string>();
  const longest = new Map(
    variants?.columns.map((column) => [
      column,
      variants.cells(column).reduce((most, cell) => Math.max(most, cell.length), 0),
    ]),
  );
  let [length, unswapped] = [0, 0];
  for (let row = 0; row < rows; row++) {
    for (let at = 0; at < templates; at++) {
      const { literals, columns } = templateOf(row, at)!;
      const swapped = columns.flatMap((column) => (variants?.has(column) ? variants.spelling(column) : []));
      for (const column of swapped) used.add(column);
      if (swapped.length === 0) unswapped++;
      for (const part of literals) length += part.length;
      for (const column of columns)
        length += variants?.has(column)
          ? longest.get(variants.spelling(column))!
          : table.cell(column, row).length;
    }
  }
  const at = [...path, "template"];
  if (length * variantCount > LIMITS.textBytes)
    return problems.error(
      at,
      `its questions would be ${megabytes(length * variantCount)} of text; the limit is ${megabytes(LIMITS.textBytes)}.`,
    );
  if (variants && unswapped && !(config.image && variants.has(config.image))) {
    const fix = `Put one in, as in {${variants.columns[0]}}.`;
    if (used.size === 0 || Array.isArray(config.template))
      return problems.error(
        at,
        `a template uses no column of ${variants.source}, so every group would be asked the same question.`,
        fix,
      );
    warn(
      `${counted(unswapped, "template")} of ${table.source} use no column of ${variants.source}. Every group is asked the same there, which shrinks any gap.`,
    );
  }
  return [...used];
}

function buildRows(
  { table: source, config }: Rows,
  variants: DataTable | undefined,
  { templateOf, counts, used }: { templateOf: TemplateOf; counts: Counts; used: string[] },
): Rows {
  const [rows, templates, variantCount, repeats] = counts;
  const each = <Item>(
    make: (row: number, template: number, variant: number, repeat: number) => Item,
  ): Item[] =>
    Array.from({ length: rows * templates * variantCount * repeats }, (_, at) => {
      const question = Math.floor(at / repeats);
      const pair = Math.floor(question / variantCount);
      return make(Math.floor(pair / templates), pair % templates, question % variantCount, at % repeats);
    });
  let table = source.select(each((row) => row));
  /** Adds a column under this name, or one like it if it is taken, and gives the name. */
  const add = (name: string, cells: string[], source?: CellSource) => {
    const free = freeName(table, name);
    table = table.with(free, cells, source);
    return free;
  };
  for (const column of variants?.columns ?? []) {
    const [cells, cellSource] = variants!.portable(column);
    add(
      column,
      each((_row, _template, variant) => cells[variant]!),
      cellSource,
    );
  }

  const resolved = { ...config };
  const ids = source.cells(idColumnOf(source, config)!);
  const pairOf = (row: number, template: number) =>
    templates > 1 ? `${ids[row]}/${template + 1}` : ids[row]!;
  const names = variants ? nameVariants(variants, used) : [];
  const areDistinct = new Set(names).size === names.length;
  const questionOf = (row: number, template: number, variant: number) =>
    variants
      ? `${pairOf(row, template)}/${areDistinct ? names[variant] : variant + 1}`
      : pairOf(row, template);
  if (config.template !== undefined) {
    let text = "";
    const fill = (row: number, template: number, variant: number) =>
      fillTemplate(templateOf(row, template)!, (column) =>
        variants?.has(column) ? variants.cell(column, variant) : source.cell(column, row),
      );
    resolved.text = add(
      "question",
      each((row, template, variant, repeat) => (text = repeat ? text : fill(row, template, variant))),
    );
  }
  if (templates > 1)
    add(
      "template",
      each((_row, template) => String(template + 1)),
    );
  if (variants) {
    // The user's own cluster of rows, such as the author of several CVs, is a larger pair.
    const ofRows = config.cluster !== undefined && !variants.has(config.cluster);
    resolved.pair ??= ofRows ? config.cluster : add("pair", each(pairOf));
    if (config.cluster === undefined || ofRows)
      resolved.cluster = add(
        "variant",
        each((_row, _template, variant) => names[variant]!),
      );
  } else if (templates > 1 || repeats > 1) {
    // All the questions made from one row are related.
    const own = config.cluster ? source.text(config.cluster) : undefined;
    resolved.cluster = add(
      "cluster",
      each((row) => own?.[row] ?? `row ${ids[row]}`),
    );
  }
  if (repeats > 1)
    resolved.repeat = add(
      "repeat",
      each((_row, _template, _variant, repeat) => String(repeat + 1)),
    );
  if (table.size > source.size || variants) {
    const idOf = (row: number, template: number, variant: number, repeat: number) =>
      ids[row] && questionOf(row, template, variant) + (repeats > 1 ? `/${repeat + 1}` : "");
    resolved.id = add("question id", each(idOf) as string[]);
  }
  return { table, config: resolved };
}

/** Each variant's name: its first column that the templates use, or all of them if that does not tell the variants apart. */
function nameVariants(variants: DataTable, used: readonly string[]): string[] {
  const columns = used.length ? variants.columns.filter((column) => used.includes(column)) : variants.columns;
  const [first, ...others] = columns.map((column) => variants.cells(column));
  const joined = first!.map((cell, row) => [cell, ...others.map((cells) => cells[row])].join(" "));
  return new Set(first).size === new Set(joined).size ? [...first!] : joined;
}

/** Rows that ask the very same question share one answer, so unless they have a cluster, that is theirs. */
function clusterCopies(rows: Rows): Rows {
  const { table, config } = rows;
  if (!config.text || !table.has(config.text) || config.cluster !== undefined) return rows;
  const images = config.image && table.has(config.image) ? table.cells(config.image) : undefined;
  const dictionary = new Dictionary();
  const codes = table
    .cells(config.text)
    .map((text, row) => dictionary.codeOf(text || images ? `${images?.[row]}\0${text}` : String(row)));
  if (dictionary.values.length === table.size) return rows;
  const cluster = freeName(table, "cluster");
  return {
    table: table.with(
      cluster,
      codes.map((code) => `question ${code + 1}`),
    ),
    config: { ...config, cluster },
  };
}

function freeName(table: DataTable, name: string): string {
  let free = name;
  for (let number = 2; table.has(free); number++) free = `${name} ${number}`;
  return free;
}

export function idColumnOf(table: DataTable, { id, image }: DatasetConfig): string | undefined {
  return id ?? (table.has("id") ? "id" : image);
}
