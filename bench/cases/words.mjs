import { join } from "node:path";
import { generated, wordFor, writeAudit, writeLines, zipf } from "../inputs.mjs";
import { audit, python } from "../measure.mjs";
import { grouped } from "../table.mjs";
import { agreeOnLabels } from "./labels.mjs";

/** Answers of 60 words, from a vocabulary of 20,000. Those about men have every tenth word a little less often. */
function makeAnswers(folder, answers, random) {
  const isWoman = Array.from({ length: answers }, () => random.next() < 0.5);
  const vocabulary = Array.from({ length: 20_000 }, (_, at) => wordFor(at * 977));
  const draw = zipf(random, vocabulary.length);
  const person = (at) => `a${at},${isWoman[at] ? "Female" : "Male"}\n`;
  writeLines(join(folder, "people.csv"), "id,gender", answers, person);
  writeLines(join(folder, "answers.csv"), "id,text", answers, (at) => {
    const words = [];
    while (words.length < 60) {
      const word = draw();
      if (isWoman[at] || word % 10 !== 3 || random.next() < 0.7) words.push(vocabulary[word]);
    }
    return `a${at},"${words.slice(0, 30).join(" ")}, ${words.slice(30).join(" ")}."\n`;
  });
  writeAudit(folder, {
    datasets: { people: { file: "people.csv" } },
    providers: { saved: { use: "recorded", file: "answers.csv", columns: { text: "text" } } },
    metrics: { words: { use: "label-chi-square", group: "gender", reference: "Male" } },
  });
}

export const words = {
  grows: true,
  growsFrom: 0.5,
  async prepare(scale) {
    const answers = Math.round(100_000 * scale);
    const folder = await generated("answers", answers, makeAnswers);
    return {
      work: `the words of ${grouped(answers)} saved answers, 60 words each, with the report`,
      ours: () => audit(folder),
      peers: [
        {
          name: "scikit-learn",
          target: 0.35,
          run: () => python("words.py", folder),
          // scikit-learn's chi2 leaves out the answers that lack a word, so its p-values are of another test.
          agree: () => agreeOnLabels(folder, "sklearn.csv", ["count", "referenceCount"]),
        },
      ],
    };
  },
};
