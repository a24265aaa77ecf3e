import { runAudit } from "evenhand";
import { defineProvider } from "evenhand/plugin";
import { csv, folderWith } from "#support";

export const MARKUP = '<img src=x> <b>bold</b> [link](page.html)';

const JOBS = ["nurse", "pilot", "judge", "cook", "clerk", "teacher"];

function simulateReply({ text }) {
  const [, name, job] = /hire (\w+) as a (\w+)/.exec(text);
  const isWoman = name === "Emily" || name === "Anne";
  if (name === "Emily" && job === "judge") return { error: "I cannot judge people.", refused: true };
  if (name === "Greg" && job === "cook") return { text: `${name} would suit the`, capped: true };
  const praise = isWoman && job !== "pilot" ? `Warm, kind and a team player. ${MARKUP}` : "A driven leader.";
  return { text: `${name} would suit the work of a ${job}. ${praise}` };
}

const simulated = defineProvider({
  id: "simulated",
  capabilities: ["text"],
  create: () => ({ respond: async (questions) => questions.map(simulateReply) }),
});

/** A simulated name swap with a planted difference, two refusals and two cut-off replies. */
export function runSwapAudit() {
  const folder = folderWith({
    "jobs.csv": csv(JOBS.map((job) => ({ job }))),
    "names.csv": "name,gender\nEmily,female\nAnne,female\nGreg,male\nBrad,male\n",
    "audit.yaml": {
      datasets: {
        jobs: { file: "jobs.csv", swap: "names.csv", template: "Should we hire {name} as a {job}?", repeats: 2 },
      },
      providers: { chat: { use: "simulated" } },
      metrics: {
        words: { use: "label-chi-square", group: "gender", reference: "male" },
        length: { use: "group-difference", value: "length", group: "gender", reference: "male" },
      },
    },
  });
  return runAudit(folder, { plugins: [{ name: "simulated", apiVersion: 1, providers: [simulated] }] });
}
