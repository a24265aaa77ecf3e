import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { times } from "#support";
import { imagesGzip } from "../src/run-json.js";

it("writes per-image data as JSON.stringify would", async () => {
  const value = (integers) => ({
    ids: times(140_000, (at) => (at % 7 ? `"é${at}` : null)),
    answers: [
      { none: undefined, empty: integers([]), lists: [], edges: integers([0, -1, 10, 2 ** 31 - 1]) },
      null,
    ],
    scores: integers(times(2 ** 17, (at) => (at * 7919) % 1_000_001)),
  });
  const gzip = await buffer(imagesGzip(value((list) => Int32Array.from(list))));
  expect(gunzipSync(gzip).toString() === JSON.stringify(value((list) => list))).toBe(true);
});
