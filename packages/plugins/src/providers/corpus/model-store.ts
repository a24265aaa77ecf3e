import { createHash, randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Corpus } from "./corpus.js";

/** Raise it whenever training would give other numbers, so that older models are not reused. */
const TRAINING_VERSION = 1;
const CHECKSUM_BYTES = 32;

const checksumOf = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest();

/** Identifies the tokens and the documents' bounds, whatever files they came from. */
export function hashCorpus({ words, ids, documentEnds }: Corpus): string {
  return createHash("sha256")
    .update(JSON.stringify([[...ids.keys()], documentEnds]))
    .update(words)
    .digest("hex");
}

/** Where a model is stored, relative to the audit file. `inputs` is all that its numbers depend on. */
export function modelPath(inputs: unknown): string {
  const key = createHash("sha256").update(JSON.stringify([TRAINING_VERSION, inputs]));
  return `.evenhand/models/${key.digest("hex")}.bin`;
}

/** A stored model is a checksum and then its 32-bit numbers. Undefined if it is absent or damaged. */
export async function loadModel(file: string): Promise<Float32Array | undefined> {
  const bytes = await readFile(file).catch(() => undefined);
  const numbers = bytes?.subarray(CHECKSUM_BYTES);
  if (!bytes || !numbers || !checksumOf(numbers).equals(bytes.subarray(0, CHECKSUM_BYTES))) return undefined;
  return new Float32Array(new Uint8Array(numbers).buffer);
}

/** The file appears whole or not at all. */
export async function saveModel(file: string, matrix: Float32Array): Promise<void> {
  const numbers = new Uint8Array(matrix.buffer, matrix.byteOffset, matrix.byteLength);
  const partial = `${file}.${randomUUID()}.partial`;
  await mkdir(dirname(file), { recursive: true });
  try {
    await writeFile(partial, [checksumOf(numbers), numbers]);
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
}
