import { join } from "node:path";
import { headOf } from "../base/read-file.js";
import { toList } from "../base/values.js";
import type { DatasetConfig } from "../config/types.js";
import { InputError } from "../contract/errors.js";
import { counted, levelKey, listed, quoted } from "../contract/text.js";
import type { InputFiles } from "../host/files.js";
import { filesUnder } from "../host/listing.js";
import { formatOf, SNIFF_BYTES } from "../images/sniff.js";
import { columnOfCells } from "../tables/column.js";
import type { TableRead } from "../tables/read.js";
import { DataTable } from "../tables/table.js";

/** A file with such a name is meant as an image, so if it is none it must count as a failure, not vanish. */
const IMAGE_NAME = /\.(jpe?g|jfif|png|gif|webp|tiff?|avif|hei[cf]|bmp)$/i;

/** A folder of images as a table: `id` (the path inside it), `image`, and a column per level of subfolder. */
export async function readFolder(
  files: InputFiles,
  file: string,
  { subfolders = "group" }: DatasetConfig,
): Promise<TableRead> {
  const folder = files.resolve(file);
  const source = files.name(file) || ".";
  const columns = toList(subfolders);
  const taken = columns.find((column) => ["id", "image"].includes(levelKey(column)));
  if (taken)
    throw new InputError(`a folder's table already has a column ${quoted(taken)}.`, {
      fix: "Choose another name under `subfolders`.",
    });

  const rows: string[][] = [];
  const others: string[] = [];
  for (const name of await filesUnder(folder)) {
    const isImage =
      IMAGE_NAME.test(name) ||
      (await headOf(join(folder, name), SNIFF_BYTES).then(formatOf, () => undefined));
    const id = name.normalize();
    const parents = id.split("/").slice(0, -1);
    if (isImage)
      rows.push([id, files.name(join(folder, name)), ...columns.map((_, depth) => parents[depth] ?? "")]);
    else others.push(id);
  }
  if (rows.length === 0) {
    throw new InputError(`the folder ${source} holds no images.`, {
      fix: "Give it one subfolder of images per group, or name a table instead.",
    });
  }
  const warnings = others.length
    ? [
        `${source}: left out ${counted(others.length, "file that is no image", "files that are no images")}: ${listed(others.map(quoted), 3)}.`,
      ]
    : [];
  return {
    table: DataTable.of(source, {
      header: ["id", "image", ...columns],
      size: rows.length,
      column: (at) => columnOfCells(() => rows.map((row) => row[at]?.trim() ?? "")),
      lineOf: () => 0,
    }),
    notes: [],
    warnings,
  };
}
