import type { Problem } from "../base/problems.js";
import { isObject, valueAt } from "../base/values.js";
import type { OptionSchema } from "../contract/options.js";
import type { Table } from "../contract/table.js";
import { auditSchema } from "../host/audit-schema.js";
import {
  createRegistry,
  openSession,
  type AuditOptions,
  type Editing,
  type Session,
} from "../host/session.js";
import { entriesOf, type Catalogue } from "./catalogue.js";
import { checkSession } from "./check.js";

export interface ColumnOutline {
  name: string;
  /** Left out where there are too many to choose from. */
  levels?: readonly string[];
  example?: string;
  /** A cell that may be a list, since it holds a comma, semicolon, bar, tab or line break. */
  listExample?: string;
  /** Whether each of the first rows has a value of its own, as in a column of ids. */
  isUnique?: boolean;
}

/** All that an editor needs to help with one audit file. */
export interface Inspection {
  /** The same as `check` gives. */
  problems: Problem[];
  /** False if the text is not YAML. The rest then knows only the built-ins. */
  parsed: boolean;
  schema: OptionSchema;
  entries: Omit<Catalogue["entries"][number], "options">[];
  /** By the dataset, file or `metric.table`, as the audit file writes it. */
  tables: Record<string, ColumnOutline[]>;
  /** What a `value` can name, apart from columns. Older engines leave it out. */
  values?: { name: string; description: string }[];
}

const MOST_LEVELS = 200;
const MOST_COLUMNS = 500;
const SAMPLED_ROWS = 2000;

export async function inspectAudit(
  target: string,
  options: AuditOptions,
  editing: Omit<Editing, "onTable" | "onValues">,
): Promise<Inspection> {
  const tables = new Map<string, Table>();
  let values: Inspection["values"] = [];
  const opening = openSession(target, options, {
    ...editing,
    onTable: (reference, table) => tables.set(reference, table),
    onValues: (found) => (values = found),
  });
  const { problems } = await checkSession(opening);
  const session = await opening.catch(() => undefined);
  if (session) await addUnread(session, tables);
  const registry = session?.registry ?? createRegistry(options.plugins);
  return {
    problems,
    parsed: session !== undefined,
    schema: auditSchema(registry),
    entries: entriesOf(registry).map(({ options: _options, ...entry }) => entry),
    tables: Object.fromEntries([...tables].map(([reference, table]) => [reference, outlineOf(table)])),
    values,
  };
}

/** A check skips a dataset that is half written, which is just when its columns are wanted. */
async function addUnread({ source, files }: Session, tables: Map<string, Table>): Promise<void> {
  const datasets = valueAt(source.value, ["datasets"]);
  for (const dataset of isObject(datasets) ? Object.values(datasets) : []) {
    for (const key of ["file", "swap"]) {
      const text = (name: string) => {
        const value = valueAt(dataset, [name]);
        return typeof value === "string" ? value : undefined;
      };
      const file = text(key);
      if (file === undefined || tables.has(file)) continue;
      const options = key === "file" ? { sheet: text("sheet"), encoding: text("encoding") } : {};
      const read = await files.table(file, options).catch(() => undefined);
      if (read) tables.set(file, read.table);
    }
  }
}

/** A list in square brackets needs no separator. */
const mayBeList = (cell: string) => /[,;|\t\n]/.test(cell) && !cell.startsWith("[");

function outlineOf(table: Table): ColumnOutline[] {
  return table.columns.slice(0, MOST_COLUMNS).flatMap((name) => {
    if (name === "") return [];
    try {
      const cells = table.cells(name);
      const some = new Set(cells.slice(0, SAMPLED_ROWS));
      const list = cells.find(mayBeList);
      const levels = some.size > MOST_LEVELS ? undefined : table.factor(name).levels;
      return {
        name,
        levels: levels && levels.length <= MOST_LEVELS ? levels : undefined,
        example: [...some].find(Boolean)?.slice(0, 200),
        listExample: list?.slice(0, 200),
        isUnique: some.size === Math.min(table.size, SAMPLED_ROWS) && !some.has(""),
      };
    } catch {
      // Two columns of one name cannot be read, but are still worth listing.
      return { name };
    }
  });
}
