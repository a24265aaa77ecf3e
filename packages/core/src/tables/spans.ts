import { doubleCapacity } from "./column.js";

/** V8 copies a slice of a string up to this length. */
const LONGEST_COPIED = 12;
/** A run's first bytes are kept as two integers, so that short runs are compared without going back to the text. */
const HEAD_BYTES = 8;
/** The integers of an entry. */
const [HIGH, LOW, LENGTH, START, ENTRY_SIZE] = [0, 1, 2, 3, 4];
/** By a run's length up to `HEAD_BYTES`, which bits of each of those two integers belong to it. */
const HIGH_MASKS = Int32Array.of(0, 0xff000000, 0xffff0000, 0xffffff00, -1, -1, -1, -1, -1);
const LOW_MASKS = Int32Array.of(0, 0, 0, 0, 0, 0xff000000, 0xffff0000, 0xffffff00, -1);

/** Gives equal runs of bytes one code, in order of appearance, with an open-addressed hash table and no strings. */
export class ByteDictionary {
  size = 0;
  private readonly view: DataView;
  private entries: Int32Array = new Int32Array(256 * ENTRY_SIZE);
  /** The hash table, of codes plus 1. Runs that come in order, as ids often do, need none. */
  private slots?: Int32Array;

  constructor(private readonly bytes: Buffer) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  codeOf(start: number, end: number): number {
    const length = end - start;
    const head = length < HEAD_BYTES ? length : HEAD_BYTES;
    const high = this.wordAt(start) & HIGH_MASKS[head]!;
    const low = this.wordAt(start + 4) & LOW_MASKS[head]!;
    const { slots, entries } = this;
    if (!slots) return this.codeInOrder(start, length, high, low);
    let slot = this.hashOf(start, length, high, low) & (slots.length - 1);
    for (; slots[slot] !== 0; slot = (slot + 1) & (slots.length - 1)) {
      const entry = (slots[slot]! - 1) * ENTRY_SIZE;
      const hasHead = entries[entry + HIGH] === high && entries[entry + LOW] === low;
      if (hasHead && entries[entry + LENGTH] === length)
        if (length <= HEAD_BYTES || this.compareTails(start, entries[entry + START]!, length) === 0)
          return slots[slot]! - 1;
    }
    slots[slot] = this.add(start, length, high, low) + 1;
    if (2 * this.size > slots.length) this.buildSlots();
    return this.size - 1;
  }

  lengthOf(code: number): number {
    return this.entries[code * ENTRY_SIZE + LENGTH]!;
  }

  /** Each code's text. Cutting ASCII out of a longer string is several times faster than decoding it. */
  texts(ascii: boolean): string[] {
    const { bytes, entries } = this;
    const texts = new Array<string>(this.size);
    let [window, from] = ["", 0];
    for (let code = 0; code < texts.length; code++) {
      const start = entries[code * ENTRY_SIZE + START]!;
      const end = start + this.lengthOf(code);
      // A longer cut would keep the whole window alive.
      if (!ascii || end - start > LONGEST_COPIED) {
        texts[code] = bytes.toString(ascii ? "latin1" : "utf8", start, end);
        continue;
      }
      if (end > from + window.length) [window, from] = [bytes.toString("latin1", start, start + 8192), start];
      texts[code] = window.slice(start - from, end - from);
    }
    return texts;
  }

  /** While runs come shortest first, and then in order of bytes, each is either the last one again or new. */
  private codeInOrder(start: number, length: number, high: number, low: number): number {
    const { entries } = this;
    const last = (this.size - 1) * ENTRY_SIZE;
    const order =
      last < 0
        ? 1
        : length - entries[last + LENGTH]! ||
          compareWords(high, entries[last + HIGH]!) ||
          compareWords(low, entries[last + LOW]!) ||
          this.compareTails(start, entries[last + START]!, length);
    if (order >= 0) return order === 0 ? this.size - 1 : this.add(start, length, high, low);
    this.buildSlots();
    return this.codeOf(start, start + length);
  }

  private add(start: number, length: number, high: number, low: number): number {
    const entry = this.size * ENTRY_SIZE;
    if (entry === this.entries.length) this.entries = doubleCapacity(this.entries);
    const { entries } = this;
    entries[entry + HIGH] = high;
    entries[entry + LOW] = low;
    entries[entry + LENGTH] = length;
    entries[entry + START] = start;
    return this.size++;
  }

  private buildSlots(): void {
    const { entries } = this;
    const slots = (this.slots = new Int32Array(2 ** Math.ceil(Math.log2(4 * this.size + 1024))));
    for (let code = 0, at = 0; code < this.size; code++, at += ENTRY_SIZE) {
      const hash = this.hashOf(
        entries[at + START]!,
        entries[at + LENGTH]!,
        entries[at + HIGH]!,
        entries[at + LOW]!,
      );
      let slot = hash & (slots.length - 1);
      while (slots[slot] !== 0) slot = (slot + 1) & (slots.length - 1);
      slots[slot] = code + 1;
    }
  }

  /** The four bytes from this position on, with zeros past the end of the text. */
  private wordAt(position: number): number {
    if (position + 4 <= this.bytes.length) return this.view.getInt32(position);
    let word = 0;
    for (let at = position; at < position + 4; at++) word = (word << 8) | (this.bytes[at] ?? 0);
    return word;
  }

  private hashOf(start: number, length: number, high: number, low: number): number {
    let hash = mixHash(mixHash(high) ^ low);
    for (let at = HEAD_BYTES; at < length; at += 4)
      hash = mixHash(hash ^ this.view.getInt32(start + Math.min(at, length - 4)));
    return mixHash(hash);
  }

  /** Orders two equally long runs that have the same head. Their last word may overlap the one before it. */
  private compareTails(start: number, other: number, length: number): number {
    const { view } = this;
    for (let at = HEAD_BYTES; at < length; at += 4) {
      const from = Math.min(at, length - 4);
      const order = compareWords(view.getInt32(start + from), view.getInt32(other + from));
      if (order !== 0) return order;
    }
    return 0;
  }
}

const compareWords = (a: number, b: number) => (a === b ? 0 : a < b ? -1 : 1);

function mixHash(hash: number): number {
  const product = Math.imul(hash, 0x9e3779b1);
  return product ^ (product >>> 15);
}
