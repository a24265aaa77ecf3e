import type { Entry, Variant } from "../config/types.js";
import type { Chart, Column, ResultTable, Row } from "../contract/output.js";
import type { Result } from "../results/types.js";
import type { Measured } from "./evidence.js";

const MOST_PANELS = 6;

/** The result of one provider that `host.each` made. */
interface VariantResult extends Variant {
  result: Result;
}

/** The results, with a chart of the estimate over each numeric key of `host.each` added to the first that it covers. */
export function withTrendCharts(
  providers: readonly Entry<"provider">[],
  all: readonly Measured[],
): Measured[] {
  const variants = all.flatMap(({ result }): VariantResult[] => {
    const [name, other] = result.providers;
    const variant = providers.find((provider) => provider.name === name)?.variant;
    return variant && other === undefined ? [{ ...variant, result }] : [];
  });
  const keys = new Map(variants.map(({ original }) => [original, numericKeyOf(original, variants)]));
  const charts = new Map<Result, Chart>();
  for (const key of new Set(keys.values())) {
    const members = variants.filter(({ original }) => keys.get(original) === key);
    const [first, second] = members.map(({ result }) => result).filter(({ status }) => status === "ok");
    const chart = key !== undefined && first && second && buildChart(key, members, first);
    if (chart) charts.set(first, chart);
  }
  return all.map((measured) => {
    const { result } = measured;
    const chart = charts.get(result);
    return chart ? { ...measured, result: { ...result, charts: [chart, ...result.charts] } } : measured;
  });
}

/** The first key whose values are numbers, and not all the same. */
function numericKeyOf(original: string, variants: readonly VariantResult[]): string | undefined {
  const own = variants.filter((variant) => variant.original === original);
  return Object.keys(own[0]!.values).find((key) => {
    const numbers = own.map(({ values }) => Number(values[key]));
    return numbers.every(Number.isFinite) && new Set(numbers).size > 1;
  });
}

const estimateOf = ({ columns }: ResultTable) => columns.find(({ estimate }) => estimate);

const hasIntervals = (table: ResultTable) =>
  !table.perImage &&
  estimateOf(table) !== undefined &&
  ["low", "high"].every((bound) => table.columns.some(({ name }) => name === bound));

const labelOf = (row: Row, columns: readonly Column[]) =>
  columns.flatMap(({ name }) => row[name] ?? []).join(", ");

/** The fewest leading text columns that tell each table's rows apart, so that a row can be followed from one to the next. */
function namingColumns(
  columns: readonly Column[],
  tables: readonly (readonly Row[])[],
): Column[] | undefined {
  const texts = columns.filter(({ type, name }) => type === "string" && name !== "provider");
  const leading = texts.filter(
    (column) => columns.indexOf(column) < columns.findIndex((each) => each.estimate),
  );
  if (leading.length === 0) return tables.every(({ length }) => length <= 1) ? [] : undefined;
  return leading
    .map((_, at) => leading.slice(0, at + 1))
    .find((naming) =>
      tables.every((rows) => new Set(rows.map((row) => labelOf(row, naming))).size === rows.length),
    );
}

function buildChart(key: string, members: readonly VariantResult[], first: Result): Chart | undefined {
  // A table that tests the providers against each other is in the first result alone.
  const isShared = (table: string) =>
    members.some(({ result }) => result !== first && table in result.tables);
  const name = [...(first.headlines ?? []).map(({ table }) => table), ...Object.keys(first.tables)].find(
    (each) => isShared(each) && hasIntervals(first.tables[each]!),
  );
  if (name === undefined) return undefined;
  const table = first.tables[name]!;
  const estimate = estimateOf(table)!;
  const tables = members.map(({ result }) => result.tables[name]?.rows ?? []);
  const naming = namingColumns(table.columns, tables);
  if (!naming) return undefined;

  const headlines = (first.headlines ?? []).filter((headline) => headline.table === name);
  const estimated = [...headlines.map(({ row }) => table.rows[row]!), ...tables.flat()].filter(
    (row) => row[estimate.name] !== null,
  );
  const labels = [...new Set(estimated.map((row) => labelOf(row, naming)))];
  const panels = labels.slice(0, MOST_PANELS);
  if (panels.length === 0) return undefined;
  // A provider with no estimate keeps its place, so that the line breaks there.
  const points = members.flatMap(({ original, values }, at) => {
    const others = Object.entries(values).flatMap(([each, value]) => (each === key ? [] : value));
    return panels.map((panel) => {
      const row = tables[at]!.find((each) => labelOf(each, naming) === panel) ?? {};
      const { [estimate.name]: value = null, low = null, high = null } = row;
      return { panel, series: [original, ...others].join(", "), x: Number(values[key]), value, low, high };
    });
  });
  const rest =
    labels.length > panels.length
      ? ` These are ${panels.length} of the ${labels.length} rows of the table ${name}.`
      : "";
  return {
    title: `${first.title}, by ${key}`,
    description: `The band joins each estimate's own 95% interval. It is no test of a trend.${rest}`,
    providers: members.flatMap(({ result }) => result.providers),
    data: { values: points },
    facet: { field: "panel", type: "nominal", title: null, sort: panels, header: { labelLimit: 280 } },
    columns: Math.min(2, panels.length),
    spec: {
      width: panels.length > 1 ? 280 : 480,
      height: panels.length > 1 ? 160 : 260,
      layer: buildLayers(key, estimate, points, headlines[0]?.neutral ?? (estimate.name === "ratio" ? 1 : 0)),
    },
  };
}

function buildLayers(
  key: string,
  estimate: Column,
  points: readonly { series: string; x: number }[],
  neutral: number,
) {
  const ticks = [...new Set(points.map(({ x }) => x))];
  const x = {
    field: "x",
    type: "quantitative",
    title: key,
    scale: { zero: false, nice: false, padding: 10 },
    // Years take no thousands comma.
    axis: {
      format: "~f",
      values: ticks.toSorted((a, b) => a - b),
      labelOverlap: "greedy",
      labelSeparation: 6,
    },
  };
  const y = (field: string) => ({
    field,
    type: "quantitative",
    title: estimate.name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`),
    scale: { zero: false },
    axis: { tickCount: 5, ...(estimate.format === "percent" && { format: "~%" }) },
  });
  const hasSeries = new Set(points.map(({ series }) => series)).size > 1;
  const color = hasSeries ? { color: { field: "series", type: "nominal", title: null } } : {};
  return [
    {
      mark: { type: "area", opacity: 0.2, aria: false },
      encoding: { x, y: y("low"), y2: { field: "high" }, ...color },
    },
    {
      mark: { type: "rule", strokeDash: [4, 3], aria: false },
      encoding: { y: { datum: neutral, type: "quantitative" } },
    },
    { mark: { type: "line", point: true }, encoding: { x, y: y("value"), ...color } },
  ];
}
