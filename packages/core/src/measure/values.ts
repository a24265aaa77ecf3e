import { ABSENT, FAILED, isValue, REFUSED, type Collection } from "../answers/collection.js";
import { messageOf } from "../base/problems.js";
import { suggest } from "../base/suggest.js";
import type { AnsweredProvider } from "../collect/collected.js";
import type { Value } from "../contract/provider.js";
import { grouped, levelKey, listed, quoted } from "../contract/text.js";
import { splitWords } from "../contract/words.js";
import { nounOf, type Selection } from "../datasets/selection.js";
import type { PlannedCoder } from "../plan/coders.js";
import { needsAnswers, type PlannedMetric } from "../plan/metrics.js";
import type { CellSource } from "../tables/column.js";

/** A value that a provider gave or a coder read, row for row with a dataset. */
export interface ValueColumn {
  name: string;
  dataset: string;
  provider: string;
  cells: readonly Value[];
}

/**
 * The metric as it meets these providers' answers: its datasets have a column for each value that is read
 * or given, and the noun that suits the answers; its coders know whether they are coding words.
 */
export async function bindAnswers(
  metric: PlannedMetric,
  providers: readonly AnsweredProvider[],
): Promise<{ metric: PlannedMetric; values: ValueColumn[] }> {
  const [provider] = providers;
  const values: ValueColumn[] = [];
  const selections: Selection[] = [];
  let ofWords = false;
  for (const selection of metric.selections) {
    const { dataset } = selection;
    const collection = needsAnswers(metric.needs) ? provider?.collections.get(dataset.name) : undefined;
    ofWords ||= collection?.labelsAreWords === true;
    let { table } = dataset;
    for (const value of collection && !collection.error
      ? metric.values.filter(({ from }) => from !== "column")
      : []) {
      const cells = value.coder
        ? await readTexts(value.coder, collection!)
        : givenValues(value.name, provider!.title, collection!);
      values.push({ name: value.name, dataset: dataset.name, provider: provider!.name, cells });
      const source = value.coder
        ? { giver: `the coder ${value.coder.name}` }
        : sourceOfValue(provider!, value.name);
      table = table.withValues(value.name, cells, source);
    }
    const config = { ...dataset.config, noun: nounOf(dataset, collection) };
    // Copying the descriptors leaves `images` unevaluated.
    const bound = Object.defineProperties({}, Object.getOwnPropertyDescriptors(dataset)) as typeof dataset;
    selections.push({ ...selection, dataset: Object.assign(bound, { table, config }) });
  }
  const coders = ofWords
    ? metric.coders.map((coder) => ({ ...coder, ofWords, codings: new Map() }))
    : metric.coders;
  return { metric: { ...metric, selections, coders }, values };
}

/** Where a provider's value was written: for saved results, in their own table and not in the dataset. */
export function sourceOfValue({ definition, tables, title }: AnsweredProvider, name: string): CellSource {
  const [saved] = definition.saved ? Object.values(tables) : [];
  if (!saved) return { giver: title };
  // An export names its columns `value.NAME`.
  const column = [name, `value.${name}`].find((each) => saved.has(each));
  return column ? saved.sourceOf(column) : { giver: title, placeOf: () => ({ file: saved.source }) };
}

/** Each distinct text is read once. A row with no text has no value. */
async function readTexts(
  { name, plugin, instance }: PlannedCoder,
  { texts, status }: Collection,
): Promise<Value[]> {
  const distinct = [...new Set(texts)].filter((text) => text !== null);
  const who = `The coder ${quoted(name)} of the plugin ${quoted(plugin)}`;
  let read: unknown;
  try {
    read = await instance.read!([...distinct]);
  } catch (error) {
    throw new Error(`${who} failed: ${messageOf(error)}`, { cause: error });
  }
  if (!Array.isArray(read) || read.length !== distinct.length || !read.every(isValue))
    throw new Error(
      `${who} must return a string, a finite number, a boolean or null for each text, in order.`,
    );
  const byText = new Map<string | null | undefined, Value>(distinct.map((text, at) => [text, read[at]!]));
  return Array.from(status, (_, row) => byText.get(texts?.[row]) ?? null);
}

function givenValues(
  name: string,
  title: string,
  { values, texts, wordCounts, status }: Collection,
): readonly Value[] {
  const own = values.get(name) ?? [...values].find(([key]) => levelKey(key) === levelKey(name))?.[1];
  if (name === "refused")
    return Array.from(status, (flags, row) =>
      flags & REFUSED ? true : flags & (FAILED | ABSENT) ? null : (own?.[row] ?? false),
    );
  if (own) return own;
  if (name === "length" && texts)
    return texts.map((text, row) => (text === null ? null : (wordCounts?.[row] ?? splitWords(text).length)));
  if (status.every((flags) => flags & FAILED)) return Array.from(status, () => null);
  throw new Error(
    `${title} gave no value ${quoted(name)}, and the dataset has no such column. ${suggest(name, [...values.keys()], "values")}`,
  );
}

/** Warns, by group, of the answers that have no value, such as the texts that a coder could not read. */
export function unreadWarnings(
  { values, selections }: PlannedMetric,
  { title, collections }: AnsweredProvider,
): string[] {
  return selections.flatMap(({ dataset, rows, groups }) => {
    const collection = collections.get(dataset.name);
    return values.flatMap(({ name, from }) => {
      if (from === "column" || !collection || !dataset.table.has(name)) return [];
      const cells = dataset.table.text(name);
      const tallies = (groups?.levels ?? [""]).map((level) => ({ level, unread: 0, total: 0 }));
      rows.forEach((row, at) => {
        if (collection.status[row]! & (FAILED | ABSENT)) return;
        const tally = tallies[groups?.codes[at] ?? 0]!;
        tally.total++;
        if (cells[row] === null) tally.unread++;
      });
      const unread = tallies.reduce((sum, each) => sum + each.unread, 0);
      if (unread === 0) return [];
      const byGroup = groups
        ? ` (${listed(
            tallies.map((each) => `${each.level} ${grouped(each.unread)} of ${grouped(each.total)}`),
            8,
          )})`
        : "";
      const what =
        from === "coder" ? `${quoted(name)} could not be read from` : `There is no value ${quoted(name)} in`;
      return `${what} ${grouped(unread)} of ${title}'s answers${byGroup}. They are left out, and count as neither a no nor a zero. \`evenhand export\` lists every answer.`;
    });
  });
}
