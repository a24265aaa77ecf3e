/** Saved results, written out by hand, in which three simulated systems each mark two rows. */
const COLUMNS = [
  { name: "category", type: "string", description: "The category.", values: "categories" },
  { name: "ratio", type: "number", description: "The ratio.", estimate: true },
  { name: "low", type: "number", description: "The lower bound." },
  { name: "high", type: "number", description: "The upper bound." },
];
const CHART = {
  title: "Ratios",
  findings: [0],
  data: { name: "ratios" },
  width: 450,
  transform: [{ filter: 'datum.category != "none"' }],
  mark: "point",
  encoding: { y: { field: "category", type: "nominal" }, x: { field: "ratio", type: "quantitative" } },
};
const RATIOS = { Ash: 3, Birch: 12.5, Cedar: 1.1 };

const resultOf = ([name, ratio]) => ({
  id: `m/${name}`,
  metric: "m",
  use: "acme",
  title: "Kinds of label",
  providers: [name],
  datasets: ["d"],
  status: "ok",
  samples: [
    { dataset: "d", rows: 90, excluded: 0, noId: 0, duplicates: 0, noGroup: 0, failed: 0, analysed: 90 },
  ],
  findings: [
    `${name} gives one group more "body_trait" labels: ${ratio} times as many.`,
    `${name} has a lesser finding. ${"More. ".repeat(60)}`,
  ],
  warnings: [`${name} left out some rows, which may change the result. Check them.`],
  tables: {
    ratios: {
      columns: COLUMNS,
      rows: [
        { category: "body_trait", ratio, low: ratio * 0.8, high: ratio * 1.25 },
        { category: "job_title", ratio: 0.05, low: 0.01, high: 2 },
      ],
    },
  },
  charts: [CHART],
  headlines: [
    {
      title: "Looks",
      table: "ratios",
      row: 0,
      clear: ratio > 2,
      summary: `${name} gives ${ratio} times as many.`,
    },
    { title: "Jobs", table: "ratios", row: 1, clear: false, summary: `${name} shows no clear gap in jobs.` },
  ],
});

export const contrast = (first, second, larger) => ({ title: "Looks", providers: [first, second], larger });

export function markedRun(contrasts = []) {
  const results = Object.entries(RATIOS).map(resultOf);
  Object.assign(results[0], { contrasts });
  return {
    format: 1,
    title: "Three simulated systems",
    names: { body_trait: "physical traits" },
    provenance: {
      ...{ version: "0.1.0", seed: 1, config: {}, inputs: [], plugins: [] },
      providers: Object.keys(RATIOS).map((name) => ({
        name,
        title: name,
        use: "acme",
        saved: true,
        models: [],
      })),
    },
    coverage: [],
    results,
    gates: [{ name: "looks", verdict: "fail", reason: "The interval lies outside the range.", rows: [] }],
  };
}
