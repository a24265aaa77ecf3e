import { toCsv } from "../csv.js";
import { PAGE_SIZE, rangeText, rowsMarkup, type TableData } from "../html/cells.js";
import { findRows, type Order } from "../table-search.js";
import { host } from "./host.js";

const PRINTED_ROWS = 100;

/** A table's sorting, search and page, as the reader set them. */
interface TableState {
  open: boolean;
  query: string;
  allColumns: boolean;
  order?: Order;
  start: number;
}

const parsed = new WeakMap<HTMLElement, TableData>();

export function readTableData(root: HTMLElement): TableData {
  if (!parsed.has(root)) parsed.set(root, JSON.parse(root.querySelector("script")!.textContent) as TableData);
  return parsed.get(root)!;
}

const redraw = new WeakMap<HTMLElement, () => void>();

/** Turns a table's labels and groups into plain text. */
export function removeLinks(root: HTMLElement): void {
  Object.assign(readTableData(root).links, { labels: false, groups: [] });
  redraw.get(root)?.();
}

/** Adds sorting, searching, paging and saving to a table that `tableMarkup` wrote. */
export function enableTable(root: HTMLDetailsElement, index: number): void {
  const find = <Found extends HTMLElement>(selector: string) => root.querySelector<Found>(selector);
  const search = find<HTMLInputElement>("input[type=search]")!;
  const allColumns = find<HTMLInputElement>("input[type=checkbox]");
  const heads = [...root.querySelectorAll("thead th")];
  const steps = [...root.querySelectorAll<HTMLButtonElement>("[data-step]")];
  const view: TableState = { open: root.open, query: "", allColumns: false, start: 0 };

  function draw(size = PAGE_SIZE, from = view.start) {
    const { columns, rows, links } = readTableData(root);
    const matching = findRows({ columns, rows }, view.query, view.order);
    if (view.order) {
      const { column, direction } = view.order;
      for (const head of heads) head.removeAttribute("aria-sort");
      heads[column]?.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    }
    const page = matching.slice(from, from + size);
    root.classList.toggle("all-columns", view.allColumns);
    find("tbody")!.innerHTML = rowsMarkup({ columns, rows: page, links }).text;
    find("[role=status]")!.textContent = rangeText(from, page.length, matching.length, readTableData(root));
    for (const button of steps)
      button.disabled = button.dataset.step === "1" ? from + size >= matching.length : from === 0;
  }

  redraw.set(root, draw);

  function change(changes: Partial<TableState>) {
    Object.assign(view, changes);
    host.remember?.(`table ${index}`, view);
    draw();
  }

  root.addEventListener("toggle", () => root.open !== view.open && change({ open: root.open }));
  search.addEventListener("input", () => change({ query: search.value, start: 0 }));
  allColumns?.addEventListener("change", () => change({ allColumns: allColumns.checked }));
  for (const button of steps) {
    button.addEventListener("click", () => {
      change({ start: view.start + Number(button.dataset.step) * PAGE_SIZE });
      if (button.disabled) steps.find((other) => other !== button)!.focus();
    });
  }
  heads.forEach((head, column) =>
    head.addEventListener("click", () =>
      change({
        order: { column, direction: view.order?.column === column ? -view.order.direction : 1 },
        start: 0,
      }),
    ),
  );
  find("[data-csv]")!.addEventListener("click", () => {
    const { columns, rows, leftOut } = readTableData(root);
    const records = findRows({ columns, rows }, view.query, view.order).map((row) =>
      Object.fromEntries(columns.map(({ name }, at) => [name, row[at] ?? null])),
    );
    const shown = columns.filter(({ detail }) => view.allColumns || !detail);
    const file = find("[data-csv]")!.dataset.csv!;
    // Part of a table must not pass for the run's own file, or replace it.
    host.save(leftOut ? file.replace(/\.csv$/, ".part.csv") : file, toCsv({ columns: shown, rows: records }));
  });
  addEventListener("beforeprint", () => draw(PRINTED_ROWS, 0));
  addEventListener("afterprint", () => draw());

  const earlier = host.recall?.(`table ${index}`) as TableState | undefined;
  if (!earlier) return;
  root.open = earlier.open;
  search.value = earlier.query;
  if (allColumns) allColumns.checked = earlier.allColumns;
  change({ ...earlier, start: earlier.start < readTableData(root).rows.length ? earlier.start : 0 });
}
