import { dot } from "./cholesky.js";

/** A sum for each unit. A map holds only those that are not 0, so that a rare label costs as little as its images. */
export type Sums = Float64Array | ReadonlyMap<number, number>;

/** One unit's part in a contrast. `place` is its cluster's among those of the contrast. */
export interface Part {
  unit: { index: number; size: number; squares: number };
  side: number;
  whole: number;
  place: number;
  factor: number;
}

/** The share of the total below which subtraction loses too much precision, so the full pass is used instead. */
const CANCELLED = 1e-4;

/** The clusters' scores in one contrast: for each, its parts' residuals times their factors. */
export class Scores {
  /** By unit. A unit outside the contrast has a factor of 0. */
  private readonly places: Int32Array;
  private readonly factors: Float64Array;
  /** By place, what one of each side's mean takes from its score. */
  private readonly own: Float64Array;
  private readonly other: Float64Array;
  private readonly products: { own: number; both: number; other: number };
  private readonly gathered: Float64Array;

  constructor(parts: readonly Part[], clusters: number, units: number) {
    [this.places, this.factors] = [new Int32Array(units), new Float64Array(units)];
    const [own, other] = [new Float64Array(clusters), new Float64Array(clusters)];
    for (const { unit, side, place, factor } of parts) {
      this.places[unit.index] = place;
      this.factors[unit.index] = factor;
      (side ? other : own)[place] = factor * unit.size;
    }
    [this.own, this.other, this.gathered] = [own, other, new Float64Array(clusters)];
    this.products = { own: dot(own, own), both: dot(own, other), other: dot(other, other) };
  }

  /** The sum of the squared scores, which is the contrast's variance. */
  squares(sums: Sums, mean: number, otherMean: number): number {
    const { places, factors, own, other, gathered } = this;
    if (sums instanceof Float64Array) {
      gathered.fill(0);
      for (let unit = 0; unit < sums.length; unit++)
        if (factors[unit] !== 0) gathered[places[unit]!]! += factors[unit]! * sums[unit]!;
    } else {
      const few = this.fromFew(sums, mean, otherMean);
      if (few !== undefined) return few;
      gathered.fill(0);
      for (const [unit, sum] of sums) gathered[places[unit]!]! += factors[unit]! * sum;
    }
    let total = 0;
    for (let place = 0; place < gathered.length; place++) {
      const score = gathered[place]! - own[place]! * mean - other[place]! * otherMean;
      total += score * score;
    }
    return total;
  }

  /** Starts from the total if every sum were 0, and corrects it for the clusters that have one. */
  private fromFew(sums: ReadonlyMap<number, number>, mean: number, otherMean: number): number | undefined {
    const { places, factors, own, other, products } = this;
    const gathered = new Map<number, number>();
    for (const [unit, sum] of sums)
      if (factors[unit] !== 0)
        gathered.set(places[unit]!, (gathered.get(places[unit]!) ?? 0) + factors[unit]! * sum);
    const scale = products.own * mean ** 2 + products.other * otherMean ** 2;
    let total = scale + 2 * products.both * mean * otherMean;
    for (const [place, sum] of gathered) {
      const taken = own[place]! * mean + other[place]! * otherMean;
      total += (sum - taken) ** 2 - taken ** 2;
    }
    return total >= CANCELLED * scale ? total : undefined;
  }
}
