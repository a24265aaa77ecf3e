import { levelKey, type Table } from "evenhand/plugin";

const wordSet = (words: string) => new Set(words.split(/\s+/));

/** Words in a column's name that say what it holds. Where a name has words of several kinds, the first kind counts. */
const KINDS = {
  score: wordSet(`score scores confidence confidences conf prob probs proba probability probabilities
    likelihood certainty present presence detected`),
  box: wordSet(`box boxes bbox bounding x y w h xmin xmax ymin ymax cx cy left top right bottom width height
    area polygon vertices`),
  position: wordSet(`rank ranking position pos order index idx row unnamed seq sequence instance object obj
    face detection frame page topicality`),
  category: wordSet(`category categories parent parents ancestor ancestors hypernym synset mid taxonomy alias
    aliases synonym synonyms label labels tag tags class`),
  time: wordSet("time timestamp date datetime created updated collected latency duration elapsed ms seconds"),
  system: wordSet(`provider system model run vendor service api engine tagger labeler labeller annotator rater
    classifier detector algorithm backend platform source tool method version checkpoint variant experiment
    trial repeat repetition replicate rep seed prompt condition`),
  kind: wordSet("type kind group topic theme domain facet aspect attribute feature level"),
};

export type ColumnKind = keyof typeof KINDS;

/** "modelName", "model_name" and "Model name 2" all give "model" and "name". */
export function splitName(name: string): string[] {
  return (
    name
      .normalize("NFKC")
      .replace(/(?<=\p{Ll})\p{Lu}/gu, " $&")
      .toLowerCase()
      .match(/\p{L}+/gu) ?? []
  );
}

/** What a column holds, going by its name alone. */
export function classifyColumn(column: string): ColumnKind | undefined {
  const words = splitName(column);
  if (/^y (hat|pred)$|^(has|is) (label|tag)$/.test(words.join(" "))) return "score";
  // "label_source" and "run_index" name a system, where "model_rank" does not.
  const head = words.findLast((word) => !/^(id|name|index|idx|number|no|nr|num)$/.test(word));
  if (KINDS.system.has(head ?? "")) return "system";
  return (Object.keys(KINDS) as ColumnKind[]).find((kind) => words.some((word) => KINDS[kind].has(word)));
}

/** The table's columns other than these. A name that two columns share cannot be read, and is left out. */
export function otherColumns({ columns }: Table, used: readonly (string | null | undefined)[]): string[] {
  const taken = new Set(
    used.flatMap((name) =>
      !name
        ? []
        : columns.includes(name)
          ? name
          : columns.filter((each) => levelKey(each) === levelKey(name)),
    ),
  );
  return columns.filter(
    (name, at) => !taken.has(name) && columns.indexOf(name) === at && columns.lastIndexOf(name) === at,
  );
}

const TRUE = wordSet("true t yes y present");
const FALSE = wordSet("false f no n absent");

/** A cell that says yes or no in words. Undefined for any other. */
export function parseBoolean(cell: string): boolean | undefined {
  const word = cell.toLowerCase();
  return TRUE.has(word) ? true : FALSE.has(word) ? false : undefined;
}
