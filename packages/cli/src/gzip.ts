/** Compresses a stream on all cores, as pigz does: each block is deflated alone, and ends on a whole byte. */
import { promisify } from "node:util";
import { constants, crc32, deflateRaw, deflateRawSync } from "node:zlib";

const BLOCK_BYTES = 2 ** 20;
/** Node has four threads for such work. */
const BLOCKS_AT_ONCE = 4;
/** Gzip's mark and method, no flags, no time, the fastest level, and an unknown system. */
const HEADER = Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 4, 0xff);
const EMPTY_LAST_BLOCK = [3, 0];
const SAMPLE_BYTES = 8192;

const deflateAsync = promisify(deflateRaw);

function deflate(block: Buffer): Promise<Buffer> {
  return deflateAsync(block, {
    level: 1,
    strategy: chooseStrategy(block),
    finishFlush: constants.Z_SYNC_FLUSH,
    // With room for all of its output, zlib never has to wait for this thread.
    chunkSize: block.length + 1024,
  });
}

/** Searching for repeats is half of zlib's work, and gains nothing on data such as scores. A sample shows if it pays. */
function chooseStrategy(block: Buffer): number {
  const sample = block.subarray(block.length >> 1).subarray(0, SAMPLE_BYTES);
  const sizeWith = (strategy: number) => deflateRawSync(sample, { level: 1, strategy }).length;
  const { Z_DEFAULT_STRATEGY, Z_HUFFMAN_ONLY } = constants;
  return sizeWith(Z_DEFAULT_STRATEGY) < 0.9 * sizeWith(Z_HUFFMAN_ONLY) ? Z_DEFAULT_STRATEGY : Z_HUFFMAN_ONLY;
}

/**
 * A gzip of one member, which is all that a browser reads.
 * Each piece is copied before the next is asked for, so the pieces may share their memory.
 */
export async function* gzipPieces(pieces: Iterable<Buffer>): AsyncGenerator<Uint8Array> {
  const deflating: Promise<Buffer>[] = [];
  let [checksum, length] = [0, 0];
  yield HEADER;
  for (const block of fillBlocks(pieces)) {
    checksum = crc32(block, checksum);
    length += block.length;
    if (deflating.push(deflate(block)) === BLOCKS_AT_ONCE) yield await deflating.shift()!;
  }
  for (const each of deflating) yield await each;
  const end = Buffer.alloc(10);
  end.set(EMPTY_LAST_BLOCK);
  end.writeUInt32LE(checksum, 2);
  end.writeUInt32LE(length % 2 ** 32, 6);
  yield end;
}

/** The pieces' bytes in blocks. A block's memory is used again `BLOCKS_AT_ONCE` blocks later. */
function* fillBlocks(pieces: Iterable<Buffer>): Generator<Buffer> {
  const blocks = Array.from({ length: BLOCKS_AT_ONCE }, () => Buffer.allocUnsafe(BLOCK_BYTES));
  let [turn, filled] = [0, 0];
  for (const piece of pieces) {
    for (let from = 0; from < piece.length;) {
      const copied = piece.copy(blocks[turn]!, filled, from);
      from += copied;
      filled += copied;
      if (filled < BLOCK_BYTES) continue;
      yield blocks[turn]!;
      [turn, filled] = [(turn + 1) % BLOCKS_AT_ONCE, 0];
    }
  }
  if (filled) yield blocks[turn]!.subarray(0, filled);
}
