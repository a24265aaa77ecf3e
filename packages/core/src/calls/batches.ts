/** Packs items into batches by count and by size. An item that is too large by itself goes alone. */
export async function* packBatches<Item>(
  items: AsyncIterable<Item> | Iterable<Item>,
  { batch, batchBytes }: { batch: number; batchBytes: number },
  sizeOf: (item: Item) => number,
): AsyncGenerator<Item[]> {
  let packed: Item[] = [];
  let bytes = 0;
  for await (const item of items) {
    if (packed.length && bytes + sizeOf(item) > batchBytes) {
      yield packed;
      [packed, bytes] = [[], 0];
    }
    packed.push(item);
    bytes += sizeOf(item);
    if (packed.length < batch) continue;
    yield packed;
    [packed, bytes] = [[], 0];
  }
  if (packed.length) yield packed;
}
