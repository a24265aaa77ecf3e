/** The first screen: the gates' verdicts, the summary, one picture, and the warnings that bear on them. */
import { counted, type GateResult, type Results } from "@evenhand/core/results";
import type { DrawChart } from "../charts/draw.js";
import { drawScorecard } from "../charts/scorecard.js";
import { NARROW_WIDTH } from "../charts/theme.js";
import { sourceOf, warningsOf } from "../outline.js";
import {
  buildScorecard,
  explainMarks,
  mainResults,
  scorecardFromTable,
  systemsIn,
  type ScoreRow,
} from "../overview/scorecard.js";
import { failuresOf, leadingWarnings, openingOf, splitSentences, summarise } from "../overview/summary.js";
import { chartMarkup, figureMarkup } from "./figure.js";
import { markup, type Markup } from "./markup.js";
import { warningId } from "./warnings.js";

const SCORECARD_WIDTHS = [880, 560, NARROW_WIDTH];
const WORST_FIRST = ["fail", "inconclusive", "pass"];

export async function overviewMarkup(run: Results, draw: DrawChart): Promise<Markup> {
  const gates = run.gates.toSorted((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict));
  const [first, ...rest] = summarise(run).flatMap(splitSentences);
  const verdicts = markup`${gates.length > 0 && markup`<ul class="gates" id="gates" aria-label="Gates">${gates.map(gateMarkup)}</ul>`}
${failuresOf(run).map((error) => markup`<p class="failure">${error}</p>`)}`;
  const summary = first && markup`<p class="summary"><strong>${first}</strong> ${rest.join(" ")}</p>`;

  const marked = buildScorecard(run);
  if (marked.length)
    return markup`${verdicts}${summary}${scorecardMarkup(run, marked)}${cautionsMarkup(run)}`;
  const picture = await fallbackPicture(run, draw);
  return markup`${verdicts}<div class="${picture && "pair"}"><div>${summary}${cautionsMarkup(run)}</div>${picture}</div>`;
}

/** The first chart or table of estimates, for a run in which nothing is marked. */
async function fallbackPicture(run: Results, draw: DrawChart): Promise<Markup | undefined> {
  for (const result of mainResults(run)) {
    if (result.charts[0]) return chartMarkup(run, result, result.charts[0], draw);
    const rows = scorecardFromTable(run, result);
    if (rows.length) return scorecardMarkup(run, rows, `${result.title}: the first estimates`);
  }
  return undefined;
}

function scorecardMarkup(run: Results, rows: readonly ScoreRow[], title?: string): Markup {
  const estimates = rows.flatMap((row) => row.estimates);
  const clear = estimates.filter((each) => each.clear).length;
  const systems = systemsIn(rows).filter(Boolean).length;
  const tally =
    estimates.length === 1
      ? `The main result ${clear ? "is too large to put down to chance" : "could be chance"}`
      : `${clear === estimates.length ? "All" : clear || "None"} of these ${estimates.length} results${systems > 1 ? `, from ${systems} systems,` : ""} ${clear > 1 ? "are" : "is"} too large to put down to chance`;
  const key = title ? "" : ` ${explainMarks(rows)}`;
  return figureMarkup({
    title: title ?? tally,
    note: `Lines and brackets are 95% intervals.${key}`,
    source: sourceOf(
      run,
      estimates.map(({ result }) => result),
      systemsIn(rows).filter(Boolean),
    ),
    layouts: SCORECARD_WIDTHS.map((width) => drawScorecard(rows, width)),
  });
}

function gateMarkup({ name, verdict, reason }: GateResult): Markup {
  return markup`<li><span class="verdict ${verdict}">${verdict}</span> <span><strong>${name}.</strong> ${reason}</span></li>`;
}

function cautionsMarkup(run: Results): Markup | false {
  const total = warningsOf(run).length;
  const items = leadingWarnings(run).map(
    ({ text, index }) => markup`<li><a href="#${warningId(index)}">${openingOf(text)}</a></li>`,
  );
  return (
    total > 0 &&
    markup`<div class="cautions"><a class="caution" href="#warnings">Read with ${counted(total, "warning")}</a>${items.length > 0 && markup`<ul>${items}</ul>`}</div>`
  );
}
