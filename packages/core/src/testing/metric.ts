import type { MetricDefinition, MetricInput } from "../contract/metric.js";
import type { MetricOutput } from "../contract/output.js";
import type { Plugin } from "../contract/plugin.js";
import type { Table } from "../contract/table.js";
import { quoted } from "../contract/text.js";
import { checkOutput } from "../measure/check-output.js";
import { executeAudit } from "../run/run.js";
import { Checks, expectSame } from "./checks.js";
import { STUDY } from "./simulated.js";
import { inFolder, SUBJECT } from "./stage.js";
import type { Conformance, MetricTrial } from "./types.js";

/** One call of `run`, with a copy of its input from before and from after. */
interface Call {
  before: unknown;
  after: unknown;
  output: MetricOutput;
}

export async function tryMetric(
  definition: MetricDefinition<unknown>,
  trial: MetricTrial,
): Promise<Conformance & { output: MetricOutput }> {
  const audit = {
    ...STUDY.audit,
    ...trial.audit,
    metrics: { [SUBJECT]: { ...trial.options, use: definition.id } },
  };
  return inFolder(audit, { ...STUDY.files, ...trial.files }, async (folder) => {
    const checks = new Checks("metric", definition.id);
    const { calls, error } = await observe(definition, trial, folder);
    await checks.run("answers", () => {
      if (error !== undefined && calls.length === 0) throw new Error(error);
    });
    if (calls.length === 0) checks.finish();
    const isValid = await checks.run("tables", () => {
      for (const { output } of calls) checkTables(definition, checkOutput(output).tables);
      if (error !== undefined) throw new Error(error);
    });
    await checks.run("mutation", () => {
      for (const { before, after } of calls)
        expectSame(before, after, "It changed its input, which other metrics share.");
    });
    if (!isValid) checks.finish();

    const outputs = calls.map(({ output }) => checkOutput(output));
    await checks.run("charts", () => checkCharts(outputs));
    await checks.run("determinism", async () => {
      const again = (await observe(definition, trial, folder)).calls.map(({ output }) => checkOutput(output));
      expectSame(
        outputs,
        again,
        "The same input and seed gave another result. Take random numbers from `Random`.",
      );
    });
    return { ...checks.finish(), output: outputs[0]! };
  });
}

async function observe(definition: MetricDefinition<unknown>, trial: MetricTrial, folder: string) {
  const calls: Call[] = [];
  const watched: MetricDefinition<unknown> = {
    ...definition,
    async create(options, services) {
      const metric = await definition.create(options, services);
      return {
        async run(input) {
          const before = copyOf(input);
          const output = await metric.run(input);
          calls.push({ before, after: copyOf(input), output });
          return output;
        },
      };
    },
  };
  const plugins: Plugin[] = [
    STUDY.plugin,
    ...(trial.plugins ?? []),
    { name: "under test", apiVersion: 1, metrics: [watched] },
  ];
  const { results } = await executeAudit(folder, { plugins, env: trial.env ?? {}, services: trial.services });
  return { calls, error: results.results.find(({ status }) => status !== "ok")?.error };
}

function copyOf({ tables, datasets, providers, categories }: MetricInput): unknown {
  const contents = (table: Table) =>
    Object.fromEntries(
      table.columns.map((column) => {
        const views = (["cells", "text", "numbers", "factor"] as const).map((view) => {
          try {
            return [view, table[view](column)];
          } catch {
            return [view, null]; // A column of words has no numbers.
          }
        });
        return [column, Object.fromEntries(views) as unknown];
      }),
    );
  return structuredClone({
    tables: Object.fromEntries(Object.entries(tables).map(([name, table]) => [name, contents(table)])),
    datasets: datasets.map((dataset) => ({ ...dataset, table: contents(dataset.table) })),
    providers,
    categories,
  });
}

function checkTables({ tables: declared }: MetricDefinition<unknown>, tables: MetricOutput["tables"]): void {
  for (const [name, { columns, rows }] of Object.entries(tables)) {
    const fault = (message: string) => new Error(`The table ${quoted(name)} ${message}`);
    const inverted = rows.findIndex(
      ({ low, high }) => typeof low === "number" && typeof high === "number" && low > high,
    );
    if (inverted >= 0) throw fault(`has \`low\` above \`high\` in row ${inverted + 1}.`);
    if (!declared) continue;
    if (!Object.hasOwn(declared, name)) throw fault("is not among the definition's `tables`.");
    // It may have more, such as columns that it carries over from its input.
    for (const { name: column, type } of declared[name]!) {
      if (!columns.some((each) => each.name === column && each.type === type))
        throw fault(`lacks the ${type} column ${quoted(column)} that the definition's \`tables\` promise.`);
    }
  }
}

async function checkCharts(outputs: readonly MetricOutput[]): Promise<string | undefined> {
  const charts = outputs.flatMap(({ charts = [] }) => charts);
  if (charts.length === 0) return "It drew none.";
  const { compile } = await import("vega-lite");
  for (const chart of charts) compile(chart as unknown as Parameters<typeof compile>[0]);
  return undefined;
}
