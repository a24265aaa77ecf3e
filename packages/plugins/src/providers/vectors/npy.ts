import { counted, quoted } from "evenhand/plugin";
import { DOWNLOAD_AGAIN, type ByteReader } from "./bytes.js";
import { WordFilter } from "./wanted.js";
import { shellArgument, type WordList } from "./word-list.js";

const NUMBER_TYPES = new Map([
  ["<f4", { size: 4, read: "readFloatLE" } as const],
  [">f4", { size: 4, read: "readFloatBE" } as const],
  ["<f8", { size: 8, read: "readDoubleLE" } as const],
  [">f8", { size: 8, read: "readDoubleBE" } as const],
]);
const READ_STEP = 16_384;

const cutShort = (bytes: ByteReader) =>
  bytes.fault("the file is cut short: it ends before its matrix does.", undefined, DOWNLOAD_AGAIN);

/** A NumPy matrix with a row for each word. The rows that are not wanted are skipped. */
export async function readNpy(
  bytes: ByteReader,
  words: readonly string[],
  readWordList: () => Promise<WordList>,
): Promise<Map<string, Float64Array>> {
  const { type, rows, dimensions, isByColumn } = await readHeader(bytes);
  const list = await readWordList();
  // Editors leave empty lines at the end of a file.
  if (list.words.length < rows || list.words.slice(rows).some(Boolean))
    throw bytes.fault(
      `the matrix has ${counted(rows, "row")}, but ${list.name} has ${counted(list.words.length, "line")}.`,
      undefined,
      "The list needs one word for each row, in order, and no header. Name the right one with `wordList`.",
    );
  const wanted = new WordFilter<number>(words, bytes.counter);
  list.words.slice(0, rows).forEach((word, row) => {
    if (bytes.counter.next()) bytes.counter.keep(word);
    wanted.offer(word, () => row);
  });
  const wantedRows = [...new Set(wanted.found.values())].sort((a, b) => a - b);
  const vectors = new Map(wantedRows.map((row) => [row, new Float64Array(dimensions)]));

  let position = 0;
  /** Fills `target` with the matrix's numbers from this index on. Indices must rise from call to call. */
  const readInto = async (target: Float64Array, index: number) => {
    const length = target.length * type.size;
    if (!(await bytes.skip((index - position) * type.size)) || !(await bytes.need(length, READ_STEP)))
      throw cutShort(bytes);
    target.forEach((_, at) => (target[at] = bytes.buffer[type.read](bytes.start + at * type.size)));
    bytes.start += length;
    position = index + target.length;
  };
  if (isByColumn) {
    for (let column = 0; column < dimensions; column++)
      for (const [row, vector] of vectors)
        await readInto(vector.subarray(column, column + 1), column * rows + row);
  } else for (const [row, vector] of vectors) await readInto(vector, row * dimensions);
  if (!(await bytes.skip((rows * dimensions - position) * type.size))) throw cutShort(bytes);

  const found = Array.from(wanted.found, ([word, row]) => [word, vectors.get(row)!] as const);
  // HistWords gives a row of zeros to a word that is too rare in a decade.
  return new Map(found.filter(([, vector]) => vector.some((value) => value !== 0)));
}

async function readHeader(bytes: ByteReader) {
  if (!(await bytes.need(12))) throw cutShort(bytes);
  // After the magic and the version comes the header's length: two bytes in version 1, and four since.
  const start = bytes.unread[6] === 1 ? 10 : 12;
  const end = start + bytes.unread.readUIntLE(8, start - 8);
  if (!(await bytes.need(end))) throw cutShort(bytes);
  const header = bytes.unread.toString("latin1", start, end);
  bytes.start += end;

  const typeName = /'descr':\s*'([^']*)'/.exec(header)?.[1] ?? "records";
  const type = NUMBER_TYPES.get(typeName);
  if (!type) {
    const isPickled = typeName.includes("O");
    const loaded = `numpy.load(sys.argv[1]${isPickled ? ",allow_pickle=True" : ""})`;
    throw bytes.fault(
      isPickled
        ? "the array holds pickled Python objects, which are never loaded, since they can run code."
        : `the array's type is ${quoted(typeName)}; float32 and float64 can be read.`,
      undefined,
      `${isPickled ? "If you trust it, convert" : "Convert"} it in the audit's folder: ` +
        `python3 -c "import numpy,sys; numpy.save(sys.argv[2],numpy.array(${loaded}.tolist(),dtype='float32'))" ${shellArgument(bytes.name)} ${shellArgument(`${bytes.name.replace(/\.npy$/i, "")}-float32.npy`)}`,
    );
  }
  const shape = /'shape':\s*\((\d+)L?,\s*(\d+)L?,?\s*\)/.exec(header);
  const order = /'fortran_order':\s*(True|False)/.exec(header);
  if (!shape || !order) throw bytes.fault("the array is not a matrix with a row for each word.");
  return { type, rows: Number(shape[1]), dimensions: Number(shape[2]), isByColumn: order[1] === "True" };
}
