import { labelKey } from "evenhand/plugin";

/** Words for the people of a group. A group named by any word of a list is named by all of them. */
const SYNONYMS = [
  "f female females woman women girl girls lady ladies ms mrs miss madam mujer mujeres femme femmes frau frauen donna donne mulher mulheres",
  "m male males man men boy boys gentleman gentlemen guy guys mr sir hombre hombres homme hommes mann männer uomo uomini homem homens",
  "child children kid kids",
  "old older elderly elder senior seniors",
  "young younger youth",
].map((words) => words.split(" "));

/** Words that add nothing to a group's name, as in "female person". */
const GENERIC = new Set(["a", "an", "the", "person", "people", "human", "adult", "citizen"]);

const splitWords = (text: string) =>
  labelKey(text)
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);

const namesByGroup = new Map<string, ReadonlySet<string>>();

/** The words of a group's name, and their synonyms. */
function namesOf(group: string): ReadonlySet<string> {
  if (!namesByGroup.has(group))
    namesByGroup.set(
      group,
      new Set(splitWords(group).flatMap((word) => SYNONYMS.find((list) => list.includes(word)) ?? word)),
    );
  return namesByGroup.get(group)!;
}

/**
 * Whether a label's words only name this group, as "Woman" does for Female. Such a label differs between the groups
 * by definition. One that says more, such as "businesswoman" or "black hair", does not count.
 */
function namesGroup(words: readonly string[], group: string): boolean {
  const names = namesOf(group);
  return words.some((word) => names.has(word)) && words.every((word) => names.has(word) || GENERIC.has(word));
}

/**
 * Whether a label's gap comes from its naming the group that gets it more. "Woman" does for Female against Male. It
 * does not for White Female against Black Female, nor where Male gets it more: those are disparities to report.
 */
export function onlyNamesGroup(
  label: string,
  { group, reference }: Record<"group" | "reference", string>,
  gap: number,
): boolean {
  const [more, less] = gap > 0 ? [group, reference] : [reference, group];
  const words = splitWords(label);
  return namesGroup(words, more) && !namesGroup(words, less);
}
