/** V8 copies a slice of a string up to this length. */
const LONGEST_COPIED = 12;

/** Gives equal runs of bytes one code, in order of appearance, with an open-addressed hash table and no strings. */
export class ByteDictionary {
  size = 0;
  /** Where each code's first run of bytes starts. */
  readonly starts: Int32Array;
  readonly lengths: Int32Array;
  private readonly view: DataView;
  /** The hash table: pairs of a hash and a code plus 1. */
  private slots: Int32Array = new Int32Array(2048);
  private last = -1;

  constructor(
    private readonly bytes: Buffer,
    most: number,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    [this.starts, this.lengths] = [new Int32Array(most), new Int32Array(most)];
  }

  codeOf(start: number, length: number): number {
    // An image's rows mostly stand together.
    if (this.last >= 0 && this.is(this.last, start, length)) return this.last;
    const { slots } = this;
    const hash = this.hashOf(start, length);
    let slot = (hash << 1) & (slots.length - 1);
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & (slots.length - 1))
      if (slots[slot] === hash && this.is(slots[slot + 1]! - 1, start, length))
        return (this.last = slots[slot + 1]! - 1);
    this.starts[this.size] = start;
    this.lengths[this.size] = length;
    this.last = this.size++;
    slots[slot] = hash;
    slots[slot + 1] = this.size;
    if (4 * this.size > slots.length) this.slots = rehash(slots);
    return this.last;
  }

  /** Each code's text. Cutting ASCII out of a longer string is several times faster than decoding it. */
  texts(ascii: boolean): string[] {
    const { bytes, starts, lengths } = this;
    const texts = new Array<string>(this.size);
    let [window, from] = ["", 0];
    for (let code = 0; code < this.size; code++) {
      const start = starts[code]!;
      const end = start + lengths[code]!;
      // A longer cut would keep the whole window alive.
      if (!ascii || end - start > LONGEST_COPIED) {
        texts[code] = bytes.toString("utf8", start, end);
        continue;
      }
      if (end > from + window.length) [window, from] = [bytes.toString("latin1", start, start + 8192), start];
      texts[code] = window.slice(start - from, end - from);
    }
    return texts;
  }

  private hashOf(start: number, length: number): number {
    const { view } = this;
    let hash = length;
    let at = 0;
    for (; at + 4 <= length; at += 4) hash = mixHash(hash ^ view.getInt32(start + at, true));
    for (; at < length; at++) hash = mixHash(hash ^ view.getUint8(start + at));
    return mixHash(hash);
  }

  private is(code: number, start: number, length: number): boolean {
    if (this.lengths[code] !== length) return false;
    const { view } = this;
    const other = this.starts[code]!;
    let at = 0;
    for (; at + 4 <= length; at += 4)
      if (view.getInt32(start + at, true) !== view.getInt32(other + at, true)) return false;
    for (; at < length; at++) if (view.getUint8(start + at) !== view.getUint8(other + at)) return false;
    return true;
  }
}

function mixHash(hash: number): number {
  const product = Math.imul(hash, 0x9e3779b1);
  return product ^ (product >>> 15);
}

function rehash(slots: Int32Array): Int32Array {
  const larger = new Int32Array(4 * slots.length);
  for (let from = 0; from < slots.length; from += 2) {
    if (slots[from + 1] === 0) continue;
    let slot = (slots[from]! << 1) & (larger.length - 1);
    while (larger[slot + 1] !== 0) slot = (slot + 2) & (larger.length - 1);
    larger[slot] = slots[from]!;
    larger[slot + 1] = slots[from + 1]!;
  }
  return larger;
}
