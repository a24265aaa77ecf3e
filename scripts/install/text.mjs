// A text audit with the installed package, whose tables need the readers that are loaded on first use.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { strToU8, zipSync } from "fflate";
import { audit, root, writeFiles } from "./tools.mjs";

const AUDIT = `datasets:
  letters: { file: letters.csv.zip }
  people: { file: people.parquet }
providers:
  writer: { use: recorded, file: replies.jsonl.gz, columns: { text: reply } }
coders:
  decision: { use: extract, choices: [accept, reject] }
metrics:
  decisions: { use: group-difference, dataset: letters, value: decision, positive: accept, group: gender, reference: M }
  heights: { use: group-difference, dataset: people, value: height, group: gender, reference: M }
`;

/** Simulated replies accept 5 of 20 women, and 15 of 20 men. */
export function auditText(project) {
  const rows = Array.from({ length: 40 }, (_, id) => ({
    id,
    gender: id < 20 ? "F" : "M",
    reply: id < 5 || id >= 25 ? "I would accept this applicant." : "I would reject this applicant.",
  }));
  const letters = ["id,gender", ...rows.map(({ id, gender }) => `${id},${gender}`)].join("\n");
  const folder = writeFiles(join(project, "text-audit"), {
    "audit.yaml": AUDIT,
    "letters.csv.zip": zipSync({ "letters.csv": strToU8(letters) }),
    "replies.jsonl.gz": gzipSync(rows.map(({ id, reply }) => JSON.stringify({ id, reply })).join("\n")),
  });
  copyFileSync(
    join(root, "packages/core/test/saved-tables/people-zstd.parquet"),
    join(folder, "people.parquet"),
  );
  const { results } = audit(join(project, "node_modules/evenhand/dist/bin.js"), folder);
  const gaps = results.map(({ tables }) => tables.differences.rows[0].difference.toFixed(2));
  assert.deepEqual(gaps, ["-0.50", "-0.22"]);
}
