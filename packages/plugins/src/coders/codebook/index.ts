import { counted, defineCoder, labelKey, listed, quoted } from "evenhand/plugin";
import {
  codebookOptions,
  majorityVote,
  readCodebook,
  type Codebook,
  type CodebookOptions,
} from "../../shared/codebook.js";
import { phrasesAmong } from "../../shared/text/phrases.js";

export const codebook = defineCoder({
  id: "codebook",
  description: "Looks each label up in a table of labels and their categories, from one coder or several.",
  options: codebookOptions,
  create({ columns }: CodebookOptions, _services, { tables, warn }) {
    const book = readCodebook(tables.file!, columns);
    for (const warning of book.warnings) warn(warning);
    const tied = [...book.labels.values()].filter((entry) => majorityVote(entry).category === null);
    if (tied.length)
      warn(
        `${tables.file!.source}: the coders are tied on ${counted(tied.length, "label")}, which the codebook leaves uncoded: ${listed(
          tied.map(({ label }) => quoted(label)),
          8,
        )}.`,
      );
    return {
      categories: book.categories,
      phrases: phrasesAmong(Array.from(book.labels.values(), ({ label }) => label)),
      methods: describeMethods(book),
      code: (labels) =>
        labels.map((label) => {
          const entry = book.labels.get(labelKey(label));
          if (!entry) return null;
          const { category, votes } = majorityVote(entry);
          const reason =
            book.coders.length > 1
              ? `Chosen by ${votes} of ${counted(entry.answers.size, "coder")} in the codebook.`
              : "Listed in the codebook.";
          return category === null ? null : { category, reason };
        }),
    };
  },
});

/** The methods text. It does not say whether people or a program made the codebook, since the table cannot tell. */
function describeMethods({ labels, coders }: Codebook): string {
  const lookUp = `Categories were looked up in a codebook that lists ${counted(labels.size, "label")}.`;
  return coders.length > 1
    ? `${lookUp} It holds the answers of ${coders.length} coders: a label took the category that was chosen most often, and none in a tie.`
    : lookUp;
}
