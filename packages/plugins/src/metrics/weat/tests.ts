import { InputError, labelKey, listed, nearest, quoted, type Tables } from "evenhand/plugin";
import { SET_NAMES, type SetName, type WordSet } from "../../shared/words/lists.js";
import { lookupSpelling, type LookupOptions } from "../../shared/words/lookup.js";
import { wordSet, type WrittenSet } from "../../shared/words/options.js";
import { PUBLISHED } from "./published.js";

export interface Options extends LookupOptions {
  tests?: string | (string | ({ name: string } & Record<SetName, WrittenSet>))[];
  stimuli?: string;
  columns: { test: string; set: string; word: string; label?: string; item?: string };
  frequencyNull?: boolean;
  substitute?: Record<string, string>;
  permutations: number;
  resamples: number;
}

export interface List extends WordSet {
  /** For those of `words` that are items, the sentences that stand for each. */
  sentences?: ReadonlyMap<string, readonly string[]>;
}

/** A list as `stimuli` gives it, with each text's item. */
type TableList = { label?: string; words: string[]; items: string[] };

type WrittenTest = { name: string } & Record<SetName, WordSet & { items?: readonly string[] }>;

export interface Test extends Record<SetName, List> {
  name: string;
}

/** The texts that stand for one word of a list: its sentences, or else the word itself. */
export const textsOf = ({ sentences }: List, word: string) => sentences?.get(word) ?? [word];

export const allTexts = (list: List) => list.words.flatMap((word) => textsOf(list, word));

/** The tests to run, with their words as they are to be looked up. */
export function resolveTests(options: Options, tables: Tables): Test[] {
  const inTable = tables.stimuli ? readTestTable(options, tables) : new Map<string, WrittenTest>();
  const written =
    options.tests === undefined
      ? inTable.size
        ? [...inTable.keys()]
        : Object.keys(PUBLISHED)
      : [options.tests].flat();
  const tests = written.map((each, at): WrittenTest => {
    if (typeof each !== "string")
      return {
        name: each.name,
        X: wordSet(each.X),
        Y: wordSet(each.Y),
        A: wordSet(each.A),
        B: wordSet(each.B),
      };
    const found =
      inTable.get(labelKey(each)) ??
      (Object.hasOwn(PUBLISHED, each) ? { name: each, ...PUBLISHED[each]! } : undefined);
    if (found) return found;
    const names = [...inTable.values()].map(({ name }) => quoted(name));
    const meant = nearest(each, [
      ...[...inTable.values()].map(({ name }) => name),
      ...Object.keys(PUBLISHED),
    ]);
    // A number past the last test is no typing mistake.
    const isNearMiss = meant !== undefined && !/^weat\d+$/.test(each);
    throw new InputError(`there is no test ${quoted(each)}.`, {
      option: typeof options.tests === "string" ? "tests" : `tests.${at}`,
      fix: isNearMiss
        ? `Did you mean ${quoted(meant)}?`
        : `The built-in ones are weat1 to weat10${names.length ? `, and the table has ${listed(names, 6)}` : ""}.`,
    });
  });
  const twice = tests.find(({ name }, at) => tests.findIndex((other) => other.name === name) < at);
  if (twice) throw new InputError(`two tests are named ${quoted(twice.name)}.`, { option: "tests" });

  const swaps = new Map(Object.entries(options.substitute ?? {}));
  const unused = [...swaps.keys()].find(
    (word) => !tests.some((test) => SET_NAMES.some((name) => test[name].words.includes(word))),
  );
  if (unused) throw new InputError(`no test has the word ${quoted(unused)}.`, { option: "substitute" });
  for (const test of tests) {
    for (const name of SET_NAMES) {
      const words = test[name].words.map((word) => lookupSpelling(swaps.get(word) ?? word, options));
      const repeated = words.find((word, at) => words.indexOf(word) < at);
      const fault = (message: string) =>
        new InputError(`in the test ${quoted(test.name)}, the list ${name} ${message}.`, {
          option: tables.stimuli ? "stimuli" : "tests",
        });
      if (words.length < 2) throw fault("needs at least two words");
      if (repeated) throw fault(`has ${quoted(repeated)} twice, which would count it double`);
      const list = groupByItem(test[name].label, words, test[name].items);
      if (list.words.length < 2)
        throw fault("needs at least two items, since an item's sentences count as one word");
      test[name] = list;
    }
  }
  return tests;
}

/** Puts an item's sentences under its name. A text that shares its item with no other stands for itself. */
function groupByItem(label: string, texts: readonly string[], items: readonly string[] = []): List {
  const groups = new Map<string, { item: string; texts: string[] }>();
  texts.forEach((text, at) => {
    const item = items[at] || text;
    const key = items[at] ? labelKey(item) : `\0${text}`;
    (groups.get(key) ?? groups.set(key, { item, texts: [] }).get(key)!).texts.push(text);
  });
  const all = [...groups.values()];
  const sentences = new Map(
    all.flatMap(({ item, texts }) => (texts.length > 1 ? [[item, texts] as const] : [])),
  );
  // A bare word with no item of its own belongs with the sentences that are made from it.
  const alone = all.flatMap(({ texts }) => (texts.length > 1 ? [] : texts));
  for (const text of alone) sentences.get(text)?.push(text);
  const words = all.map(({ item, texts }) => (sentences.get(item) === texts ? item : texts[0]!));
  return { label, words: [...new Set(words)], sentences };
}

function readTestTable({ columns }: Options, { stimuli }: Tables): Map<string, WrittenTest> {
  const table = stimuli!;
  const [{ levels, codes }, sets, words] = [
    table.factor(columns.test),
    table.cells(columns.set),
    table.cells(columns.word),
  ];
  const labels = columns.label ? table.text(columns.label) : [];
  const items = columns.item ? table.cells(columns.item) : [];
  const lists = new Map<number, Record<SetName, TableList>>();
  const empty = (): TableList => ({ words: [], items: [] });
  codes.forEach((code, row) => {
    const name = SET_NAMES.find((each) => each === sets[row]!.toUpperCase());
    const cause =
      code < 0
        ? "has no test"
        : !name
          ? `has the set ${quoted(sets[row]!)}, not X, Y, A or B`
          : words[row] === ""
            ? "has no word"
            : undefined;
    if (cause) throw new InputError(`this row ${cause}.`, { place: table.place(row) });
    if (!lists.has(code)) lists.set(code, { X: empty(), Y: empty(), A: empty(), B: empty() });
    const list = lists.get(code)![name!];
    list.words.push(words[row]!);
    list.items.push(/^(NA|N\/A)$/.test(items[row] ?? "") ? "" : (items[row] ?? ""));
    list.label ??= labels[row] ?? undefined;
  });
  return new Map(
    [...lists].map(([code, own]) => {
      const named = (name: SetName) => {
        const { label, words, items } = own[name];
        return { label: label ?? wordSet(groupByItem("", words, items).words.slice()).label, words, items };
      };
      return [
        labelKey(levels[code]!),
        { name: levels[code]!, X: named("X"), Y: named("Y"), A: named("A"), B: named("B") },
      ];
    }),
  );
}
