/** One question's section: each system's main findings and chart together, and the rest on request. */
import { counted, listed, type Chart, type Result, type Results } from "@evenhand/core/results";
import { drawChart, type DrawChart } from "../charts/draw.js";
import { csvFileNames } from "../csv.js";
import { describeLinks, findLinks } from "../links.js";
import { resultMethods } from "../methods-text.js";
import { groupNames } from "../names.js";
import { headingOf, providerTitle, systemsOf, type Question } from "../outline.js";
import { countWords } from "../overview/summary.js";
import { isPerImage } from "../privacy.js";
import type { RowData } from "../result-rows.js";
import type { Subject } from "./cells.js";
import { chartMarkup } from "./figure.js";
import { markup, type Markup } from "./markup.js";
import { methodsMarkup } from "./methods.js";
import { about } from "./provider-switch.js";
import { omittedTableMarkup, tableMarkup } from "./table.js";
import { warningLinksMarkup } from "./warnings.js";

/** How many words of findings show unfolded, for a lone result and for each of several side by side. */
const LEAD_WORDS = 130;
const SHARED_LEAD_WORDS = 60;

/** Findings that are read together, with the chart that shows them. */
interface Evidence {
  findings: string[];
  chart?: Chart;
}

/** It asks for a result's charts before it waits for any, so that another thread can draw while this one does the tables. */
export async function questionMarkup(
  run: Results,
  { results }: Question,
  images: RowData | boolean,
  draw: DrawChart = drawChart,
): Promise<Markup> {
  const isShared = results.length > 1;
  const parts = await Promise.all(
    results.map(async (result) => {
      const [first, ...rest] = pairFindings(result, isShared ? SHARED_LEAD_WORDS : LEAD_WORDS);
      const systems = systemsOf(run, result);
      const [joint, evidence, fold] = await Promise.all([
        Promise.all(
          result.charts
            .filter(isJoint)
            .map((chart) => chartMarkup(run, { ...result, providers: [...chart.providers!] }, chart, draw)),
        ),
        evidenceMarkup(run, result, first, draw, warningLinksMarkup(run, result)),
        foldMarkup(run, result, rest, { images, draw, prefix: isShared ? systems : "" }),
      ]);
      const lead = markup`<article data-lead="${anchorOf(run, result)}"${about(run, result.providers)}>${systems && markup`<h3>${systems}</h3>`}
${result.error !== undefined && markup`<p class="failure"><strong>Failed.</strong> ${result.error}</p>`}
${evidence}</article>`;
      return { joint, lead, fold };
    }),
  );
  return markup`${parts.map(({ joint }) => joint)}<div class="leads">${parts.map(({ lead }) => lead)}</div>${parts.map(({ fold }) => fold)}`;
}

const isJoint = ({ providers }: Chart) => Array.isArray(providers);

const anchorOf = (run: Results, result: Result) => `result-${run.results.indexOf(result) + 1}`;

/** Gives each finding one place. The first entry leads, with the first finding and as many more of its chart's as fit in `words`. */
function pairFindings({ findings, charts: all }: Result, words: number): [Evidence, ...Evidence[]] {
  const charts = all.filter((each) => !isJoint(each));
  const unplaced = new Set(findings.keys());
  const take = (indices: readonly number[]) =>
    indices.filter((at) => unplaced.delete(at)).map((at) => findings[at]!);
  const chart = charts.find((each) => each.findings?.includes(0)) ?? charts[0];
  const leading = [...new Set([0, ...(chart?.findings ?? findings.keys())])];
  const lead = {
    chart,
    findings: take(leading.filter((at) => (words -= countWords(findings[at] ?? "")) >= 0 || at === 0)),
  };
  const others = charts
    .filter((each) => each !== chart)
    .map((each) => ({ chart: each, findings: take(each.findings ?? []) }));
  return unplaced.size ? [lead, { findings: take([...unplaced]) }, ...others] : [lead, ...others];
}

async function evidenceMarkup(
  run: Results,
  result: Result,
  { findings, chart }: Evidence,
  draw: DrawChart,
  after: Markup | false = false,
): Promise<Markup> {
  const list =
    findings.length > 0 &&
    markup`<ul class="findings">${findings.map((each) => markup`<li>${each}</li>`)}</ul>`;
  const words = (list || after) && markup`<div>${list}${after}</div>`;
  return markup`<div class="${words && chart ? "pair" : "single"}">${words}${chart && (await chartMarkup(run, result, chart, draw))}</div>`;
}

/** A result's lesser findings, other charts, tables and methods. */
async function foldMarkup(
  run: Results,
  result: Result,
  rest: readonly Evidence[],
  { images, draw, prefix }: { images: RowData | boolean; draw: DrawChart; prefix: string },
): Promise<Markup> {
  const { metric, providers, datasets, tables, methods } = result;
  const counts = {
    "more finding": rest.flatMap(({ findings }) => findings).length,
    chart: rest.filter(({ chart }) => chart).length,
    table: Object.keys(tables).length,
  };
  const contents = Object.entries(counts).flatMap(([noun, count]) => (count ? counted(count, noun) : []));
  if (methods) contents.push("the methods");
  if (contents.length === 0) return markup``;

  const evidence = Promise.all(rest.map((each) => evidenceMarkup(run, result, each, draw)));
  const shown = Object.values(tables).filter((table) => !isPerImage(run, result, table));
  const links = findLinks(images, result, shown);
  const hint = describeLinks(links, shown);
  const subject: Subject = {
    metric,
    providers,
    datasets,
    heading: headingOf(run, result),
    shows: links.shows,
    titles: providers.map((name) => providerTitle(run, name)),
    names: groupNames(run, result),
  };
  const files = csvFileNames({ results: [result] });
  const tableParts = Object.entries(tables).map(([name, table], at) =>
    shown.includes(table)
      ? tableMarkup(name, table, { open: table === shown[0], links, file: files[at]!.file, names: run.names })
      : omittedTableMarkup(name, table, files[at]!.file),
  );
  const id = anchorOf(run, result);
  return markup`<details class="fold" id="${id}"${about(run, providers)}${hint && markup` data-subject="${JSON.stringify(subject)}"`}><summary>${prefix || "Details"} <span class="muted">${listed(contents)}</span></summary>
${await evidence}
${hint && markup`<p class="tools muted" data-hint>${hint}</p>`}
${tableParts}
${
  methods &&
  markup`<details class="method"><summary><strong>methods</strong></summary>${methodsMarkup(resultMethods(run, result), `${id}-methods`)}</details>`
}
</details>`;
}
