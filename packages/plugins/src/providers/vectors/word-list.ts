import { existsSync } from "node:fs";
import { posix } from "node:path";
import { InputError, type Files } from "evenhand/plugin";

/** The word of each row of a matrix. */
export interface WordList {
  name: string;
  words: string[];
}

const PICKLE_NAME = /\.(pkl|pickle)$/i;
const PICKLE_MAGIC = "\x80";
export const NPY_MAGIC = "\x93NUMPY";

/** A path as one argument of a shell command. */
export const shellArgument = (path: string) =>
  /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;

/**
 * Reads the list that is `named`, or else the one beside the matrix. A pickle can run any code when it is
 * loaded, so it is refused. Paths are relative to the audit file.
 */
export async function readWordList(files: Files, matrix: string, named?: string): Promise<WordList> {
  const stem = matrix.replace(/(\.np[yz])?(\.gz|\.zip)?$/i, "");
  const short = stem.replace(/-w$/, "");
  const beside = [`${short}-vocab.txt`, `${stem}.vocab`, `${stem}.txt`, `${short}-vocab.pkl`, `${stem}.pkl`];
  const name =
    named ??
    [...beside, posix.join(posix.dirname(matrix), "vocab.txt")].find((path) =>
      existsSync(files.resolve(path)),
    );
  if (name === undefined)
    throw new InputError("the file is a NumPy array, which holds no words, and no word list is beside it.", {
      place: { file: matrix },
      fix: `Put each row's word on a line of ${beside[0]}, or name such a file with \`wordList\`.`,
    });
  const start = Buffer.from((await files.bytes(name)).subarray(0, NPY_MAGIC.length)).toString("latin1");
  const isArray = start === NPY_MAGIC;
  if (isArray || PICKLE_NAME.test(name) || start.startsWith(PICKLE_MAGIC)) {
    const target = `${name.replace(/\.(pkl|pickle|npy)$/i, "")}.txt`;
    const [kind, library, loaded] = isArray
      ? ["NumPy array", "numpy", "numpy.load(sys.argv[1],allow_pickle=True)"]
      : ["Python pickle", "pickle", "pickle.load(open(sys.argv[1],'rb'),encoding='utf-8')"];
    throw new InputError(`the word list is a ${kind}, which is never loaded, since it can run code.`, {
      place: { file: name },
      fix:
        `If you trust it, convert it in the audit's folder${named ? ", and give `wordList` the new file" : ""}: ` +
        `python3 -c "import ${library},sys; print(*${loaded},sep='\\n',file=open(sys.argv[2],'w',encoding='utf-8'))" ${shellArgument(name)} ${shellArgument(target)}`,
    });
  }
  // An empty line is a row's word too, so none is dropped.
  const lines = (await files.text(name)).replace(/(\r\n?|\n)$/, "").split(/\r\n?|\n/);
  return { name, words: lines.map((line) => line.replace(/^[ \t]+|[ \t]+$/g, "")) };
}
