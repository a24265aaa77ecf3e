/** Smaller arrays are not worth freeing, and a small Buffer shares its memory with others. */
const LEAST_BYTES = 2 ** 20;

/**
 * Gives up an array's memory, which leaves the array empty. V8 would keep that of a long-lived array until its next
 * full collection. This moves it to a new object, which goes in the next quick one.
 */
export function free({ buffer }: ArrayBufferView): void {
  if (buffer.byteLength >= LEAST_BYTES) structuredClone(buffer, { transfer: [buffer as ArrayBuffer] });
}
