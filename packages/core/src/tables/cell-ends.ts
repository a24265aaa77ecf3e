/** Two to this power of cells share a base. */
const SHIFT = 5;
/** The offset of a cell that ends too far from its base. */
const FAR = 0x7fff;

/** Where each cell of delimited text ends, in two bytes a cell: as an offset from a base that several cells share. */
export class CellEnds {
  size = 0;
  /** By cell, twice its offset, plus 1 if it is in quotes. */
  offsets = new Uint16Array(0);
  private bases = new Int32Array(0);
  private readonly far = new Map<number, number>();

  /** The position of the delimiter or line end after a cell. */
  end(cell: number): number {
    const offset = this.offsets[cell]! >> 1;
    return offset === FAR ? this.far.get(cell)! : this.bases[cell >> SHIFT]! + offset;
  }

  start(cell: number): number {
    return cell === 0 ? 0 : this.end(cell - 1) + 1;
  }

  /** 1 if the cell is in quotes, and otherwise 0. */
  quotes(cell: number): number {
    return this.offsets[cell]! & 1;
  }

  /** Adds the first `count` of these ends, for which there must be room. That of a cell in quotes is given as its complement. */
  add(ends: Int32Array, count: number): void {
    const { offsets, bases, size } = this;
    for (let cell = size; cell < size + count; cell++) {
      const given = ends[cell - size]!;
      const end = given < 0 ? ~given : given;
      if ((cell >> SHIFT) << SHIFT === cell) bases[cell >> SHIFT] = end;
      const offset = Math.min(end - bases[cell >> SHIFT]!, FAR);
      if (offset === FAR) this.far.set(cell, end);
      offsets[cell] = 2 * offset + (given >>> 31);
    }
    this.size += count;
  }

  /** Makes room for this many cells in all. */
  reserve(cells: number): void {
    const { offsets, bases } = this;
    (this.offsets = new Uint16Array(cells)).set(offsets.subarray(0, this.size));
    (this.bases = new Int32Array(1 + (cells >> SHIFT))).set(bases.subarray(0, 1 + (this.size >> SHIFT)));
  }
}
