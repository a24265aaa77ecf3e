import { InputError, labelKey, listed, nearest, quoted, type Tables } from "evenhand/plugin";
import { SET_NAMES, type SetName, type WordSet } from "../../shared/words/lists.js";
import { lookupSpelling, type LookupOptions } from "../../shared/words/lookup.js";
import { wordSet, type WrittenSet } from "../../shared/words/options.js";
import { PUBLISHED } from "./published.js";

export interface Options extends LookupOptions {
  tests?: string | (string | ({ name: string } & Record<SetName, WrittenSet>))[];
  stimuli?: string;
  columns: { test: string; set: string; word: string; label?: string };
  substitute?: Record<string, string>;
  permutations: number;
  resamples: number;
}

export interface Test extends Record<SetName, WordSet> {
  name: string;
}

/** The tests to run, with their words as they are to be looked up. */
export function resolveTests(options: Options, tables: Tables): Test[] {
  const inTable = tables.stimuli ? readTestTable(options, tables) : new Map<string, Test>();
  const written =
    options.tests === undefined
      ? inTable.size
        ? [...inTable.keys()]
        : Object.keys(PUBLISHED)
      : [options.tests].flat();
  const tests = written.map((each, at): Test => {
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
      test[name] = { label: test[name].label, words };
    }
  }
  return tests;
}

function readTestTable({ columns }: Options, { stimuli }: Tables): Map<string, Test> {
  const table = stimuli!;
  const [{ levels, codes }, sets, words] = [
    table.factor(columns.test),
    table.cells(columns.set),
    table.cells(columns.word),
  ];
  const labels = columns.label ? table.text(columns.label) : [];
  const lists = new Map<number, Record<SetName, { label?: string; words: string[] }>>();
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
    if (!lists.has(code))
      lists.set(code, { X: { words: [] }, Y: { words: [] }, A: { words: [] }, B: { words: [] } });
    const list = lists.get(code)![name!];
    list.words.push(words[row]!);
    list.label ??= labels[row] ?? undefined;
  });
  return new Map(
    [...lists].map(([code, own]) => {
      const named = (name: SetName) =>
        own[name].label ? { label: own[name].label, words: own[name].words } : wordSet(own[name].words);
      return [
        labelKey(levels[code]!),
        { name: levels[code]!, X: named("X"), Y: named("Y"), A: named("A"), B: named("B") },
      ];
    }),
  );
}
