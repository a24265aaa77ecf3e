import { counted, grouped, type Column, type Results, type ResultTable } from "@evenhand/core/results";
import type { Links } from "../links.js";
import { columnHeading, tidyKey } from "../names.js";
import { cellClass, PAGE_SIZE, rangeText, rowsMarkup, shownColumns, type TableData } from "./cells.js";
import { jsonScript, markup, type Markup } from "./markup.js";

/** The page holds no more of a table than this, so that it stays quick to open and small enough to send. */
const MOST_ROWS = 10_000;

/** A long table's first rows, in order. Tables list one group after another, so each group gets its share. */
function leadingRows({ columns, rows }: ResultTable): ResultTable["rows"] {
  if (rows.length <= MOST_ROWS) return rows;
  const groupColumns = columns.filter(({ values }) => values === "groups");
  const seen = new Map<string, number>();
  const ranks = rows.map((row) => {
    const group = JSON.stringify(groupColumns.map(({ name }) => row[name]));
    return seen.set(group, (seen.get(group) ?? 0) + 1).get(group)!;
  });
  const kept = new Set([...ranks.keys()].sort((a, b) => ranks[a]! - ranks[b]!).slice(0, MOST_ROWS));
  return rows.filter((_, at) => kept.has(at));
}

/** Stands in for a table of single images. */
export function omittedTableMarkup(name: string, { rows }: ResultTable, file: string): Markup {
  return markup`<p data-csv="${file}"><strong>${name}</strong> <span class="muted">${counted(rows.length, "row")}. This table is about single images, so the report leaves it out. It is in ${file}.</span></p>`;
}

/** A sortable, searchable table. Only one page of it is ever in the document, so its size does not slow the page. */
export function tableMarkup(
  name: string,
  table: ResultTable,
  { open, links, file, names }: { open: boolean; links: Links; file: string; names?: Results["names"] },
): Markup {
  const rows = leadingRows(table);
  const leftOut = table.rows.length - rows.length;
  const hasGroups = table.columns.some(({ values }) => values === "groups");
  const heading = ({ name }: Column) => columnHeading({ names }, name);
  const columns = shownColumns({ names }, { ...table, rows });
  const data: TableData = {
    columns,
    links,
    leftOut,
    rows: rows.map((row) => columns.map((column) => row[column.name] ?? null)),
  };
  const first = data.rows.slice(0, PAGE_SIZE);
  const heads = columns.map(
    (column) =>
      markup`<th scope="col" class="${cellClass(column)}"><button type="button" title="${column.description}">${heading(column)}</button></th>`,
  );
  return markup`<details class="table"${open && markup` open`}>
<summary><strong>${tidyKey(name)}</strong> <span class="muted">${counted(table.rows.length, "row")}. ${table.description}</span></summary>
${leftOut > 0 && markup`<p class="muted">This page holds ${hasGroups ? `each group's first rows, ${grouped(rows.length)} in all` : `the first ${grouped(rows.length)} rows`}, and searches, sorts and saves only those. All ${grouped(table.rows.length)} are in ${file}, in the run's folder.</p>`}
<div class="tools">
<input type="search" placeholder="Search" aria-label="Search the table ${name}">
${columns.some(({ detail }) => detail) && markup`<label><input type="checkbox"> All columns</label>`}
<button type="button" class="last" data-csv="${file}">${leftOut ? "Save this part as CSV" : "Save as CSV"}</button>
</div>
<div class="scroll" tabindex="0" role="region" aria-label="${name}"><table><thead><tr>${heads}</tr></thead><tbody>${rowsMarkup({ ...data, rows: first })}</tbody></table></div>
<div class="pager">
<span role="status" class="muted">${rangeText(0, first.length, rows.length, data)}</span>
${rows.length > PAGE_SIZE && markup`<span class="tools"><button type="button" data-step="-1" disabled>Previous</button><button type="button" data-step="1">Next</button></span>`}
</div>
<details class="key"><summary>What the columns mean</summary><dl>${columns.map((column) => markup`<dt>${heading(column)}</dt><dd>${column.description}</dd>`)}</dl></details>
${jsonScript(data)}
</details>`;
}
