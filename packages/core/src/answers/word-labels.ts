import type { LabelLists } from "../contract/metric.js";
import type { Label } from "../contract/provider.js";
import { splitWords } from "../contract/words.js";
import { LabelColumns } from "./label-columns.js";

/** Each text's words as its labels, each once. A listed phrase is one label, in place of its words; the longest wins. */
export function wordLabels(texts: readonly (string | null)[], phrases: readonly string[] = []): LabelLists {
  const byFirstWord = new Map<string, { words: string[]; name: string }[]>();
  const split = phrases.map((phrase) => ({ words: splitWords(phrase), name: phrase.toLowerCase() }));
  for (const phrase of split
    .filter(({ words }) => words.length > 1)
    .sort((a, b) => b.words.length - a.words.length))
    byFirstWord.set(phrase.words[0]!, [...(byFirstWord.get(phrase.words[0]!) ?? []), phrase]);

  const columns = new LabelColumns(texts.length);
  texts.forEach((text, row) => {
    const words = splitWords(text ?? "");
    const labels: Label[] = [];
    for (let at = 0; at < words.length; at++) {
      const phrase = byFirstWord
        .get(words[at]!)
        ?.find((each) => each.words.every((word, after) => word === words[at + after]));
      labels.push({ name: phrase?.name ?? words[at]! });
      if (phrase) at += phrase.words.length - 1;
    }
    columns.set(row, labels);
  });
  return columns.finish();
}
