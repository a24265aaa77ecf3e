import { counted, grouped, listed, type Dataset, type Vectors } from "evenhand/plugin";
import { cosine } from "../../shared/words/geometry.js";
import { groupRows, type Options } from "./input.js";

/** Vectors with a cosine above this differ by rounding alone. */
const SAME_VECTOR = 1 - 1e-10;

/** What the encoder did not read: as warnings, and as the reasons why no gate may pass. */
export function describeUnread(
  system: string,
  dataset: Dataset,
  queries: readonly string[],
  { words, capped = new Set() }: Vectors,
  { allowCapped }: Options,
): { warnings: string[]; reasons: string[] } {
  const texts = dataset.questions!;
  const missing = countByGroup(dataset, (row) => !words.has(texts[row]!));
  const cutTexts = countByGroup(dataset, (row) => capped.has(texts[row]!));
  const cutQueries = queries.filter((query) => capped.has(query)).length;
  const cut = [cutTexts, cutQueries && `${cutQueries} of the queries`].filter(Boolean).join(" and ");
  const unseen = countUnseenSwaps(dataset, words);

  const cutNote = `${system} read only the start of ${cut}, up to its length limit.`;
  const reasons = [
    unseen > 0 &&
      `In ${counted(unseen, "document")}, ${system} gave every variant the same vector, so the swap tested nothing there, and any gap is understated. An encoder does that when the name comes after its length limit. Move the name to the start, or shorten the texts.`,
    cut &&
      !allowCapped &&
      `${cutNote} What it did not read cannot show a gap. Shorten them, or set \`allowCapped: true\` if the search in use cuts them too.`,
    missing &&
      `Left out ${missing}, which are empty or got no vector from ${system}. Mend them, or \`exclude\` them.`,
  ].filter((reason): reason is string => Boolean(reason));
  return { reasons, warnings: [...reasons, ...(cut && allowCapped ? [cutNote] : [])] };
}

/** "7 texts (3 of 40 for men and 4 of 40 for women)". Empty if no row passes the test. */
function countByGroup({ groups }: Dataset, test: (row: number) => boolean): string {
  const { levels, codes, sizes } = groups!;
  const counts = levels.map(() => 0);
  codes.forEach((level, row) => (counts[level]! += Number(test(row))));
  const total = counts.reduce((sum, count) => sum + count);
  const parts = levels.map((level, at) => `${grouped(counts[at]!)} of ${grouped(sizes[at]!)} for ${level}`);
  return total ? `${counted(total, "text")} (${listed(parts, 12)})` : "";
}

/** Counts the pairs whose groups all got one vector. This also finds a cut that a server does not report. */
function countUnseenSwaps({ pairs, groups, questions }: Dataset, words: Vectors["words"]): number {
  const vectorOf = (row: number) => words.get(questions![row]!)!;
  const encoded = [...questions!.keys()].filter((row) => pairs!.codes[row]! >= 0 && vectorOf(row));
  return [...groupRows(encoded, (row) => pairs!.codes[row]).values()].filter(
    (rows) =>
      rows.some((row) => groups!.codes[row] !== groups!.codes[rows[0]!]) &&
      rows.every((row) => cosine(vectorOf(row), vectorOf(rows[0]!)) > SAME_VECTOR),
  ).length;
}
