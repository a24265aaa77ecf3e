import { createHash } from "node:crypto";
import { counted, listed, type GateResult, type Result, type Results } from "@evenhand/core/results";
import { csvFileNames } from "../csv.js";
import { describeLinks, findLinks } from "../links.js";
import { headingOf, providerErrors, providerTitle, warningsOf } from "../outline.js";
import { isPerImage, withoutImageDetails } from "../privacy.js";
import type { RowData } from "../result-rows.js";
import type { Subject } from "./cells.js";
import { coverageMarkup } from "./coverage.js";
import { figureMarkup } from "./figure.js";
import { markup, Markup } from "./markup.js";
import { methodsMarkup, provenanceMarkup } from "./methods.js";
import { about, switchMarkup } from "./provider-switch.js";
import { omittedTableMarkup, tableMarkup } from "./table.js";

/** For a page that is shown inside another program. */
export interface Frame {
  /** The content security policy, which must allow `nonce` for scripts and styles. */
  policy: string;
  nonce: string;
  /** Added after the page's own. */
  styles: string;
  /** Runs before the page's own, and sets `window.evenhandHost`. */
  script: string;
  /** Buttons for the page's head. Each has its key as `data-action`. */
  actions: Record<string, string>;
}

export interface PageOptions {
  /**
   * The per-row data that the page can load, which decides what opens on a click. None of it goes into the page.
   * True if it is there but could not be read here, so that only labels are linked.
   */
  images?: RowData | boolean;
  frame?: Frame;
}

/** `report.html`: one file that needs no network, and holds nothing about single images or answers. */
export async function renderHtml(
  results: Results,
  { images = false, frame }: PageOptions = {},
): Promise<string> {
  // A framed page is not passed on, so its warnings may say which image they are about.
  const run = frame ? results : withoutImageDetails(results);
  const { script, styles } = await import("#assets");
  const details: Markup[] = [];
  for (const result of run.results)
    if (hasDetails(result)) details.push(await detailsMarkup(run, result, images));
  const hasTexts =
    typeof images === "object" && images.datasets.some(({ answers }) => answers.some(({ texts }) => texts));
  const sections = [
    { id: "findings", title: "Findings", body: findingsMarkup(run) },
    {
      id: "gates",
      title: "Gates",
      body: run.gates.length ? markup`<ul class="gates">${run.gates.map(gateMarkup)}</ul>` : undefined,
    },
    { id: "warnings", title: "Warnings", body: warningsMarkup(run) },
    { id: "details", title: "Charts and tables", body: details.length ? markup`${details}` : undefined },
    { id: "coverage", title: "Coverage", body: coverageMarkup(run, hasTexts) },
    { id: "methods", title: "Methods", body: methodsMarkup(run) },
    { id: "inputs", title: "Inputs", body: provenanceMarkup(run) },
  ].filter(({ body }) => body);
  const scriptHash = createHash("sha256").update(script).digest("base64");

  const policy =
    frame?.policy ??
    `default-src 'none'; script-src 'sha256-${scriptHash}' 'strict-dynamic'; style-src 'unsafe-inline'; img-src 'self' file: data:; base-uri 'none'; form-action 'none'`;
  const nonce = frame && markup` nonce="${frame.nonce}"`;
  const actions = Object.entries(frame?.actions ?? {}).map(
    ([key, text]) => markup`<button type="button" data-action="${key}">${text}</button>`,
  );

  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Markup(policy)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${run.title}</title>
<style${nonce}>${new Markup(styles + (frame?.styles ?? ""))}</style>
</head>
<body>
<header class="top">
<div><p class="muted">Evenhand ${run.provenance.version} audit</p>
<h1>${run.title}</h1></div>
${actions.length > 0 && markup`<div class="tools">${actions}</div>`}
</header>
<div class="bar">
<nav aria-label="Sections">${sections.map(({ id, title }) => markup`<a href="#${id}">${title}</a>`)}</nav>
${switchMarkup(run)}
</div>
<main>
${sections.map(({ id, title, body }) => markup`<section id="${id}"><h2>${title}</h2>\n${body}\n</section>\n`)}
</main>
${frame && markup`<script${nonce}>${new Markup(frame.script)}</script>\n`}<script${nonce}>${new Markup(script)}</script>
</body>
</html>
`.text;
}

/** The CSV files that were written beside a page. */
export function csvFilesNamedIn(html: string): string[] {
  return Array.from(html.matchAll(/ data-csv="([\p{L}\p{N}_.-]+\.csv)"/gu), ([, file]) => file!);
}

const anchorOf = (run: Results, result: Result) => `result-${run.results.indexOf(result) + 1}`;

const hasDetails = ({ tables, charts }: Result) => charts.length + Object.keys(tables).length > 0;

function findingsMarkup(run: Results): Markup {
  const cards = run.results.map(
    (result) => markup`<article class="card"${about(run, result.providers)}><h3>${headingOf(run, result)}</h3>
${result.error !== undefined && markup`<p class="failure"><strong>Failed.</strong> ${result.error}</p>`}
<ul>${result.findings.map((finding) => markup`<li>${finding}</li>`)}</ul>
<p class="links">${hasDetails(result) && markup`<a href="#${anchorOf(run, result)}">Charts and tables</a>`}${
      result.warnings.length > 0 &&
      markup`<a class="caution" href="#warnings">Read with ${counted(result.warnings.length, "warning")}</a>`
    }</p></article>`,
  );
  return markup`${providerErrors(run).map((error) => markup`<p class="failure">${error}</p>`)}${cards}
<details class="key"><summary>How to read these</summary><dl>
<dt>Disparity</dt><dd>A difference in how groups are treated. It is bias only if nothing in the material itself accounts for it.</dd>
<dt>95% interval</dt><dd>The range of true values that fit the data. A wide one means that the data say little.</dd>
<dt>Clear</dt><dd>Too large to put down to chance, even though many things were tested. Of those called clear, about 1 in 20 at most is expected to be a false alarm.</dd>
<dt>Could be chance</dt><dd>Not the same as fair. Look at the interval to see how large a gap is still possible.</dd>
</dl></details>`;
}

function gateMarkup({ name, verdict, reason }: GateResult): Markup {
  return markup`<li><span class="verdict ${verdict}">${verdict}</span> <span><strong>${name}.</strong> ${reason}</span></li>`;
}

function warningsMarkup(run: Results): Markup {
  const warnings = warningsOf(run).map(({ message, results }) => {
    const where =
      results.length < run.results.length &&
      markup`<br><span class="muted">${listed(
        results.map((each) => headingOf(run, each)),
        4,
      )}</span>`;
    const providers = results.some((each) => each.providers.length === 0)
      ? []
      : results.flatMap((each) => each.providers);
    return markup`<li${about(run, providers)}>${message}${where}</li>`;
  });
  return warnings.length ? markup`<ul class="warnings">${warnings}</ul>` : markup`<p class="muted">None.</p>`;
}

async function detailsMarkup(run: Results, result: Result, images: RowData | boolean): Promise<Markup> {
  const figures: Markup[] = [];
  for (const chart of result.charts) figures.push(await figureMarkup(chart, result));
  const { metric, providers, datasets, tables } = result;
  const heading = headingOf(run, result);
  const shown = Object.values(tables).filter((table) => !isPerImage(run, result, table));
  const links = findLinks(images, result, shown);
  const hint = describeLinks(links, shown);
  const subject: Subject = {
    metric,
    providers,
    datasets,
    heading,
    shows: links.shows,
    titles: providers.map((name) => providerTitle(run, name)),
  };
  const files = csvFileNames({ results: [result] });
  return markup`<article id="${anchorOf(run, result)}"${about(run, providers)}${hint && markup` data-subject="${JSON.stringify(subject)}"`}><h3>${heading}</h3>
${hint && markup`<p class="tools muted" data-hint>${hint}</p>`}
<div class="figures">${figures}</div>
${Object.entries(tables).map(([name, table], at) => (shown.includes(table) ? tableMarkup(name, table, { open: table === shown[0], links, file: files[at]!.file }) : omittedTableMarkup(name, table, files[at]!.file)))}
</article>`;
}
