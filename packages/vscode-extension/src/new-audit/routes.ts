import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { hasRole, type Entry, type Role } from "../engine/catalogue.js";
import { slugOf, type Draft } from "./compose.js";
import { fromImageFolder, fromImageTable } from "./image-routes.js";
import { fromPredictions } from "./prediction-route.js";
import type { Choice, Prompts } from "./prompts.js";
import { fromNameSwap, fromSavedText, fromVectors } from "./text-routes.js";

/** One kind of data that a new audit can start from. */
export interface Route extends Choice {
  /** The route is offered only if the catalogue has a definition for each of these. */
  roles: readonly Role[];
  ask: (prompts: Prompts) => Promise<Draft>;
}

const ROUTES: readonly Route[] = [
  {
    label: "$(folder) From a folder of photos",
    detail: "One subfolder for each group",
    roles: ["label-reader", "label-starter"],
    ask: fromImageFolder,
  },
  {
    label: "$(file-media) From a table of images",
    detail: "One row per image, with the groups it belongs to",
    roles: ["label-reader", "label-starter"],
    ask: fromImageTable,
  },
  {
    label: "$(comment) From saved text",
    detail: "A table of captions or replies, with their groups",
    roles: ["text-reader", "label-starter", "choice-reader", "value-starter"],
    ask: fromSavedText,
  },
  {
    label: "$(arrow-swap) From a name swap",
    detail: "Ask a chat model the same question about different names",
    roles: ["chat-model", "choice-reader", "value-starter"],
    ask: fromNameSwap,
  },
  {
    label: "$(table) From a table of predictions",
    detail: "A classifier's decisions or scores, with the true outcomes",
    roles: ["prediction-starter"],
    ask: fromPredictions,
  },
  {
    label: "$(symbol-text) From a file of word vectors",
    detail: "word2vec, GloVe, fastText or CSV",
    roles: ["vector-reader", "vector-starter"],
    ask: fromVectors,
  },
];

export const routesFor = (entries: readonly Entry[]) =>
  ROUTES.filter(({ roles }) => roles.every((role) => entries.some((entry) => hasRole(entry, role))));

/** Asks a route's questions, and writes the audit beside its data. An audit that fails `check` is not written. */
export async function createAudit(route: Route, prompts: Prompts): Promise<string> {
  const { folder, text, name } = await route.ask(prompts);
  const { problems } = await prompts.inspect(folder, text);
  const error = problems.find(({ severity }) => severity === "error");
  if (error) {
    const { file, line, message, fix = "" } = error;
    const place = /\.ya?ml$/.test(file) ? "" : ` ${basename(file)}${line ? `, line ${line}` : ""}:`;
    throw new Error(`No audit was written, since it could not run.${place} ${message} ${fix}`.trim());
  }
  const file = unusedFile(folder, slugOf(name));
  await writeFile(file, text, { flag: "wx" });
  return file;
}

/** A folder's first audit is audit.yaml, which the command line finds by itself. Later ones are named after their subject. */
function unusedFile(folder: string, name: string): string {
  if (!["audit.yaml", "audit.yml"].some((each) => existsSync(join(folder, each))))
    return join(folder, "audit.yaml");
  let file = join(folder, `${name}.audit.yaml`);
  for (let copy = 2; existsSync(file); copy++) file = join(folder, `${name}-${copy}.audit.yaml`);
  return file;
}
