import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { convertToUtf8, InputError, listed, quoted } from "evenhand/plugin";
import type { Entry } from "yauzl";
import { RankCounter } from "./vocabulary.js";

const WINDOW = 4 * 1024 * 1024;

interface ByteSource {
  /** Reads into `target` from `offset` on, and says how many bytes came; 0 at the end. */
  read(target: Buffer, offset: number): Promise<number>;
  /** Skips bytes without reading them, and returns how many. Absent if the source cannot seek. */
  seek?(bytes: number): number;
  close(): Promise<void> | void;
}

/** A window that slides over a file, so that memory stays flat however large the file is. */
export class ByteReader {
  /** Counts the words that have been read. */
  counter = new RankCounter();
  readonly buffer = Buffer.allocUnsafe(WINDOW);
  /** The bytes from `start` up to `end` have been read and not yet used. */
  start = 0;
  end = 0;

  constructor(
    private readonly source: ByteSource,
    /** The file's name, for messages. */
    readonly name: string,
    private readonly signal: AbortSignal,
  ) {}

  get unread(): Buffer {
    return this.buffer.subarray(this.start, this.end);
  }

  /** Reads more bytes, up to `most`, keeping those not yet used. False at the end of the file. */
  async more(most = WINDOW): Promise<boolean> {
    this.signal.throwIfAborted();
    this.buffer.copyWithin(0, this.start, this.end);
    [this.start, this.end] = [0, this.end - this.start];
    if (this.end === WINDOW)
      throw this.fault("it has a row of over 4 MB, so it is not a file of word vectors.");
    const target = this.buffer.subarray(0, this.end + most);
    const count = await this.source.read(target, this.end).catch((error: Error) => {
      throw this.fault(`it could not be read to its end: ${error.message}.`, undefined, DOWNLOAD_AGAIN);
    });
    this.end += count;
    return count > 0;
  }

  /** Reads until so many bytes are at hand, `step` at a time. False if the file ends first. */
  async need(count: number, step?: number): Promise<boolean> {
    while (this.end - this.start < count) if (!(await this.more(step))) return false;
    return true;
  }

  /** Skips this many bytes. False if the file ends first. */
  async skip(count: number): Promise<boolean> {
    for (let left = count; ;) {
      const used = Math.min(left, this.end - this.start);
      this.start += used;
      left -= used;
      if (left > 0) left -= this.source.seek?.(left) ?? 0;
      if (left === 0) return true;
      if (!(await this.more())) return false;
    }
  }

  fault(message: string, line?: number, fix?: string): InputError {
    return new InputError(message, { place: { file: this.name, line }, fix });
  }

  close(): Promise<void> | void {
    return this.source.close();
  }

  /** What is left of the file, as a stream's chunks. */
  async *chunks(): AsyncGenerator<Buffer> {
    do {
      yield Buffer.from(this.unread);
      this.start = this.end;
    } while (await this.more());
  }
}

export const DOWNLOAD_AGAIN = "Download or copy it again.";

/** Opens a file by what it holds: plain, gzip or zip, and converts text in UTF-16 or a named encoding to UTF-8. */
export async function openByteReader(
  file: string,
  name: string,
  { entry, encoding: named }: { entry?: string; encoding?: string },
  signal: AbortSignal,
): Promise<ByteReader> {
  const starts = async (bytes: ByteReader, hex: string) =>
    (await bytes.need(hex.length / 2)) && bytes.unread.toString("hex", 0, hex.length / 2) === hex;
  const opened = (source: ByteSource) => new ByteReader(source, name, signal);
  let bytes = opened(await fileSource(file));
  try {
    if (await starts(bytes, "1f8b")) {
      await bytes.close();
      const unzip = createGunzip({ chunkSize: 1024 * 1024 });
      bytes = opened(
        streamSource(
          pipeline(createReadStream(file, { highWaterMark: 1024 * 1024 }), unzip, () => undefined),
        ),
      );
    } else if (await starts(bytes, "504b0304")) {
      await bytes.close();
      bytes = opened(await zipSource(file, name, entry));
    }
    const isUtf16 = (await starts(bytes, "fffe")) || (await starts(bytes, "feff"));
    const encoding = named ?? (isUtf16 ? "utf-16" : undefined);
    if (await starts(bytes, "efbbbf")) bytes.start += 3;
    else if (encoding) {
      const original = bytes;
      bytes = opened({
        ...streamSource(convertToUtf8(original.chunks(), encoding)),
        close: () => original.close(),
      });
    }
    return bytes;
  } catch (error) {
    await bytes.close();
    throw error;
  }
}

async function fileSource(file: string): Promise<ByteSource> {
  const handle = await open(file);
  const { size } = await handle.stat();
  let position = 0;
  return {
    async read(target, offset) {
      const { bytesRead } = await handle.read(target, offset, target.length - offset, position);
      position += bytesRead;
      return bytesRead;
    },
    seek(bytes) {
      const moved = Math.min(bytes, size - position);
      position += moved;
      return moved;
    },
    close: () => handle.close(),
  };
}

function streamSource(stream: AsyncIterable<Buffer> & Partial<Pick<Readable, "destroy">>): ByteSource {
  const chunks = stream[Symbol.asyncIterator]();
  let left: Buffer = Buffer.alloc(0);
  return {
    async read(target, offset) {
      while (left.length === 0) {
        const next = await chunks.next();
        if (next.done) return 0;
        left = next.value;
      }
      const count = left.copy(target, offset);
      left = left.subarray(count);
      return count;
    },
    close: () => void stream.destroy?.(),
  };
}

async function zipSource(file: string, name: string, wanted: string | undefined): Promise<ByteSource> {
  const { default: yauzl } = await import("yauzl");
  const fault = (message: string, fix: string) => new InputError(message, { place: { file: name }, fix });
  const zip = await yauzl.openPromise(file, { autoClose: false }).catch(() => {
    throw fault("the zip archive is damaged or cut short.", DOWNLOAD_AGAIN);
  });
  try {
    const all: Entry[] = [];
    for await (const entry of zip.eachEntry()) all.push(entry);
    if (all.some(({ fileName }) => fileName === "[Content_Types].xml"))
      throw fault("the file is a workbook.", "Save it as CSV.");
    const files = all.filter(
      ({ fileName }) => !/\/$|(^|\/)(\.|__MACOSX|readme|licen[cs]e|meta\.json)/i.test(fileName),
    );
    const matching = files.filter(
      ({ fileName }) => wanted === undefined || fileName === wanted || fileName.endsWith(`/${wanted}`),
    );
    if (matching.length !== 1) {
      throw fault(
        `the archive holds ${
          listed(
            files.map(({ fileName }) => quoted(fileName)),
            8,
          ) || "no files"
        }.`,
        "Name one of them with `entry`.",
      );
    }
    const stream = await zip.openReadStreamPromise(matching[0]!).catch((error: Error) => {
      throw fault(`it cannot be unpacked: ${error.message}.`, "Unpack it yourself.");
    });
    return { ...streamSource(stream), close: () => (stream.destroy(), zip.close()) };
  } catch (error) {
    zip.close();
    throw error;
  }
}
