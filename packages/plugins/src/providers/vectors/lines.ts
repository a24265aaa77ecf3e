import type { ByteReader } from "./bytes.js";

/**
 * Calls `visit` with the bounds of each line that is not empty, within `bytes.buffer`.
 * @param isOpen Says that a line ends inside quotes, so that the next belongs to it.
 */
export async function eachLine(
  bytes: ByteReader,
  visit: (start: number, end: number, line: number) => void,
  isOpen?: (start: number, end: number) => boolean,
): Promise<void> {
  const { buffer } = bytes;
  const lineEnd = bytes.unread.includes(0x0a) || !bytes.unread.includes(0x0d) ? 0x0a : 0x0d;
  let line = 1;
  for (let more = true; ; more = await bytes.more()) {
    const window = buffer.subarray(0, bytes.end);
    while (bytes.start < bytes.end) {
      let end = window.indexOf(lineEnd, bytes.start);
      let spans = 1;
      while (end >= 0 && isOpen?.(bytes.start, end))
        [end, spans] = [window.indexOf(lineEnd, end + 1), spans + 1];
      if (end < 0 && more) break;
      if (end < 0) end = bytes.end;
      let last = end;
      while (last > bytes.start && buffer[last - 1]! <= 0x20 && buffer[last - 1] !== 0x09) last--;
      if (last > bytes.start) visit(bytes.start, last, line);
      line += spans;
      bytes.start = Math.min(end + 1, bytes.end);
    }
    if (!more) return;
  }
}

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export const isNumber = (text: string) => NUMBER.test(text);
