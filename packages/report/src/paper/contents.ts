/** Which figures and tables a paper gets, with their names and captions. */
import {
  counted,
  grouped,
  listed,
  type Chart,
  type Result,
  type Results,
  type Row,
} from "@evenhand/core/results";
import { drawScorecard } from "../charts/scorecard.js";
import { shownColumns, type ShownColumn } from "../html/cells.js";
import { columnHeading, groupNames, namesIn, tidyKey } from "../names.js";
import { headingOf, nounOf, sourceOf, systemsOf } from "../outline.js";
import { buildScorecard, explainMarks } from "../overview/scorecard.js";
import { isPerImage } from "../privacy.js";
import { uniqueStem } from "./file-names.js";

export interface PaperFigure {
  /** The files' name, without its extension. */
  stem: string;
  title: string;
  /** The result that it comes from, unless the title says so. */
  heading?: string;
  /** The sample size. Undefined if neither the chart nor its result gives one. */
  sample?: string;
  /** How to read it. */
  note?: string;
  /** Draws the chart alone, as SVG. */
  draw: () => Promise<string> | string;
}

export interface PaperTable {
  stem: string;
  caption: string;
  columns: (ShownColumn & { heading: string })[];
  rows: readonly Row[];
}

const SCORECARD_WIDTH = 760;

/** The scorecard, and then every chart. */
export function listFigures(run: Results): PaperFigure[] {
  const taken = new Set<string>();
  const charts = (result: Result) =>
    result.charts.map((chart): PaperFigure => {
      const shown = resultsIn(run, result, chart);
      const heading = headingOf(run, { ...result, providers: shown.flatMap(({ providers }) => providers) });
      const title = typeof chart.title === "string" && chart.title ? chart.title : heading;
      // A chart may show only part of its result, so its own count comes first.
      const own = /\bn = [^.]*/.exec(chart.description ?? "")?.[0];
      return {
        stem: uniqueStem(["figure", result.id, title], taken),
        title,
        heading: title === heading ? undefined : heading,
        sample: own ?? describeSample(run, ...shown),
        note: chart.description,
        async draw() {
          const { renderLayouts } = await import("../charts/svg.js");
          const naming = { names: namesIn(run, result), groups: new Map(groupNames(run, result)) };
          return (await renderLayouts(chart, result, { widths: [Infinity], ...naming }))[0]!;
        },
      };
    });
  return [...listScorecard(run, taken), ...run.results.flatMap(charts)];
}

/** The results that a chart shows. One that sets a metric's providers side by side is kept with the first of them. */
function resultsIn(run: Results, result: Result, chart: Chart): Result[] {
  const data = JSON.stringify(chart.data ?? null);
  return run.results.filter(
    (each) =>
      each === result ||
      (each.metric === result.metric && data.includes(JSON.stringify(systemsOf(run, each)))),
  );
}

function listScorecard(run: Results, taken: Set<string>): PaperFigure[] {
  const rows = buildScorecard(run);
  if (rows.length === 0) return [];
  const results = rows.flatMap(({ estimates }) => estimates.map(({ result }) => result));
  return [
    {
      stem: uniqueStem(["figure", "main results"], taken),
      title: `Main results: ${run.title}`,
      sample:
        describeSample(run, ...results) ??
        describeHeadlineSizes(results) ??
        `n = ${counted(results.length, "estimate")} shown`,
      note: `Lines and brackets are 95% intervals. ${explainMarks(rows)} ${sourceOf(run, results)}`,
      draw: () => drawScorecard(rows, SCORECARD_WIDTH),
    },
  ];
}

/** The range of the column `n` in some results' headline rows, if each has one. */
function describeHeadlineSizes(results: readonly Result[]): string | undefined {
  const sizes = results.flatMap(({ headlines = [], tables }) =>
    headlines.map(({ table, row }) => tables[table]?.rows[row]?.n),
  );
  if (!sizes.every((size) => typeof size === "number")) return undefined;
  return `n = ${[...new Set([Math.min(...sizes), Math.max(...sizes)])].map(grouped).join(" to ")}`;
}

/** Every table but those of single images. */
export function listTables(run: Results): { tables: PaperTable[]; omissions: string[] } {
  const taken = new Set<string>();
  const [tables, omissions]: [PaperTable[], string[]] = [[], []];
  for (const result of run.results) {
    const heading = headingOf(run, result);
    for (const [name, table] of Object.entries(result.tables)) {
      if (isPerImage(run, result, table)) {
        omissions.push(`The table "${name}" of "${heading}" is left out, since it is about single images.`);
        continue;
      }
      tables.push({
        stem: uniqueStem(["table", result.id, name], taken),
        caption: joinSentences(heading, table.description ?? tidyKey(name), describeSample(run, result)),
        columns: shownColumns(run, table).map((each) => ({
          ...each,
          heading: columnHeading(run, each.name),
        })),
        rows: table.rows,
      });
    }
  }
  return { tables, omissions };
}

export const joinSentences = (...parts: (string | false | undefined)[]): string =>
  parts.flatMap((part) => (part ? part.replace(/(?<![.?!])$/, ".") : [])).join(" ");

/** How many rows some results analysed. Undefined if one of them records none, as for word vectors. */
function describeSample({ coverage }: Results, ...results: Result[]): string | undefined {
  if (results.some(({ samples }) => samples.length === 0)) return undefined;
  const samples = results.flatMap((result) => result.samples);
  const datasets = [...new Set(samples.map(({ dataset }) => dataset))];
  const sizes = datasets.map((name) => {
    const counts = samples.filter(({ dataset }) => dataset === name).map(({ analysed }) => analysed);
    const [least, most] = [Math.min(...counts), Math.max(...counts)];
    const own = coverage.filter(({ dataset }) => dataset === name);
    const size = `${least < most ? `${grouped(least)} to ` : ""}${counted(most, own.length ? nounOf(own) : "row")}`;
    return datasets.length > 1 ? `${size} in ${name}` : size;
  });
  return `n = ${listed(sizes)}`;
}
