/** Which figures and tables a paper gets, with their names and captions. */
import {
  counted,
  grouped,
  listed,
  type Chart,
  type Result,
  type Results,
  type ResultTable,
} from "@evenhand/core/results";
import { headingOf, nounOf } from "../outline.js";
import { isPerImage } from "../privacy.js";
import { uniqueStem } from "./file-names.js";

export interface PaperFigure {
  /** The files' name, without its extension. */
  stem: string;
  title: string;
  /** The result and its sample size. */
  subtitle: string;
  caption: string;
  chart: Chart;
  tables: Result["tables"];
}

export interface PaperTable {
  stem: string;
  caption: string;
  /** With the audit's own words for its groups and categories. */
  table: ResultTable;
  headOf(column: string): string;
}

export function listContents(run: Results): {
  figures: PaperFigure[];
  tables: PaperTable[];
  omissions: string[];
} {
  const names = new Map(Object.entries(run.names ?? {}));
  const headOf = (name: string) =>
    names.get(name) ?? name.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  const taken = new Set<string>();
  const [figures, tables, omissions]: [PaperFigure[], PaperTable[], string[]] = [[], [], []];
  for (const result of run.results) {
    const heading = headingOf(run, result);
    const sample = describeSample(run, result);
    for (const chart of result.charts) {
      const title = typeof chart.title === "string" && chart.title ? chart.title : heading;
      const subtitle = joinSentences(
        title !== heading && heading,
        sample ?? describeDrawnRows(chart, result),
      );
      const stem = uniqueStem(["figure", result.id, title], taken);
      const caption = joinSentences(title, subtitle, chart.description);
      figures.push({ stem, title, subtitle, caption, chart, tables: result.tables });
    }
    for (const [name, table] of Object.entries(result.tables)) {
      if (isPerImage(run, result, table)) {
        omissions.push(`The table "${name}" of "${heading}" is left out, since it is about single images.`);
        continue;
      }
      const stem = uniqueStem(["table", result.id, name], taken);
      const caption = joinSentences(heading, table.description ?? headOf(name), sample);
      tables.push({ stem, caption, table: withNames(table, names), headOf });
    }
  }
  return { figures, tables, omissions };
}

function withNames(table: ResultTable, names: ReadonlyMap<string, string>): ResultTable {
  // A label is what a provider said, so it stays as it is even if a group has the same name.
  const named = table.columns.filter(
    ({ type, values }) => type === "string" && (!values || values === "groups" || values === "categories"),
  );
  const rows = table.rows.map((row) => {
    const cells = named.map(
      ({ name }) => [name, names.get(row[name] as string) ?? row[name] ?? null] as const,
    );
    return { ...row, ...Object.fromEntries(cells) };
  });
  return { ...table, rows };
}

const joinSentences = (...parts: (string | false | undefined)[]) =>
  parts.flatMap((part) => (part ? part.replace(/(?<![.?!])$/, ".") : [])).join(" ");

/** How many rows a result analysed. Undefined if it records none, as for word vectors. */
function describeSample({ coverage }: Results, { samples }: Result): string | undefined {
  const sizes = samples.map(({ dataset, analysed }) => {
    const own = coverage.filter((each) => each.dataset === dataset);
    return `${counted(analysed, own.length ? nounOf(own) : "row")}${samples.length > 1 ? ` in ${dataset}` : ""}`;
  });
  return sizes.length ? `n = ${listed(sizes)}` : undefined;
}

function describeDrawnRows(chart: Chart, { tables }: Result): string | undefined {
  const spec = JSON.stringify(chart);
  const [name, table] =
    Object.entries(tables).find(([each]) => spec.includes(`"name":${JSON.stringify(each)}`)) ?? [];
  return table && `n = ${grouped(table.rows.length)} in the table "${name}"`;
}
