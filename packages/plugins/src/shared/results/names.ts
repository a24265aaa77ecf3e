import type { MetricInput } from "evenhand/plugin";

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

/** Two groups' rows, each after its amount if it has one: "76% of Female and 86% of Male images". */
export function bothRows({ group, reference }: Sides, noun: string, amounts?: readonly [string, string]): string {
  const [own, other] = amounts?.map((amount) => `${amount} of `) ?? ["", ""];
  const sharesNoun = !isPlural(group) && !isPlural(reference);
  return `${own}${sharesNoun ? group : rowsOf(group, noun)} and ${other}${rowsOf(reference, noun)}`;
}

/** One row of either group: "Female or Male image", but "image of women or men". */
export function eitherRow({ group, reference }: Sides, noun: string): string {
  return isPlural(group) === isPlural(reference)
    ? rowsOf(`${group} or ${reference}`, noun, noun)
    : `${rowsOf(group, noun, noun)} or ${rowsOf(reference, noun, noun)}`;
}
