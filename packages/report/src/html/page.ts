import { createHash } from "node:crypto";
import type { Results } from "@evenhand/core/results";
import { drawChart, type DrawChart } from "../charts/draw.js";
import { runMethods } from "../methods-text.js";
import { withNames } from "../names.js";
import { questionsOf } from "../outline.js";
import { withoutImageDetails } from "../privacy.js";
import type { RowData } from "../result-rows.js";
import { coverageMarkup } from "./coverage.js";
import { glossaryMarkup } from "./glossary.js";
import { markup, Markup } from "./markup.js";
import { methodsMarkup, provenanceMarkup } from "./methods.js";
import { overviewMarkup } from "./overview.js";
import { switchMarkup } from "./provider-switch.js";
import { questionMarkup } from "./question.js";
import { warningsMarkup } from "./warnings.js";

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
  /** Default: the charts are drawn on this thread. */
  draw?: DrawChart;
}

/** `report.html`: one file that needs no network, and holds nothing about single images or answers. */
export async function renderHtml(
  results: Results,
  { images = false, frame, draw = drawChart }: PageOptions = {},
): Promise<string> {
  // A framed page is not passed on, so its warnings may say which image they are about.
  const run = withNames(frame ? results : withoutImageDetails(results));
  const { script, styles } = await import("#assets");
  const [overview, ...questions] = await Promise.all([
    overviewMarkup(run, draw),
    ...questionsOf(run).map(async (question, at) => ({
      ...question,
      id: `question-${at + 1}`,
      body: await questionMarkup(run, question, images, draw),
    })),
  ]);
  const main = questions.filter(({ appendix }) => !appendix);
  const appendix = questions.filter((question) => question.appendix);
  const hasTexts =
    typeof images === "object" && images.datasets.some(({ answers }) => answers.some(({ texts }) => texts));
  const reference = [
    { id: "warnings", title: "Warnings", body: warningsMarkup(run) },
    { id: "coverage", title: "Coverage", body: coverageMarkup(run, hasTexts) },
    { id: "methods", title: "Methods", body: methodsMarkup(runMethods(run), "methods-text") },
    { id: "glossary", title: "Glossary", body: glossaryMarkup(run) },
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
<nav aria-label="Contents"><a href="#summary">Summary</a>${contentsMarkup("Questions", main)}${contentsMarkup("Appendix", appendix)}${contentsMarkup("About this audit", reference)}</nav>
<main>
<section id="summary" aria-label="Summary">${overview}</section>
${switchMarkup(run)}<p id="left-out" class="muted" role="status"></p>
<div id="findings">
${main.map(({ id, title, body }) => markup`<section id="${id}" class="question"><h2>${title}</h2>\n${body}\n</section>\n`)}
${foldedMarkup("Appendix", appendix)}
</div>
${foldedMarkup("About this audit", reference)}
</main>
${frame && markup`<script${nonce}>${new Markup(frame.script)}</script>\n`}<script${nonce}>${new Markup(script)}</script>
</body>
</html>
`.text;
}

interface Section {
  id: string;
  title: string;
  body: Markup | undefined;
}

function contentsMarkup(heading: string, sections: readonly Section[]): Markup | false {
  return (
    sections.length > 0 &&
    markup`<p>${heading}</p>${sections.map(({ id, title }) => markup`<a href="#${id}">${title}</a>`)}`
  );
}

/** Sections that open on request, under one heading. */
function foldedMarkup(heading: string, sections: readonly Section[]): Markup | false {
  return (
    sections.length > 0 &&
    markup`<section><h2>${heading}</h2>${sections.map(
      ({ id, title, body }) =>
        markup`<details class="fold" id="${id}"><summary>${title}</summary>\n${body}\n</details>\n`,
    )}</section>`
  );
}

/** The CSV files that were written beside a page. */
export function csvFilesNamedIn(html: string): string[] {
  return Array.from(html.matchAll(/ data-csv="([\p{L}\p{N}_.-]+\.csv)"/gu), ([, file]) => file!);
}
