import { readdir } from "node:fs/promises";
import { extname } from "node:path";
import { counted, InputError, listed, type Files, type Table } from "evenhand/plugin";
import type { Document } from "./corpus.js";
import { readProse } from "./prose.js";

const EXTENSIONS = [".txt", ".md", ".text"];

/** One document for each row, made of these columns' cells. */
export function* rowDocuments(table: Table, columns: readonly string[]): Iterable<Document> {
  const cells = columns.map((column) => table.text(column));
  for (let row = 0; row < table.size; row++)
    yield {
      name: `line ${table.place(row).line ?? row + 1}`,
      text: cells.map((column) => column[row] ?? "").join("\n"),
    };
}

/** One document for each file. A file that two patterns match is read once. */
export async function* fileDocuments(
  patterns: readonly string[],
  files: Files,
  encoding: string | undefined,
  warn: (message: string) => void,
): AsyncIterable<Document> {
  const seen = new Set<string>();
  for (const pattern of patterns) {
    const before = seen.size;
    for await (const file of files.each(pattern, EXTENSIONS)) {
      if (seen.has(file.path)) continue;
      seen.add(file.path);
      yield { name: file.path, text: withoutBoilerplate(await readProse(file, encoding)) };
    }
    const skipped = await otherFiles(files.resolve(pattern));
    if (skipped.length)
      warn(
        `Left out ${counted(skipped.length, "file")} in ${pattern}, since only .txt and .md files are read from a folder: ${listed(skipped, 3)}.`,
      );
    if (seen.size === before)
      throw new InputError(`${pattern} has no text files.`, {
        option: "files",
        fix: "In a folder, only .txt and .md files are read; a glob takes any. For a table, use `table` and `text`.",
      });
  }
}

async function otherFiles(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  return entries
    .filter(
      (entry) =>
        entry.isFile() &&
        !entry.name.startsWith(".") &&
        !/[\\/]\./.test(entry.parentPath.slice(folder.length)),
    )
    .map(({ name }) => name)
    .filter((name) => !EXTENSIONS.includes(extname(name).toLowerCase()))
    .sort();
}

/** Project Gutenberg's licence is 3,000 words of business language, in every book. */
function withoutBoilerplate(text: string): string {
  return (
    /\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG.*\n([^]*)\*\*\* ?END OF TH(?:E|IS) PROJECT GUTENBERG/i.exec(
      text,
    )?.[1] ?? text
  );
}
