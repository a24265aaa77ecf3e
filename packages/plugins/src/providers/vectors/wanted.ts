import { isUtf8 } from "node:buffer";
import type { RankCounter } from "./vocabulary.js";

const FILTER_BITS = 20;

/** Whether a byte is a space or tab, which ends the part of a token that is hashed. */
export const isSpaceOrTab = (byte: number) => byte === 0x20 || byte === 0x09;

function hashToken(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end && !isSpaceOrTab(bytes[at]!); at++)
    hash = Math.imul(hash ^ bytes[at]!, 0x01000193);
  return hash >>> (32 - FILTER_BITS);
}

export function decodeToken(bytes: Buffer, start: number, end: number): string {
  const own = bytes.subarray(start, end);
  return own.toString(isUtf8(own) ? "utf8" : "latin1");
}

/** The words to pick out of a file. Nearly every other row is ruled out from its bytes, with nothing decoded. */
export class WordFilter<Value> {
  readonly found = new Map<string, Value>();
  /** Words found so far only in another Unicode form. A row with the exact spelling replaces them. */
  private readonly loose = new Set<string>();
  private readonly words: Map<string, string[]> = new Map();
  private readonly filter = new Uint8Array(2 ** FILTER_BITS);
  private readonly beyondAscii: boolean;
  private readonly firstPieces = new Set<string>();

  constructor(
    words: readonly string[],
    private readonly counter?: RankCounter,
  ) {
    for (const word of words) {
      const key = word.normalize();
      this.words.set(key, [...(this.words.get(key) ?? []), word]);
      this.firstPieces.add(key.split(/[ \t]/)[0]!);
      const bytes = Buffer.from(key);
      this.filter[hashToken(bytes, 0, bytes.length)] = 1;
    }
    this.beyondAscii = words.some((word) => /[^\p{ASCII}]/u.test(word));
  }

  /** False if the token that starts here is certainly not wanted. */
  mayStart(bytes: Buffer, start: number, end: number): boolean {
    if (this.filter[hashToken(bytes, start, end)]) return true;
    if (!this.beyondAscii) return false;
    let stop = start;
    let high = 0;
    for (; stop < end && !isSpaceOrTab(bytes[stop]!); stop++) high |= bytes[stop]!;
    return high > 0x7f && this.firstPieces.has(decodeToken(bytes, start, stop).normalize());
  }

  has(token: string): boolean {
    return this.words.has(token.normalize());
  }

  /** Keeps a token's value if the token is wanted. Of two rows for one word, the first is kept. */
  offer(token: string, read: () => Value): void {
    for (const word of this.words.get(token.normalize()) ?? []) {
      if (this.found.has(word) && !(token === word && this.loose.has(word))) continue;
      this.found.set(word, read());
      this.counter?.noteRank(word);
      if (token === word) this.loose.delete(word);
      else this.loose.add(word);
    }
  }
}
