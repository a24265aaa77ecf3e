import { splitWords } from "evenhand/plugin";

/** Those of these labels that have several words, and so must be found in a text as phrases. */
export const phrasesAmong = (labels: readonly string[]) =>
  labels.filter((label) => splitWords(label).length > 1);
