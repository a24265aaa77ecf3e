import {
  compareText,
  counted,
  InputError,
  labelKey,
  levelKey,
  quoted,
  type OptionSchema,
  type Table,
} from "evenhand/plugin";
import { unescapeFormula } from "./exported-cell.js";
import { encodingOption, fileColumn, sheetOption } from "./table-options.js";

export interface CodebookOptions {
  columns: { label: string; category: string | string[]; coder?: string };
}

/** What each coder said of one label. */
export interface CodedLabel {
  label: string;
  /** Categories by coder, each in one spelling throughout the codebook. */
  answers: Map<string, string>;
}

export interface Codebook {
  /** A codebook that names no coder has one, with an empty name. */
  coders: string[];
  categories: string[];
  /** By label key. */
  labels: Map<string, CodedLabel>;
  warnings: string[];
}

const MOST_CONFLICTS_SHOWN = 5;

export const codebookOptions: OptionSchema = {
  type: "object",
  required: ["file"],
  properties: {
    file: {
      type: "string",
      description: "The table. With no header row, it must have just two columns: label, then category.",
      "x-evenhand": { role: "table", headerless: true },
    },
    sheet: sheetOption,
    encoding: encodingOption("file"),
    columns: {
      type: "object",
      default: {},
      description: "The table's column names.",
      properties: {
        label: fileColumn("label", "The column of labels."),
        category: {
          ...fileColumn("category", "The column of categories; or a list, with a column for each coder."),
          type: ["string", "array"],
          items: { type: "string" },
          minItems: 1,
          uniqueItems: true,
        },
        coder: fileColumn("coder", "Who gave the category, if there is a row for each coder's answer.", true),
      },
    },
  },
};

/** Reads one coder's table, or several coders' with a row or a column each. */
export function readCodebook(table: Table, columns: CodebookOptions["columns"]): Codebook {
  const wide = [columns.category].flat();
  const cells = wide.map((column) => table.text(column));
  const who = wide.length === 1 && columns.coder !== undefined ? table.cells(columns.coder) : undefined;
  const isNamed = who?.some(Boolean) === true;
  const [coders, categories] = [new FirstSpellings(levelKey), new FirstSpellings(labelKey)];
  const labels = new Map<string, CodedLabel>();
  const firstRows = new Map<string, number>();
  const faults: InputError[] = [];
  const incomplete: number[] = [];
  table.text(columns.label).forEach((text, row) => {
    if (!text || cells.every((column) => !column[row])) return void incomplete.push(row);
    const place = table.place(row);
    const label = unescapeFormula(text);
    if (isNamed && !who[row])
      return void faults.push(
        new InputError(`this answer for ${quoted(label)} names no coder.`, {
          place,
          fix: `Fill in the column ${quoted(columns.coder!)}.`,
        }),
      );
    const key = labelKey(label);
    const { answers } = labels.get(key) ?? labels.set(key, { label, answers: new Map() }).get(key)!;
    cells.forEach((column, at) => {
      if (!column[row]) return;
      const coder = coders.of(wide.length > 1 ? wide[at]! : (who?.[row] ?? ""));
      const category = categories.of(column[row]);
      const earlier = answers.get(coder);
      if (earlier === undefined) {
        answers.set(coder, category);
        firstRows.set(`${key}\0${coder}`, row);
      } else if (earlier !== category) {
        const { line } = table.place(firstRows.get(`${key}\0${coder}`)!);
        faults.push(
          new InputError(
            `${quoted(label)} is coded ${quoted(category)} here${coder && ` by ${coder}`}, but ${quoted(earlier)} ${line ? `on line ${line}` : "earlier"}.`,
            {
              place,
              fix: coder
                ? "Keep one answer for each coder and label."
                : "Give each label one category, or name the column of coders with `columns.coder`. Labels come first in a codebook with no header.",
            },
          ),
        );
      }
    });
  });
  if (faults.length) throw new AggregateError(faults.slice(0, MOST_CONFLICTS_SHOWN));
  if (labels.size === 0)
    throw new InputError(`no row of ${table.source} has both a label and a category.`, { option: "file" });
  const warnings = wide
    .filter((_, at) => !cells[at]!.some(Boolean))
    .map((column) => `${table.source}: the column ${quoted(column)} has no answers.`);
  if (incomplete.length) {
    const { line } = table.place(incomplete[0]!);
    warnings.push(
      `${table.source}: left out ${counted(incomplete.length, "row")} with no label or no category${line ? ` (first on line ${line})` : ""}.`,
    );
  }
  return { coders: coders.sorted(), categories: categories.sorted(), labels, warnings };
}

/** The category that most coders gave, or null for a tie, and how many gave it. */
export function majorityVote({ answers }: CodedLabel): { category: string | null; votes: number } {
  const counts = new Map<string, number>();
  for (const category of answers.values()) counts.set(category, (counts.get(category) ?? 0) + 1);
  const [first, second] = [...counts].sort((a, b) => b[1] - a[1]);
  return { category: first![1] === second?.[1] ? null : first![0], votes: first![1] };
}

/** Gives names that share a key the spelling that came first. */
class FirstSpellings {
  private readonly spellings = new Map<string, string>();

  constructor(private readonly keyOf: (name: string) => string) {}

  of(name: string): string {
    const key = this.keyOf(name);
    return this.spellings.get(key) ?? this.spellings.set(key, name).get(key)!;
  }

  sorted(): string[] {
    return [...this.spellings].sort(([a], [b]) => compareText(a, b)).map(([, name]) => name);
  }
}
