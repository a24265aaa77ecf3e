import { createHash, hash as hashOnce } from "node:crypto";
import { createReadStream } from "node:fs";
import { open, stat } from "node:fs/promises";

export const SAMPLED_ABOVE = 64 * 1024 * 1024;
const BLOCKS = 256;
const BLOCK_BYTES = 64 * 1024;

export function sha256(data: string | Uint8Array): string {
  return hashOnce("sha256", data);
}

export async function sha256Of(file: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest("hex");
}

/** A file's SHA-256; for a very large one, that of its size and of evenly spaced blocks from its first to its last. */
export async function checksumOf(file: string): Promise<string> {
  const { size } = await stat(file);
  if (size <= SAMPLED_ABOVE) return sha256Of(file);
  const hash = createHash("sha256").update(`${size}\n`);
  const block = Buffer.alloc(BLOCK_BYTES);
  const handle = await open(file);
  try {
    for (let at = 0; at < BLOCKS; at++) {
      await handle.read(block, 0, BLOCK_BYTES, Math.floor((at * (size - BLOCK_BYTES)) / (BLOCKS - 1)));
      hash.update(block);
    }
  } finally {
    await handle.close();
  }
  return hash.digest("hex");
}
