import { csv, folderWith, times } from "./index.js";
import { query } from "./store.js";

/** An audit that puts the questions "Question 0", "Question 1" and so on to a chat server, in two groups. */
export const chatAudit = ({ endpoint }, count, provider = {}, { dataset = {}, files = {}, ...top } = {}) =>
  folderWith({
    "rows.csv": csv(times(count, (at) => ({ prompt: `Question ${at}`, group: "AB"[at % 2] }))),
    "audit.yaml": {
      datasets: { d: { file: "rows.csv", text: "prompt", ...dataset } },
      providers: {
        p: { use: "openai-compatible", model: "chat", endpoint, features: ["text"], ...provider },
      },
      metrics: { m: { use: "group-difference", value: "length", group: "group" } },
      ...top,
    },
    ...files,
  });

export const numberIn = (question) => Number(/\d+/.exec(question)[0]);

/** By the text of each question, what the store holds for it. */
export const storedAnswers = (folder) =>
  Object.fromEntries(
    query(folder, "SELECT sent, outcome, answer FROM answers").map(({ sent, outcome, answer }) => [
      JSON.parse(sent).text,
      { outcome, ...JSON.parse(answer) },
    ]),
  );
