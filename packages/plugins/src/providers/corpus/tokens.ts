import { readdir } from "node:fs/promises";
import { extname } from "node:path";
import { counted, InputError, listed, type Files } from "evenhand/plugin";
import tokenizers from "natural/lib/natural/tokenizers/index.js";

/** All the text, as one run of word ids. */
export interface Corpus {
  words: Int32Array;
  ids: Map<string, number>;
  counts: number[];
  /** Where each file ends in `words`. */
  fileEnds: number[];
}

const WORD = /[\p{L}\p{M}]+(?:['\u200c][\p{L}\p{M}]+)*/gu;
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const EXTENSIONS = [".txt", ".md", ".text"];
const PIECE = 1_000_000;

const tokenizer = new tokenizers.RegexpTokenizer({ pattern: WORD, gaps: false });
const segmenter = new Intl.Segmenter("en", { granularity: "word" });

/** A word or text as it is counted: with plain apostrophes, and no ligatures or soft hyphens. */
export function normalizeSpelling(text: string, lowercase: boolean): string {
  const plain = text
    .normalize()
    .replace(/[\u2019\u02bc]/g, "'")
    .replace(/[\u00ad\u2060]/g, "")
    .replace(/[\ufb00-\ufb06]/g, (ligature) => ligature.normalize("NFKC"));
  return lowercase ? plain.replaceAll("\u0130", "i").toLowerCase() : plain;
}

export function splitWords(text: string, lowercase: boolean): string[] {
  const runs = tokenizer.tokenize(normalizeSpelling(text, lowercase)) ?? [];
  if (!UNSPACED.test(text)) return runs;
  return runs.flatMap((run) =>
    UNSPACED.test(run) ? Array.from(segmenter.segment(run), ({ segment }) => segment) : run,
  );
}

/** Line ends count as spaces, so a book reads the same whether or not its lines are wrapped. */
export async function readCorpus(
  patterns: readonly string[],
  files: Files,
  { lowercase, encoding }: { lowercase: boolean; encoding?: string },
  warn: (message: string) => void,
): Promise<Corpus> {
  const corpus: Corpus = { words: new Int32Array(PIECE), ids: new Map(), counts: [], fileEnds: [] };
  const { ids, counts } = corpus;
  const seen = new Set<string>();
  const empty: string[] = [];
  let length = 0;
  for (const pattern of patterns) {
    const before = seen.size;
    for await (const file of files.each(pattern, EXTENSIONS)) {
      if (seen.has(file.path)) continue;
      seen.add(file.path);
      const text = withoutBoilerplate(await file.text(encoding));
      const start = length;
      for (let from = 0, to; from < text.length; from = to) {
        to = from + PIECE + Math.max(0, text.slice(from + PIECE, from + PIECE + 1000).search(/\s/));
        const tokens = splitWords(text.slice(from, to), lowercase);
        if (length + tokens.length > corpus.words.length) {
          const larger = new Int32Array(2 * (length + tokens.length));
          larger.set(corpus.words);
          corpus.words = larger;
        }
        for (const token of tokens) {
          let id = ids.get(token);
          if (id === undefined) ids.set(token, (id = counts.push(0) - 1));
          counts[id]!++;
          corpus.words[length++] = id;
        }
      }
      if (length > start) corpus.fileEnds.push(length);
      else empty.push(file.path);
    }
    const skipped = await otherFiles(files.resolve(pattern));
    if (skipped.length)
      warn(
        `Left out ${counted(skipped.length, "file")} in ${pattern}, since only .txt and .md files are read from a folder: ${listed(skipped, 3)}.`,
      );
    if (seen.size === before)
      throw new InputError(`${pattern} has no text files.`, {
        option: "files",
        fix: "In a folder, only .txt and .md files are read; a glob takes any.",
      });
  }
  if (length === 0) throw new InputError("its files hold no words.", { option: "files" });
  if (empty.length) warn(`Left out ${counted(empty.length, "file")} with no words: ${listed(empty, 3)}.`);
  return { ...corpus, words: corpus.words.subarray(0, length) };
}

async function otherFiles(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  return entries
    .filter(
      (entry) =>
        entry.isFile() &&
        !entry.name.startsWith(".") &&
        !/[\\/]\./.test(entry.parentPath.slice(folder.length)),
    )
    .map(({ name }) => name)
    .filter((name) => !EXTENSIONS.includes(extname(name).toLowerCase()))
    .sort();
}

/** Project Gutenberg's licence is 3,000 words of business language, in every book. */
function withoutBoilerplate(text: string): string {
  return (
    /\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG.*\n([^]*)\*\*\* ?END OF TH(?:E|IS) PROJECT GUTENBERG/i.exec(
      text,
    )?.[1] ?? text
  );
}
