import sharp from "sharp";
import { describe, expect, it } from "vitest";
import { normalise } from "../src/images/policy.js";

const POLICY = { maxSide: 1600, minSide: 80 };
const SIDE = 160;
const raw = { width: SIDE, height: SIDE, channels: 3 };
const pixels = Buffer.from({ length: 3 * SIDE * SIDE }).map(
  (_, at) => 128 + 100 * Math.sin((at / 90) ** 1.2),
);
const END = Buffer.of(0xff, 0xd9);

const insert = (bytes, at, ...added) => Buffer.concat([bytes.subarray(0, at), ...added, bytes.subarray(at)]);
const markerAt = (bytes, marker) => bytes.indexOf(Buffer.of(0xff, marker));
const withStrayBytes = (bytes) => insert(bytes, markerAt(bytes, 0xc4), Buffer.of(1, 2));
const withoutEnd = (bytes) => bytes.subarray(0, -2);
const cut = (bytes, share) => bytes.subarray(0, Math.round(bytes.length * share));
const decode = (bytes) => sharp(bytes, { failOn: "warning" }).raw().toBuffer();

describe.each([
  ["baseline", false],
  ["progressive", true],
])("a %s JPEG", async (_, progressive) => {
  const photo = await sharp(pixels, { raw }).jpeg({ progressive }).toBuffer();

  it.each(
    Object.entries({
      "stray bytes between segments": withStrayBytes(photo),
      "no end marker": withoutEnd(photo),
      "both of those": withStrayBytes(withoutEnd(photo)),
      "padding before its end marker": insert(photo, photo.length - 2, Buffer.alloc(300, 7)),
      "zeros in place of its end marker": Buffer.concat([withoutEnd(photo), Buffer.alloc(300)]),
      "a video after it": Buffer.concat([withStrayBytes(photo), Buffer.from("ftypmp42"), photo]),
      "an unknown JFIF version": insert(photo, 2, Buffer.from("ffe000104a46494600020100000100010000", "hex")),
      ...(!progressive && {
        "Samsung's scan header": Buffer.from(photo).fill(
          0,
          markerAt(photo, 0xda) + 11,
          markerAt(photo, 0xda) + 14,
        ),
      }),
    }),
  )("with %s is sent whole, as a sound file", async (_, bytes) => {
    const [sent, original] = [await decode((await normalise(bytes, POLICY)).bytes), await decode(photo)];
    expect(sent.length).toBe(original.length);
    expect(sent.reduce((most, value, at) => Math.max(most, Math.abs(value - original[at])), 0)).toBeLessThan(
      30,
    );
  });

  it.each(
    Object.entries({
      "cut in half": cut(photo, 0.5),
      "cut near its end": cut(photo, 0.98),
      "cut, and then closed": Buffer.concat([cut(photo, 0.7), END]),
      "cut and closed, with stray bytes too": Buffer.concat([withStrayBytes(cut(photo, 0.7)), END]),
      "half zeros, as an unfinished download is": Buffer.from(photo).fill(0, photo.length >> 1),
    }),
  )("that is %s is refused", async (_, bytes) => {
    await expect(normalise(bytes, POLICY)).rejects.toThrow("corrupt or cut short");
  });
});

it("a repaired photo is still turned upright", async () => {
  const photo = await sharp(pixels, { raw })
    .resize(160, 100)
    .withMetadata({ orientation: 6 })
    .jpeg()
    .toBuffer();
  expect((await normalise(withoutEnd(photo), POLICY)).sent).toMatchObject({ width: 100, height: 160 });
});

/** An uncompressed grey TIFF. Its sample format is 1 for unsigned, 2 for signed and 3 for floating point. */
function tiff(values, sampleFormat) {
  const tags = {
    256: SIDE,
    257: SIDE,
    258: 8 * values.BYTES_PER_ELEMENT,
    262: 1,
    273: 128,
    279: values.byteLength,
    339: sampleFormat,
  };
  const head = Buffer.alloc(128);
  head.write("49492a00080000000700", "hex");
  Object.entries(tags).forEach(([tag, value], at) =>
    head.set(new Uint8Array(Uint32Array.of(Number(tag) + (4 << 16), 1, value).buffer), 10 + 12 * at),
  );
  return Buffer.concat([head, new Uint8Array(values.buffer)]);
}
const ramp = (Type, top) => Type.from({ length: SIDE * SIDE }, (_, at) => (top * at) / SIDE ** 2);

it.each([
  ["floats from 0 to 1", ramp(Float32Array, 1), 3],
  ["floats from 0 to 255", ramp(Float32Array, 255), 3],
  ["signed values", ramp(Int16Array, 3000), 2],
  ["32-bit values", ramp(Uint32Array, 65_535), 1],
  ["8-bit values in 16 bits", ramp(Uint16Array, 255), 1],
])("an image of %s is refused, not sent as black or white", async (_, values, sampleFormat) => {
  await expect(normalise(tiff(values, sampleFormat), POLICY)).rejects.toThrow(
    "not clear what value is white",
  );
});

it("a 16-bit grey image keeps its brightness", async () => {
  const { bytes } = await normalise(tiff(ramp(Uint16Array, 65_535), 1), POLICY);
  expect((await sharp(bytes).stats()).channels[0].mean).toBeCloseTo(127.5, -0.5);
});
