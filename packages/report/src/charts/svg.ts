import type { Chart, Result } from "@evenhand/core/results";
import * as vega from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { compile, type TopLevelSpec } from "vega-lite";
import { tablesUsedBy, type LayoutOptions } from "./layout-request.js";
import { fitToWidth, makeAdjustable } from "./layout.js";
import { svgWidth, textWidth, THEME } from "./theme.js";

interface TextMetrics {
  width(item: { fontSize?: number; fontWeight?: string }, text?: string | number): number;
}

// Vega's own estimate of a text's width is 50% too large, which leaves a gap beside every axis.
(vega as unknown as { textMetrics: TextMetrics }).textMetrics.width = (item, text) =>
  textWidth(String(text ?? ""), item.fontSize ?? 11) * (item.fontWeight === "bold" ? 1.08 : 1);

const rejectLoad = () =>
  Promise.reject(
    new Error("a chart may draw only its result's tables, and may not load or link to anything"),
  );

/**
 * A deep copy that Vega can draw. It looks some values up in plain objects, and reads "if" in an
 * expression as a keyword, so a group or label called "constructor" gets an invisible last character.
 */
function escapeReservedNames<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value), (_key, each: unknown) =>
    typeof each === "string" && (each in Object.prototype || each === "if") ? `${each}\u200b` : each,
  ) as Value;
}

/**
 * Draws a chart for each of some widths, the widest first, but for those that the last layout already fits.
 * A spec may come from anyone's results file, so it can load nothing and is never run as code.
 */
export async function renderLayouts(
  chart: Chart,
  { tables }: Pick<Result, "tables">,
  { widths, names = new Map(), groups = names }: LayoutOptions,
): Promise<string[]> {
  // The page sets the title and caption as text of its own.
  const { title, description: _caption, findings: _findings, providers: _providers, ...rest } = chart;
  const used = new Map(Object.entries(tablesUsedBy(rest, tables)));
  const errors: unknown[] = [];
  const logger = vega.logger(vega.Error, undefined, (_method, _level, [first]) => void errors.push(first));

  const lite = { ...rest, title: typeof title === "string" ? undefined : title } as unknown as TopLevelSpec;
  const { spec } = compile(escapeReservedNames(lite), { config: THEME, logger });
  // Links and URLs are rejected here, since an error from Vega's loader cannot be caught.
  if (/"(href|url)":/.test(JSON.stringify(spec))) await rejectLoad();
  const plotWidths = makeAdjustable(spec, names, groups);
  for (const data of spec.data ?? []) {
    const table = used.get(data.name);
    if (table) Object.assign(data, { values: escapeReservedNames(table.rows) });
  }
  const view = new vega.View(vega.parse(spec, undefined, { ast: true }), {
    renderer: "none",
    expr: expressionInterpreter,
    loader: { load: rejectLoad, sanitize: rejectLoad, http: rejectLoad, file: rejectLoad },
    logger,
  });
  try {
    const layouts: string[] = [];
    let svg = await view.toSVG();
    for (const width of widths) {
      if (svgWidth(svg) > width) svg = await fitToWidth(view, plotWidths, width);
      else if (layouts.length) continue;
      // A strict content security policy allows no style attribute, and the layouts of one page need ids of their own.
      layouts.push(
        svg
          .replace(/^(<svg[^>]*?) style="[^"]*"/, "$1")
          .replace(/( id="|="url\(#)(?=clip|gradient)/g, `$1layout${layouts.length}-`),
      );
    }
    if (errors.length) throw errors[0] instanceof Error ? errors[0] : new Error(String(errors[0]));
    return layouts;
  } finally {
    view.finalize();
  }
}
