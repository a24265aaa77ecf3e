import type { Chart, Result, Results } from "@evenhand/core/results";
import type { DrawChart } from "../charts/draw.js";
import { tablesUsedBy } from "../charts/layout-request.js";
import { NARROW_WIDTH, svgWidth } from "../charts/theme.js";
import { groupNames, namesIn } from "../names.js";
import { sourceOf } from "../outline.js";
import { countWords, splitSentences } from "../overview/summary.js";
import { markup, Markup } from "./markup.js";

const WIDE_WIDTH = 560;
const MAX_TITLE_WORDS = 24;
/** The widths at which styles/figures.css can change from one layout to another. */
const BREAKPOINTS = [360, 420, 480, 560, 880];

interface Figure {
  title: string;
  subtitle?: string;
  /** How to read the chart. */
  note?: string;
  source: string;
  /** SVG, the widest first. The page shows the widest that fits, so that no text is scaled down. */
  layouts: readonly string[];
}

export function figureMarkup({ title, subtitle, note, source, layouts }: Figure): Markup {
  const breakpoints = layouts.map(
    (svg) => BREAKPOINTS.find((each) => each >= svgWidth(svg)) ?? BREAKPOINTS.at(-1),
  );
  const drawn = layouts.map((svg, at) => {
    const isLast = at === layouts.length - 1;
    const classes =
      `${isLast ? "" : `from-${breakpoints[at]}`} ${at ? `below-${breakpoints[at - 1]}` : ""}`.trim();
    const mayScroll = isLast && svgWidth(svg) > NARROW_WIDTH;
    return markup`<div class="${classes}"${mayScroll && markup` tabindex="0"`}>${new Markup(svg)}</div>`;
  });
  return markup`<figure><figcaption><strong>${title}</strong> <span class="muted">${subtitle}</span></figcaption><div class="chart">${drawn}</div>
<div class="foot"><p>${note} ${source}</p><span class="tools"><button type="button" data-save>Save as SVG</button></span></div></figure>`;
}

/** A chart as inline SVG, so that it shows and prints with no script. One that cannot be drawn loses nothing else. */
export async function chartMarkup(
  run: Results,
  result: Result,
  chart: Chart,
  draw: DrawChart,
): Promise<Markup> {
  const own = typeof chart.title === "string" ? chart.title : "";
  const claim = claimOf(result.findings[chart.findings?.[0] ?? -1]);
  try {
    const tables = tablesUsedBy(chart, result.tables);
    return figureMarkup({
      title: claim ?? own,
      subtitle: claim && own,
      note: chart.description,
      source: sourceOf(run, [result]),
      layouts: await draw(
        chart,
        { tables },
        {
          widths: [WIDE_WIDTH, NARROW_WIDTH],
          names: namesIn(run, result),
          groups: new Map(groupNames(run, result)),
        },
      ),
    });
  } catch (error) {
    return markup`<figure><figcaption><strong>${own}</strong></figcaption><p class="failure">This chart could not be drawn: ${(error as Error).message}</p></figure>`;
  }
}

/** What a finding claims, if that is short enough for a title: its first sentence, up to the figures after a colon. */
function claimOf(finding: string | undefined): string | undefined {
  if (!finding) return undefined;
  const sentence = splitSentences(finding)[0]!.replace(/\.$/, "");
  const opening = /^([^:("]|"[^"]*")*(?=: \d)/.exec(sentence)?.[0];
  const claim = opening && countWords(opening) > 5 ? opening : sentence;
  return countWords(claim) <= MAX_TITLE_WORDS ? claim : undefined;
}
