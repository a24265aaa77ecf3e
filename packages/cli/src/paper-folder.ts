/** Writes the files of `report --paper` into a folder that may also hold the author's own. */
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { listed } from "@evenhand/core/results";
import { fileError } from "./run-folder.js";
import { recoverFolder, writeFiles } from "./write-files.js";

/** The checksum and name of each file of the last write, one to a line. */
const CHECKSUMS_FILE = ".evenhand-paper";

const sha256 = (content: string | Uint8Array) => createHash("sha256").update(content).digest("hex");

/** Replaces or removes a file only if the last write made it, and nobody has edited it since. */
export async function writePaperFiles(
  folder: string,
  files: ReadonlyMap<string, string | Uint8Array>,
): Promise<void> {
  await recoverFolder(folder);
  const record = await readFile(join(folder, CHECKSUMS_FILE), "utf8").catch(() => "");
  const written = new Map(
    Array.from(record.matchAll(/^([\da-f]{64}) {2}(\w[\w.-]*)$/gm), ([, sum, name]) => [name!, sum!]),
  );
  const sums = new Map(Array.from(files, ([name, content]) => [name, sha256(content)]));
  const [edited, obsolete]: [string[], string[]] = [[], []];
  for (const name of new Set([...written.keys(), ...files.keys()])) {
    const sum = await readFile(join(folder, name)).then(sha256, () => undefined);
    if (sum === undefined || sum === sums.get(name)) continue;
    if (sum === written.get(name) && !files.has(name)) obsolete.push(name);
    if (sum !== written.get(name) && files.has(name)) edited.push(name);
  }
  if (edited.length)
    throw fileError(
      folder,
      `files that you wrote or edited would be overwritten: ${listed(edited, 5)}.`,
      "Move or delete them, or choose another folder with --paper.",
    );
  const lines = Array.from(sums, ([name, sum]) => `${sum}  ${name}\n`);
  await writeFiles(folder, new Map([...files, [CHECKSUMS_FILE, lines.join("")]]), { obsolete });
}
