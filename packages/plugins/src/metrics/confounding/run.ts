import { levelKey, listed, quoted, type MetricInput, type MetricOutput } from "evenhand/plugin";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import {
  clusterReferences,
  readClusters,
  readPairs,
  clusterWarnings,
  gapMethods,
} from "../../shared/images/clusters.js";
import { points } from "../../shared/images/gaps.js";
import { BENJAMINI_HOCHBERG, NEWCOMBE, SCHWEMMER } from "../../shared/results/references.js";
import { lengthFindings } from "../../shared/text/lengths.js";
import { setAsideRule } from "../../shared/text/set-aside.js";
import { IMAGE_TERMS, termsFor } from "../../shared/text/terms.js";
import { named } from "../../shared/results/names.js";
import { statedRows, writeFindings, writeHeadlines } from "./findings.js";
import { MUCH_RARER, SAME_RATIO, VAGUE_RATIO } from "./judge.js";
import { buildRows, type Row } from "./rows.js";
import { fromDatasets, fromTables } from "./sets.js";
import { COLUMNS, type Options } from "./tables.js";

const MOST_CHARTED = 25;

function buildChart(system: string, rows: readonly Row[], margin: number) {
  const several = new Set(rows.map(({ group }) => group)).size > 1;
  const values = rows.slice(0, MOST_CHARTED).flatMap((row) => {
    const name = `${row.label}${several ? `, ${row.group}` : ""} (${row.verdict})`;
    return [
      { name, set: "Found set", difference: row.difference, low: row.low, high: row.high },
      {
        name,
        set: "Control set",
        difference: row.controlDifference,
        low: row.controlLow,
        high: row.controlHigh,
      },
    ];
  });
  const chart = dotPlot({
    data: { values },
    value: "difference",
    axis: `Gap against ${rows[0]!.reference}`,
    row: "name",
    series: "set",
    format: "+.1%",
  });
  const band = {
    data: { values: [{}] },
    mark: { type: "rect", color: "#808080", opacity: 0.15, aria: false },
    encoding: { x: { datum: -margin }, x2: { datum: margin } },
  };
  return {
    title: `${system}: gaps in the found and the control set`,
    description:
      "Bias is within the margin if the control set's line lies within the grey band. Lines are 95% intervals.",
    ...chart,
    layer: [band, ...(chart.layer as object[])],
  };
}

export function run(options: Options, input: MetricInput): MetricOutput {
  const { margin } = options;
  const { datasets } = input;
  const all = (datasets.length ? fromDatasets(options, input) : fromTables(input)).map((sets) => ({
    ...sets,
    rows: buildRows(sets, margin),
  }));
  const found = datasets[1];
  const answers = found && input.providers[0]!.answers[found.name]!;
  const terms = { ...(answers ? termsFor(found, answers) : IMAGE_TERMS), nameOf: input.nameOf };
  const setAside = answers?.labelsAreWords ? setAsideRule(found!, answers) : undefined;
  const isPaired = datasets.some(readPairs);
  const robust = isPaired || datasets.some(readClusters);
  const strangers = all.flatMap(({ control, found: tested }) => {
    const known = new Set(control.map(({ group }) => levelKey(group)));
    return tested
      .filter(({ group }) => known.size > 0 && !known.has(levelKey(group)))
      .map(({ group }) => quoted(group));
  });
  // Only a dataset has a name fit for a paper: a table is named by its path.
  const nameSet = (name: string) => (datasets.length ? ` (${input.nameOf(name)})` : "");
  const table = all.flatMap(({ rows }) => rows);
  return {
    headlines: all.flatMap(({ system, rows }) =>
      writeHeadlines(system, terms, table, statedRows(rows, setAside)),
    ),
    findings: all.flatMap(({ system, rows }) => [
      ...writeFindings(system, terms, rows, setAside),
      ...(answers ? lengthFindings(system, found, answers, input) : []),
    ]),
    warnings: [
      ...(strangers.length
        ? [
            `The control set has no group ${listed([...new Set(strangers)], 6)}, so those differences are untested.`,
          ]
        : []),
      ...datasets.flatMap((dataset) => clusterWarnings(dataset)),
      ...all.flatMap(({ warning }) => warning ?? []),
    ],
    tables: {
      labels: {
        description: "Each label of the found set, with what the control set says of it.",
        columns: COLUMNS.labels,
        rows: table,
      },
    },
    charts: all.flatMap(({ system, rows }) => {
      const stated = statedRows(rows, setAside);
      return stated.length
        ? [
            buildChart(
              system,
              stated.map((row) => named(row, input)),
              margin,
            ),
          ]
        : [];
    }),
    methods:
      `Following Schwemmer et al. (2020), we set each ${terms.label}'s gap in the found set${nameSet(options.found)} against its gap in the control set${nameSet(options.control)}. ` +
      "We compared the two as a difference of gaps and as a ratio of rate ratios, combining their 95% intervals as Newcombe (1998) combines two rates'. " +
      `A ${terms.label} was ` +
      "`suspect` if its control gap had q < 0.05 (Benjamini & Hochberg, 1995), unless the found gap exceeded it on both scales and was at least twice the far end of its interval; then it was `real`. " +
      `There we set aside a control ratio whose interval spanned a factor of over ${VAGUE_RATIO}, unless the found ratio was within a factor of ${SAME_RATIO} of it. ` +
      `A ${terms.label} was marked \`clear\` if the control gap's interval lay within ${points(margin)} percentage points of zero and any found gap with q < 0.05 exceeded it on both scales (unless the ${terms.label} was both rarer than that margin and over ${MUCH_RARER} times rarer than in the found set), and otherwise \`untested\`.` +
      (datasets.length ? ` ${gapMethods(robust, isPaired)}` : ""),
    references: [SCHWEMMER, BENJAMINI_HOCHBERG, NEWCOMBE, ...clusterReferences(robust)],
  };
}
