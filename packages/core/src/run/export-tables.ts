import { faceLabels, isFailure, validValues } from "../answers/collection.js";
import { SCORE_UNIT } from "../answers/label-columns.js";
import type { Unit } from "../base/estimate.js";
import { messageOf } from "../base/problems.js";
import { toWordAnswer } from "../collect/collected.js";
import { splitByModel, type PlannedQuestion } from "../collect/questions.js";
import { NOT_ASKED, type StoredAnswer } from "../collect/stored-answers.js";
import type { Task } from "../collect/task.js";
import type { Row } from "../contract/output.js";
import type { Annotation } from "../contract/provider.js";
import { levelKey } from "../contract/text.js";
import { idColumnOf } from "../datasets/expand.js";
import type { SecretMasker } from "../host/secrets.js";
import type { Job } from "../plan/plan.js";

const LABEL_COLUMNS = ["id", "label", "score", "feature", "status", "capped", "error", "model", "collected"];

/** One provider's answers about one dataset, as a table that `recorded` reads. Every question has a row. */
export interface ExportedTable {
  provider: string;
  dataset: string;
  columns: readonly string[];
  rows: Row[];
  /** With `word`, it is a table of vectors that `vectors` reads, and `dataset` names the language. */
  unit: Unit;
  items: number;
  failed: number;
  /** Those of the failed questions that have never been asked. */
  uncollected: number;
  /** The provider's own, which the table has not been cut to. */
  minScore?: number;
}

/** One row for each label, or for an answer of text or values, one row for each question. */
export function answerTable(
  { provider, dataset }: Pick<Job, "provider" | "dataset">,
  answers: readonly StoredAnswer[],
  secrets: SecretMasker,
): ExportedTable {
  const failures = answers.flatMap(({ answer }) =>
    isFailure(answer) && !answer.refused ? [answer.error] : [],
  );
  const isText =
    dataset.texts !== null ||
    answers.some(
      ({ answer }) => !isFailure(answer) && !answer.labels && (answer.text ?? answer.values) !== undefined,
    );
  const own = isText ? datasetColumns(dataset) : [];
  const rows = answers.flatMap(({ answer, stored }, row): Row[] => {
    const failure = isFailure(answer) && answer;
    const base = {
      ...{ id: secrets.maskCredentials(dataset.ids[row]!), label: null, score: null, feature: null },
      status: failure ? (failure.refused ? "refused" : "failed") : answer.absent ? "absent" : "answered",
      capped: "capped" in answer && answer.capped === true,
      error: failure ? secrets.mask(messageOf(failure.error)) : null,
      model: answer.model ?? null,
      collected: stored?.collected ?? null,
      ...(isText && { question: secrets.maskCredentials(dataset.texts?.[row] ?? "") || null, answer: null }),
      ...Object.fromEntries(own.map(([name, cells]) => [name, secrets.maskCredentials(cells[row]!)])),
    };
    if (isFailure(answer)) return [base];
    const values = validValues(answer.values).map(([name, value]) => [`value.${name}`, value] as const);
    const answered = {
      ...base,
      ...(typeof answer.text === "string" && { answer: answer.text }),
      ...Object.fromEntries(values),
    };
    const labelled = labelRows(answer).map((label) => ({ ...answered, ...label }));
    return labelled.length ? labelled : [answered];
  });
  const columns = new Set(LABEL_COLUMNS);
  for (const row of rows) for (const name in row) columns.add(name);
  for (const [name] of own) columns.delete(name);
  return {
    provider: provider.name,
    dataset: dataset.name,
    columns: [...columns, ...own.map(([name]) => name)],
    rows,
    unit: isText ? "question" : "image",
    items: answers.length,
    minScore: provider.settings.minScore,
    failed: failures.length,
    uncollected: failures.filter((error) => error === NOT_ASKED).length,
  };
}

/** A dataset's columns but for its ids and questions. One whose name the export uses itself gets a prefix. */
function datasetColumns({ table, config }: Job["dataset"]): [name: string, cells: readonly string[]][] {
  const written = [idColumnOf(table, config), config.text].map((column) => column && table.spelling(column));
  const isTaken = (name: string) =>
    [...LABEL_COLUMNS, "question", "answer"].includes(levelKey(name)) || name.startsWith("value.");
  const once = table.columns.filter(
    (name) => table.columns.indexOf(name) === table.columns.lastIndexOf(name),
  );
  return once
    .filter((name) => !written.includes(name))
    .map((name) => [isTaken(name) ? `dataset.${name}` : name, table.cells(name)]);
}

/** An empty list has one row, with no label. */
function labelRows({ labels, objects, faces }: Annotation): Row[] {
  return Object.entries({ labels, objects, faces: faces?.flatMap(faceLabels) }).flatMap(
    ([feature, list]): Row[] => {
      if (!list?.length) return list ? [{ feature }] : [];
      return list.map(({ name, score }) => ({
        feature,
        label: name,
        score: typeof score === "number" ? Math.round(score * SCORE_UNIT) / SCORE_UNIT : null,
      }));
    },
  );
}

/** One table for each model, with a row for each word that it has. */
export function vectorTables(
  { provider, questions }: Task,
  answers: readonly StoredAnswer[],
): ExportedTable[] {
  const words = (questions as PlannedQuestion[]).map((question, at) => ({
    ...question,
    answer: toWordAnswer(answers[at]!.answer),
  }));
  // Nine digits give back exactly the 32-bit number that a model computes in.
  const toCell = (value: number, at: number) =>
    [`d${at + 1}`, Math.fround(value) === value ? Number(value.toPrecision(9)) : value] as const;
  return splitByModel(words.filter(({ replicate }) => replicate === 0)).map((own) => {
    const rows = own.flatMap(({ id, answer }): Row[] =>
      "vector" in answer && answer.vector
        ? [{ word: id, ...Object.fromEntries(Array.from(answer.vector, toCell)) }]
        : [],
    );
    const uncollected = own.filter(({ answer }) => "error" in answer).length;
    // A table with gaps would pass for a model that lacks those words.
    const failed = uncollected || rows.length === 0 ? own.length : 0;
    const about = {
      provider: provider.name,
      dataset: own[0]!.language!,
      unit: "word",
      items: own.length,
    } as const;
    return { ...about, columns: Object.keys(rows[0] ?? {}), rows, failed, uncollected };
  });
}
