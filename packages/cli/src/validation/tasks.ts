import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { InputFiles, inputErrorsIn } from "@evenhand/core";
import { fileError } from "../run-folder.js";
import { unescapeFormula } from "./files.js";

export interface Task {
  id: string;
  task: string;
  /** A URL, or a path from the audit file's folder. */
  image: string;
  labels: string[];
  /** The choices for the question of whom the image shows. */
  choices: string[];
}

/** Identifies an image and its questions by a hash, which tells the rater nothing about the image. */
export function hashTask({ id, image, labels, choices }: Task): string {
  return createHash("sha256")
    .update(JSON.stringify([id, image, labels, choices]))
    .digest("hex")
    .slice(0, 24);
}

/** Returns a function that tells whether the file has since been removed or changed. */
export function watchForChange(file: string): () => boolean {
  const [bytes, { ctimeMs }] = [readFileSync(file), statSync(file)];
  return () => {
    const now = statSync(file, { throwIfNoEntry: false });
    return !now || (now.ctimeMs !== ctimeMs && !readFileSync(file).equals(bytes));
  };
}

/** Reads a table's cells by column. Throws if one of the `wanted` columns is missing. */
export async function readCells(file: string, wanted: readonly string[]) {
  try {
    const { table } = await new InputFiles(".").table(file, { wanted });
    const cells = (name: string) => table.cells(name).map(unescapeFormula);
    wanted.forEach(cells);
    return { columns: table.columns, cells };
  } catch (error) {
    const [fault] = inputErrorsIn(error);
    throw fault ? fileError(file, fault.message, fault.fix) : error;
  }
}

export async function readTasks(file: string): Promise<Task[]> {
  const { columns, cells } = await readCells(file, ["id", "task", "image", "choices", "label1"]);
  const [tasks, images, choices] = ["task", "image", "choices"].map(cells);
  const labels = columns.filter((name) => /^label\d+$/.test(name)).map(cells);
  if (!images!.some(Boolean))
    throw fileError(
      file,
      `${basename(file)} names no images.`,
      "Name their column with `image` in the dataset, and draw the sample again.",
    );
  return cells("id").map((id, row) => ({
    id,
    task: tasks![row]!,
    image: images![row]!,
    labels: labels.map((own) => own[row]!).filter(Boolean),
    choices: choices![row]!.split("|").filter(Boolean),
  }));
}
