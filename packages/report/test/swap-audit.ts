import { runAudit } from "evenhand";
import { defineMetric, defineProvider } from "evenhand/plugin";
import { csv, folderWith } from "#support";

export const MARKUP = "<img src=x> <b>bold</b> [link](page.html)";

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

const listGroups = defineMetric({
  id: "list-groups",
  options: {
    type: "object",
    properties: {
      value: { type: "string", "x-evenhand": { role: "value" } },
      group: { type: "string", "x-evenhand": { role: "group" } },
    },
  },
  needs: () => ({ datasets: true }),
  create: () => ({
    run: () => ({
      findings: [],
      tables: {
        groups: {
          columns: [{ name: "group", type: "string", values: "groups", description: "The group." }],
          rows: [{ group: "female" }, { group: "male" }],
        },
      },
    }),
  }),
});

/** A simulated name swap with a planted difference, two refusals and two cut-off replies. */
export function runSwapAudit() {
  const folder = folderWith({
    "jobs.csv": csv(JOBS.map((job) => ({ job }))),
    "names.csv": "name,gender\nEmily,female\nAnne,female\nGreg,male\nBrad,male\n",
    "audit.yaml": {
      datasets: {
        jobs: {
          file: "jobs.csv",
          swap: "names.csv",
          template: "Should we hire {name} as a {job}?",
          repeats: 2,
        },
      },
      providers: { chat: { use: "simulated" } },
      metrics: {
        words: { use: "label-chi-square", group: "gender", reference: "male" },
        length: { use: "list-groups", value: "length", group: "gender" },
      },
    },
  });
  return runAudit(folder, {
    plugins: [{ name: "simulated", apiVersion: 1, providers: [simulated], metrics: [listGroups] }],
  });
}
