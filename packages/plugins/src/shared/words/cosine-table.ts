import { centroid, dot, type Vector } from "./geometry.js";

/**
 * The cosines of some targets with some attributes, from unit vectors. For short lists it holds every cosine. For
 * long ones it holds the vectors, since a mean of cosines is one dot product, so time grows in step with the lists.
 */
export class CosineTable {
  /** For each target, its cosine with each attribute, or else its vector. */
  private readonly rows: readonly Vector[];
  /** Where `rows` are vectors: for each dimension, the attributes' values in it. */
  private readonly axes?: readonly Vector[];

  /** @param attributes Undefined for one that has no vector, which every mean leaves out. */
  constructor(
    targets: readonly Vector[],
    private readonly attributes: readonly (Vector | undefined)[],
  ) {
    const dimensions = targets[0]?.length ?? 0;
    const byAttribute = (valueOf: (vector: Vector) => number) =>
      new Float64Array(attributes.map((vector) => (vector ? valueOf(vector) : 0)));
    if (targets.length * attributes.length <= (targets.length + attributes.length) * dimensions) {
      this.rows = targets.map((target) => byAttribute((vector) => dot(target, vector)));
    } else {
      this.rows = targets;
      this.axes = Array.from({ length: dimensions }, (_, axis) => byAttribute((vector) => vector[axis]!));
    }
  }

  /** Gives a target's mean cosine with the attributes at `A`, minus that with those at `B`. Places may repeat. */
  scorer(A: readonly number[], B: readonly number[]): (target: number) => number {
    const [a, b] = [A, B].map((list) => list.filter((at) => this.attributes[at]));
    if (!a!.length || !b!.length) return () => NaN;
    const weights = new Float64Array(this.attributes.length);
    for (const at of a!) weights[at]! += 1 / a!.length;
    for (const at of b!) weights[at]! -= 1 / b!.length;
    const direction = this.axes ? new Float64Array(this.axes.map((axis) => dot(axis, weights))) : weights;
    const scores = new Array<number | undefined>(this.rows.length);
    return (target) => (scores[target] ??= dot(this.rows[target]!, direction));
  }

  /** Each attribute's mean cosine with these targets; NaN for one that has no vector. */
  meanCosines(targets: readonly number[]): number[] {
    const mean = centroid(targets.map((at) => this.rows[at]!));
    return this.attributes.map((each, at) => (!each ? NaN : this.axes ? dot(mean, each) : mean[at]!));
  }
}
