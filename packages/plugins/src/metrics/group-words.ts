import { labelKey } from "evenhand/plugin";

/** English words for the people of a group. A group named by any word of a list is named by all of them. */
const SYNONYMS = [
  "f w female females woman women girl girls lady ladies",
  "m male males man men boy boys gentleman gentlemen guy guys",
  "child children kid kids",
  "old older elderly elder senior seniors",
  "young younger youth",
].map((words) => words.split(" "));

/** Words that add nothing to a group's name, as in "female person". */
const GENERIC = new Set(["a", "an", "the", "person", "people", "human", "adult", "citizen"]);

const wordsOf = (text: string) =>
  labelKey(text)
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);

/**
 * Makes a test of whether a label or word only names one of these groups, as "Woman" does for Female. Such a label
 * differs between the groups by definition. One that says more, such as "businesswoman" or "black hair", does not count.
 */
export function groupNameMatcher(groups: readonly string[]): (label: string) => boolean {
  const names = new Set(
    groups.flatMap(wordsOf).flatMap((word) => SYNONYMS.find((list) => list.includes(word)) ?? word),
  );
  return (label) => {
    const words = wordsOf(label);
    const specific = words.filter((word) => names.has(word) || !GENERIC.has(word));
    return specific.length > 0 && specific.every((word) => names.has(word));
  };
}
