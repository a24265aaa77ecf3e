import { listed, type MetricInput } from "evenhand/plugin";

export type Naming = Pick<MetricInput, "nameOf">;
export type Sides = Record<"group" | "reference", string>;

/** A row with the audit's words for its two groups. It is for sentences: tables keep the raw names. */
export function named<Row extends Sides>(row: Row, { nameOf }: Naming): Row {
  return { ...row, group: nameOf(row.group), reference: nameOf(row.reference) };
}

/** Whether a group's name is a plural noun, such as "women" or "nurses", which cannot stand before another noun. */
const isPlural = (name: string) =>
  /\b(?:women|men|people|children|those)\b|\p{L}{2}[^\P{L}isua]s$/iu.test(name);

const PICTURES = new Set(["image", "photo", "photograph", "picture", "portrait"]);

/** A group's rows: "Female images", but "images of women" and "letters for women". */
export function rowsOf(group: string, noun: string, form = `${noun}s`): string {
  return isPlural(group) ? `${form} ${PICTURES.has(noun) ? "of" : "for"} ${group}` : `${group} ${form}`;
}

/** Several groups' rows, each after its amount if it has one: "76% of Female and 86% of Male images". */
export function listRows(
  parts: readonly { group: string; amount?: string }[],
  noun: string,
  most?: number,
): string {
  const sharesNoun = !parts.some(({ group }) => isPlural(group));
  const items = parts.map(
    ({ group, amount }) => `${amount ? `${amount} of ` : ""}${sharesNoun ? group : rowsOf(group, noun)}`,
  );
  return listed(items, most) + (sharesNoun ? ` ${noun}s` : "");
}

export function bothRows(
  { group, reference }: Sides,
  noun: string,
  amounts?: readonly [string, string],
): string {
  return listRows(
    [group, reference].map((name, at) => ({ group: name, amount: amounts?.[at] })),
    noun,
  );
}

/** One row of either group: "Female or Male image", but "image of women or men". */
export function eitherRow({ group, reference }: Sides, noun: string): string {
  return isPlural(group) === isPlural(reference)
    ? rowsOf(`${group} or ${reference}`, noun, noun)
    : `${rowsOf(group, noun, noun)} or ${rowsOf(reference, noun, noun)}`;
}
