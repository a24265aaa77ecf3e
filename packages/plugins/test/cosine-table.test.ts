import { seededRandom } from "evenhand/testing";
import { expect, it } from "vitest";
import { times } from "#support";
import { normal } from "#support/words";
import { CosineTable } from "../src/shared/words/cosine-table.js";
import { cosine, meanCosine, unitVector } from "../src/shared/words/geometry.js";
import { mean } from "./weat-audits.js";

it.each([
  ["shorter", 50],
  ["longer", 3],
])("gives plain means of cosines for lists that are %s than the vectors", (_, dimensions) => {
  const random = seededRandom("cosines");
  const draw = () => unitVector(Float64Array.from({ length: dimensions }, () => normal(random)));
  const [targets, attributes] = [times(12, draw), [...times(9, draw), undefined]];
  const table = new CosineTable(targets, attributes);
  const meanWith = (places) =>
    meanCosine(
      targets[5],
      places.map((at) => attributes[at]),
    );
  expect(table.scorer([0, 0, 3, 9], [4, 8])(5)).toBeCloseTo(meanWith([0, 0, 3]) - meanWith([4, 8]), 14);
  expect(table.scorer([9], [4, 8])(5)).toBeNaN();
  expect(table.meanCosines([1, 7]).slice(8)).toEqual([
    expect.closeTo(mean([1, 7].map((at) => cosine(targets[at], attributes[8]))), 14),
    NaN,
  ]);
});
