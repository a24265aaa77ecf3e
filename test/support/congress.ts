import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Shortens the downloads of a copy of the Congress example to its tables and two portraits. No figure needs the rest. */
export function keepFewPortraits(folder) {
  const file = join(folder, "downloads.tsv");
  const lines = readFileSync(file, "utf8").split("\n");
  const firstPortrait = lines.findIndex((line) => line.startsWith("data/mc_images/"));
  writeFileSync(file, `${lines.slice(0, firstPortrait + 2).join("\n")}\n`);
}
