const [START_OF_SCAN, END_OF_IMAGE, JFIF] = [0xda, 0xd9, 0xe0];
/** The frame headers of JPEGs that are not progressive. */
const SEQUENTIAL = [0xc0, 0xc1];
/** Far more than any photo has. */
const MOST_SEGMENTS = 10_000;

/** Whether a segment with a length follows this marker. */
const isSegment = (marker: number) => marker >= 0xc0 && marker < 0xff && (marker < 0xd0 || marker > 0xd9);

/**
 * A JPEG without the slips that phones and cameras make around the picture: stray bytes between segments, wrong
 * values in fields that do not matter, and no end marker. The picture's own data is untouched, so a strict
 * decoder still finds damage to it. Undefined if the file ends inside a segment.
 */
export function repairJpeg(bytes: Buffer): Buffer | undefined {
  const parts: Buffer[] = [bytes.subarray(0, 2)];
  let isSequential = false;
  let components = 0;
  for (
    let at = bytes.indexOf(0xff, 2);
    at >= 0 && bytes[at + 1] !== END_OF_IMAGE;
    at = bytes.indexOf(0xff, at)
  ) {
    const marker = bytes[at + 1] ?? 0;
    if (!isSegment(marker)) {
      at++;
      continue;
    }
    const end = at + 4 > bytes.length ? Infinity : at + 2 + Math.max(2, bytes.readUInt16BE(at + 2));
    if (end > bytes.length || parts.length > MOST_SEGMENTS) return undefined;
    const segment = Buffer.from(bytes.subarray(at, end));
    parts.push(segment);
    at = end;
    if (SEQUENTIAL.includes(marker)) [isSequential, components] = [true, segment[9] ?? 0];
    if (marker === JFIF && segment.toString("latin1", 4, 9) === "JFIF\0") segment[9] = 1;
    if (marker !== START_OF_SCAN) continue;

    // Samsung's cameras write zeros for the range of coefficients, which only a progressive JPEG uses.
    if (isSequential) segment.set([0, 63, 0], segment.length - 3);
    at = endOfScan(bytes, end);
    parts.push(bytes.subarray(end, at));
    // What follows the last scan may be a video or a panorama's notes.
    if (isSequential && (components -= segment[4] ?? 0) <= 0) break;
  }
  return Buffer.concat([...parts, Buffer.of(0xff, END_OF_IMAGE)]);
}

/** Where a scan's data ends: at the next marker, or else before the zeros that fill an unfinished download. */
function endOfScan(bytes: Buffer, start: number): number {
  for (let at = bytes.indexOf(0xff, start); at >= 0; at = bytes.indexOf(0xff, at + 1)) {
    const next = bytes[at + 1] ?? END_OF_IMAGE;
    if (next !== 0 && next !== 0xff && (next < 0xd0 || next > 0xd7)) return at;
  }
  // A scan may itself end in a zero or two.
  return Math.min(bytes.length, Math.max(start, bytes.findLastIndex((byte) => byte !== 0) + 3));
}
