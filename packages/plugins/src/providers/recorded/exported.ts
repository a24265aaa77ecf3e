import {
  InputError,
  levelKey,
  quoted,
  type Annotation,
  type Answer,
  type Label,
  type Table,
} from "evenhand/plugin";
import { IMAGE_CAPABILITIES } from "../../shared/providers/features.js";
import { unescapeFormula } from "../../shared/exported-cell.js";
import { otherColumns } from "./columns.js";
import { indexEntries } from "./entries.js";
import { refuseParallelSets } from "./parallel.js";
import type { Saved } from "./saved.js";
import { readScores } from "./scores.js";
import type { TableOptions } from "./table.js";
import { twoAnswers } from "./texts.js";
import { readValues, valuesAt } from "./values.js";

const STATUSES = ["answered", "absent", "failed", "refused"] as const;
const VALUE_PREFIX = "value.";

/** Whether `evenhand export` wrote this table, even if columns have been removed since. Another table's `status` has other values. */
export function isExport(table: Table): boolean {
  if (!table.has("status")) return false;
  return (
    (table.has("feature") && table.has("capped")) ||
    table.factor("status").levels.some((level) => levelKey(level) === "answered")
  );
}

type Lists = Partial<Record<(typeof IMAGE_CAPABILITIES)[number], Label[]>>;

/** Gives a row's cell as `read` makes it, which sees each distinct one once. */
function cellReader<Value>(
  table: Table,
  column: string,
  read: (cell: string) => Value,
): (row: number) => Value {
  const { levels, codes } = table.interned(column);
  const values = levels.map(read);
  return (row) => values[codes[row]!]!;
}

export function readExport(
  table: Table,
  { columns, scale, where = {} }: TableOptions,
  warn: (message: string) => void,
): Saved {
  const entries = indexEntries(table, columns);
  // One export has one model and time for each image. Several, put into one table, do not.
  refuseParallelSets(entries, {
    candidates: otherColumns(table, [...Object.values(columns), "feature", "status", "capped", "error"]),
    lists: false,
    chosen: Object.keys(where),
    warn,
  });
  const optional = (column: string, row: number) => {
    const cell = table.has(column) ? table.cell(column, row) : "";
    return cell === "" || table.isMissing(cell) ? undefined : unescapeFormula(cell);
  };
  const [idAt, nameAt] = [
    cellReader(table, columns.id, unescapeFormula),
    cellReader(table, columns.label, unescapeFormula),
  ];
  const scores = columns.score ? readScores(table, columns.score, entries.ids, scale ?? 1) : undefined;
  const choice = <Value extends string>(column: string, allowed: readonly Value[], otherwise?: Value) => {
    const found = table.has(column)
      ? cellReader(table, column, (cell) => allowed.find((value) => value === levelKey(cell)))
      : () => otherwise;
    return (row: number): Value => {
      const value = found(row);
      if (value) return value;
      throw new InputError(
        `the ${column} ${quoted(table.cell(column, row))} is not one of ${allowed.join(", ")}.`,
        {
          place: table.place(row),
        },
      );
    };
  };
  const statusAt = choice("status", STATUSES);
  const { hasText, values } = readReplyColumns(table);
  const hasReplies = hasText || values.size > 0;
  const featureAt = choice("feature", IMAGE_CAPABILITIES, "labels");
  const replyAt = (row: number) => ({
    ...(hasText && { text: unescapeFormula(table.cell("answer", row)) }),
    ...(values.size > 0 && { values: valuesAt(values, row) }),
  });
  const cappedAt = choice("capped", ["true", "false", "1", "0"], "false");

  const answers = new Map<string, Answer | null>();
  const statuses = new Map<string, string>();
  const firstRows = new Map<string, number>();
  const features = new Set<string>();
  for (let row = 0; row < table.size; row++) {
    const id = idAt(row);
    if (id === "") throw new InputError("this row has no image id.", { place: table.place(row) });
    const status = statusAt(row);
    if ((statuses.get(id) ?? status) !== status) {
      throw new InputError(`${quoted(id)} is both ${statuses.get(id)} and ${status}.`, {
        place: table.place(row),
        fix: "Keep the rows of one export only.",
      });
    }
    statuses.set(id, status);
    if (status === "failed" || status === "refused") {
      answers.set(id, {
        error: optional("error", row) ?? "No cause was recorded",
        refused: status === "refused",
        model: optional("model", row),
      });
      continue;
    }
    // A row of text or values alone has no feature.
    const feature = hasReplies && !optional("feature", row) ? "" : featureAt(row);
    features.add(feature);
    if (status === "absent") {
      answers.set(id, null);
      continue;
    }
    if (!answers.has(id))
      answers.set(id, {
        model: optional("model", row),
        capped: ["true", "1"].includes(cappedAt(row)),
        ...replyAt(row),
      });
    if (hasReplies) {
      const first = firstRows.get(id) ?? firstRows.set(id, row).get(id)!;
      if (JSON.stringify(replyAt(first)) !== JSON.stringify(replyAt(row)))
        throw twoAnswers(table, id, [first, row], ["answer"]);
    }
    if (feature === "") continue;
    const list = ((answers.get(id) as Lists)[feature] ??= []);
    const score = scores && !Number.isNaN(scores[row]) ? scores[row] : undefined;
    const name = nameAt(row);
    // R writes NA into an empty cell. A label that really is "NA" has a score, or company.
    const blank =
      name === "" || (name === "NA" && score === undefined && list.length === 0 && idAt(row + 1) !== id);
    if (!blank) list.push({ name: name, score });
  }
  for (const answer of answers.values()) {
    if (answer && "faces" in answer) answer.faces = readFaces(answer.faces as Label[]);
  }
  const capabilities = [
    ...IMAGE_CAPABILITIES.filter((feature) => features.has(feature)),
    ...(hasText ? ["text" as const] : []),
    ...(values.size ? ["values" as const] : []),
  ];
  return {
    source: table.source,
    answers,
    capabilities: capabilities.length ? capabilities : ["labels"],
    valueNames: [...values.keys()],
    marked: table.has("capped"),
  };
}

/** The columns of an export that hold what a system wrote, and its values by name. */
function readReplyColumns(table: Table) {
  const values = new Map(
    table.columns
      .filter((column) => column.startsWith(VALUE_PREFIX))
      .map((column) => [
        column.slice(VALUE_PREFIX.length),
        readValues(table, column).map((value) =>
          typeof value === "string" ? unescapeFormula(value) : value,
        ),
      ]),
  );
  const hasLabels = !table.has("feature") || table.text("feature").some(Boolean);
  const hasText =
    table.has("answer") && (table.text("answer").some(Boolean) || (values.size === 0 && !hasLabels));
  return { hasText, values };
}

/** A row is "face", or a claim such as "smile: true". Metrics see which an image has, not on which of its faces. */
function readFaces(rows: readonly Label[]): Annotation["faces"] {
  return rows.map(({ name, score }) => {
    const [, claim, value] = /^(.*?): (.*)$/s.exec(name) ?? [];
    return { score, attributes: claim ? { [claim]: value! } : {} };
  });
}
