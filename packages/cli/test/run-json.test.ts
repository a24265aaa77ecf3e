import { buffer, text } from "node:stream/consumers";
import { createInflateRaw, gunzipSync } from "node:zlib";
import { imagesScript } from "@evenhand/report";
import { expect, it } from "vitest";
import { times } from "#support";
import { gzipPieces } from "../src/gzip.js";
import { imagesGzip, resultsJson, withoutRows } from "../src/run-json.js";

const EDGES = [
  0,
  2 ** 31 - 1,
  -(2 ** 31),
  ...times(10, (at) => [10 ** at, 10 ** at - 1, -(10 ** at)]).flat(),
];

it("writes per-image data as JSON.stringify would", async () => {
  const value = (integers) => ({
    ids: times(140_000, (at) => (at % 7 ? `"é${at}` : null)),
    answers: [{ none: undefined, empty: integers([]), lists: [], edges: integers(EDGES) }, null],
    alike: integers(times(40_000, (at) => (at === 20_000 ? 5 : -1))),
    scores: integers(times(2 ** 17, (at) => (at * 7919) % 1_000_001)),
  });
  const gzip = await buffer(imagesGzip(value((list) => Int32Array.from(list))));
  expect(gunzipSync(gzip).toString() === JSON.stringify(value((list) => list))).toBe(true);
});

it.each([0, 1, 2 ** 20, 3 * 2 ** 20 + 5])("compresses %i bytes into a gzip of one member", async (length) => {
  const bytes = Buffer.alloc(length, "repeated");
  for (let at = 2 ** 21; at < length; at++) bytes[at] = 0x30 + ((1e6 * Math.abs(Math.sin(at))) % 10);
  const gzip = await buffer(gzipPieces([bytes.subarray(0, 7), bytes.subarray(7)]));
  expect(gunzipSync(gzip).equals(bytes)).toBe(true);
  // One deflate stream fills all but the header's 10 bytes and the trailer's 8.
  const inflate = createInflateRaw().end(gzip.subarray(10));
  expect([(await buffer(inflate)).length, inflate.bytesWritten]).toEqual([length, gzip.length - 18]);
  expect(gzip.length).toBeLessThan(30 + length / 5);
});

it("writes the same script however the gzip is cut", async () => {
  const pieces = [0, 1, 1, 2, 0, 3, 4, 5, 1].map((length, at) => Buffer.alloc(length, 250 - at));
  const payload = {
    base: '../"',
    gzip: Buffer.concat(pieces).toString("base64"),
    previews: { a: { url: "b" } },
  };
  expect(await text(imagesScript(pieces, payload.base, payload.previews))).toBe(
    `window.evenhandImages = ${JSON.stringify(payload)};\n`,
  );
});

it("writes a row to a line, and reads the results back without them", () => {
  const resultsWith = (rows) => ({
    title: "é",
    none: undefined,
    results: [{ tables: { a: { rows, columns: [{}] }, b: { rows: [] }, c: { rows } } }],
  });
  const rows = times(300, (at) => ({ at, text: '\n          ]"rows": [\n' }));
  const json = [...resultsJson(resultsWith(rows))].join("");
  expect(JSON.parse(json)).toEqual(resultsWith(rows));
  expect(json.match(/^ {12}\{"at".*\},?$/gm)).toHaveLength(600);
  expect(JSON.parse(withoutRows(Buffer.from(json)))).toEqual(resultsWith([]));
  const reformatted = JSON.stringify(resultsWith(rows));
  expect(withoutRows(Buffer.from(reformatted))).toBe(reformatted);
});
