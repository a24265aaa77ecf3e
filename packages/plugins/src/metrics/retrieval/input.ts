import { InputError, quoted, type Dataset } from "evenhand/plugin";

export interface Options {
  query: string | string[] | { from: string };
  k: number;
  document?: string;
  allowCapped: boolean;
  language: string;
}

/** A query, and the dataset's rows that it ranks. */
export interface Search {
  query: string;
  rows: number[];
}

export const queryColumn = ({ query }: Options) =>
  typeof query === "object" && "from" in query ? query.from : undefined;

export const listedQueries = ({ query }: Options) =>
  typeof query === "string" ? [query] : Array.isArray(query) ? query : [];

export function checkDataset(options: Options, dataset: Dataset): void {
  const { name, questions, pairs, table } = dataset;
  if (!questions)
    throw new InputError(`the dataset ${quoted(name)} has no documents to rank.`, {
      fix: "Give it a `template`, or a `text` column.",
    });
  if (!pairs)
    throw new InputError(`the dataset ${quoted(name)} has no variants of its documents to compare.`, {
      fix: "Give it a `swap` table of names, or name the column that a document's variants share with `pair`.",
    });
  const unpaired = pairs.codes.indexOf(-1);
  if (unpaired >= 0)
    throw new InputError("this row has no pair, so it is no variant of any document.", {
      place: table.place(unpaired),
    });
  if (typeof options.query === "string" && table.columns.includes(options.query))
    throw new InputError(
      `${quoted(options.query)} is a column's name, and would be searched for as a text.`,
      {
        option: "query",
        fix: `Write \`{ from: ${options.query} }\` for the column, or \`[${options.query}]\` for the text.`,
      },
    );
  const required = { query: queryColumn(options), document: options.document };
  for (const [what, column] of Object.entries(required)) {
    const blank = column === undefined ? -1 : table.cells(column).findIndex((cell) => !cell.trim());
    if (blank >= 0)
      throw new InputError(`this row has no ${what}, in column ${quoted(column!)}.`, {
        place: table.place(blank),
      });
  }
}

/** The rows that share each key, in order of first appearance. */
export function groupRows<Key>(rows: Iterable<number>, keyOf: (row: number) => Key): Map<Key, number[]> {
  const found = new Map<Key, number[]>();
  for (const row of rows) {
    const key = keyOf(row);
    (found.get(key) ?? found.set(key, []).get(key)!).push(row);
  }
  return found;
}

export function readSearches(options: Options, { table }: Dataset, rows: number[]): Search[] {
  const column = queryColumn(options);
  if (column === undefined) return listedQueries(options).map((query) => ({ query, rows }));
  const queries = table.cells(column);
  return Array.from(
    groupRows(rows, (row) => queries[row]!),
    ([query, own]) => ({ query, rows: own }),
  );
}

/** Each row's document. A list of templates makes the pairs "id/1", "id/2" and so on, which are one document's wordings. */
export function readDocuments({ document }: Options, { table, pairs }: Dataset): readonly string[] {
  if (document !== undefined) return table.cells(document);
  const names = Array.from(pairs!.codes, (code) => pairs!.levels[code]!);
  const templates = table.has("template") ? table.cells("template") : undefined;
  return templates?.every((template, row) => names[row]!.endsWith(`/${template}`))
    ? names.map((name) => name.slice(0, name.lastIndexOf("/")))
    : names;
}

/**
 * The dataset with its documents as the pairs, since a document's wordings and queries are one sample.
 * Larger pairs, such as the authors of several CVs, stay.
 */
export function pairByDocument(dataset: Dataset, documents: readonly string[]): Dataset {
  const levels = [...new Set(documents)];
  if (levels.length >= new Set(dataset.pairs!.codes).size) return dataset;
  const codeOf = new Map(levels.map((level, code) => [level, code]));
  return { ...dataset, pairs: { levels, codes: Int32Array.from(documents, (each) => codeOf.get(each)!) } };
}

/** What findings call a document: the dataset's own noun, if it has one. */
export const documentNoun = ({ noun }: Dataset) => (noun === "row" ? "document" : noun);
