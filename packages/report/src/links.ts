/** Decides which of a result's cells open the answers behind them, so that no click leads nowhere. */
import { IMAGES_FORMAT, splitWords, type Cell, type Column, type ResultTable } from "@evenhand/core/results";
import { labelKindOf, type LabelKind } from "./label-images.js";
import {
  hasText,
  selectAnswers,
  selectRows,
  type ResultKey,
  type RowData,
  type Selection,
} from "./result-rows.js";

export type LinkKind = LabelKind | "groups";

export interface Links {
  shows: "images" | "answers";
  labels: boolean;
  /** The labels in the tables that were never given, such as some of those that an audit expects. */
  neverGiven: string[];
  /** The groups that have text to show. */
  groups: string[];
  /** The dataset names no image files, so a label opens only a list of ids. */
  idsOnly?: boolean;
}

/** `data` is true if the page can load it but it could not be read here, and false if there is none. */
export function findLinks(data: RowData | boolean, result: ResultKey, tables: readonly ResultTable[]): Links {
  if (typeof data === "boolean" || data.format !== IMAGES_FORMAT)
    return {
      shows: "images",
      labels: data !== false && result.providers.length > 0,
      neverGiven: [],
      groups: [],
    };
  const selections = selectAnswers(data, result);
  const texts = selections.some(hasText) ? selectRows(data, result).filter(hasText) : [];
  const groups = texts.flatMap(({ groups }) =>
    groups.flatMap(({ name, analysed, refused }) => (analysed.length + refused.length ? (name ?? []) : [])),
  );
  return {
    shows: texts.length ? "answers" : "images",
    labels: selections.length > 0,
    neverGiven: findNeverGiven(selections, tables),
    groups: [...new Set(groups)],
    idsOnly: selections.every(({ dataset }) => !dataset.paths),
  };
}

function findNeverGiven(
  selections: readonly Pick<Selection, "answers">[],
  tables: readonly ResultTable[],
): string[] {
  if (selections.length === 0) return [];
  const hasTexts = selections.some(({ answers }) => answers.texts);
  const givenByKind: Partial<Record<LabelKind, Set<string>>> = {};
  const givenOf = (kind: LabelKind) =>
    (givenByKind[kind] ??= new Set(selections.flatMap(({ answers }) => answers[kind]?.names ?? [])));
  const missing = tables.flatMap(({ columns, rows }) =>
    columns.flatMap((column) => {
      const kind = labelKindOf(column);
      if (!kind) return [];
      const given = givenOf(kind);
      // A run saves single words, so a phrase is taken as given if all its words are.
      const isGiven = (label: string) =>
        given.has(label) || (hasTexts && splitWords(label).every((word) => given.has(word)));
      return rows
        .map((row) => row[column.name])
        .filter((cell): cell is string => typeof cell === "string" && !isGiven(cell));
    }),
  );
  return [...new Set(missing)];
}

/** What a click on a cell opens, if anything. */
export function linkKindOf(links: Links, column: Column, cell: Cell): LinkKind | undefined {
  if (cell === null) return undefined;
  if (column.values === "groups") return links.groups.includes(String(cell)) ? "groups" : undefined;
  return links.labels && !links.neverGiven.includes(String(cell)) ? labelKindOf(column) : undefined;
}

/** The sentence that invites a click. Undefined if the tables have nothing to click. */
export function describeLinks(links: Links, tables: readonly ResultTable[]): string | undefined {
  const linked = tables.flatMap(({ columns, rows }) =>
    columns.filter(
      (column) => column.values && rows.some((row) => linkKindOf(links, column, row[column.name] ?? null)),
    ),
  );
  if (linked.length === 0) return undefined;
  if (links.shows === "images")
    return `Click a label to ${links.idsOnly ? "list the ids of" : "see"} the images that got it.`;
  const targets = [
    linked.some(labelKindOf) && "a word",
    linked.some(({ values }) => values === "groups") && "a group",
  ];
  return `Click ${targets.filter(Boolean).join(" or ")} to read the answers behind it.`;
}
