/** Draws a page's charts, on this thread or another. It loads Vega only when there is one to draw. */
import type { Chart, Result } from "@evenhand/core/results";
import pLimit from "p-limit";
import type { LayoutOptions } from "./layout-request.js";

/** Gives a chart's layouts as SVG. Its arguments are plain data, which can be sent to another thread. */
export type DrawChart = (
  chart: Chart,
  result: Pick<Result, "tables">,
  options: LayoutOptions,
) => Promise<string[]>;

// Vega numbers the ids in its SVG from one counter, so the same page needs its charts drawn in the same order.
const inTurn = pLimit(1);

export const loadChartLibrary = () => import("./svg.js");

/** Draws on this thread, one chart at a time, in the order of the calls. */
export const drawChart: DrawChart = (...request) =>
  inTurn(async () => (await loadChartLibrary()).renderLayouts(...request));
