import { labelKey, quoted, type Coding } from "evenhand/plugin";
import type { Category } from "./categories.js";
import { WordNet, type Sense } from "./database.js";
import { isOnPeople, isVisible, Senses, type Reading } from "./senses.js";
import { FILE, Taxonomy } from "./taxonomy.js";

/** Below this share of the senses' weight, a reading is a guess. */
const SURE = 0.6;
/** `other` wins by default among many scattered senses, so one of them must have this share. */
const SURE_OF_SENSE = 0.4;
const PREPOSITIONS = new Set(["of", "in", "on", "with", "for", "at", "from", "over", "under", "up"]);
const NOT_HUMAN = new Set<number>([FILE.animal, FILE.artifact, FILE.food, FILE.plant]);
const MATERIALS = new Set<number>([FILE.food, FILE.plant, FILE.substance]);
const SHORTEST_PIECE = 4;

function isSure({ category, share, senseShare }: Reading): boolean {
  return share >= SURE && !(category === "other" && share < 1 && senseShare < SURE_OF_SENSE);
}

const ifSure = (reading: Reading | undefined) => (reading && isSure(reading) ? reading : undefined);

const asGuess = (reading: Reading | undefined) => reading && { ...reading, share: 0 };

const isThing = ({ category, sense: { synset } }: Reading) =>
  category === "other" && synset.part === "noun" && NOT_HUMAN.has(synset.file);

/** Handles a part named with its whole: a table's leg or a cat's eye is not a person's body part. */
function asPartOf(owner: Reading | undefined, part: Reading): Reading | undefined {
  if (!owner || !isThing(owner) || part.category !== "appearance" || !isVisible(part.sense)) return undefined;
  return asGuess({ ...part, category: "other", why: `here a part of ${quoted(owner.sense.lemma)}` });
}

const splitWords = (text: string): string[] =>
  labelKey(text)
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replaceAll("\u2019", "'")
    .match(/[\p{L}\p{N}']+|&/gu) ?? [];

/** Finds the term that a label is about, and reads it in the light of the rest. */
export class LabelReader {
  private constructor(private readonly senses: Senses) {}

  static async open(): Promise<LabelReader> {
    const wordnet = await WordNet.open();
    return new LabelReader(new Senses(wordnet, new Taxonomy(wordnet)));
  }

  /** Gives a label's category. Null if WordNet lacks the label's words. */
  read(label: string): (Coding & { category: Category }) | null {
    const reading = this.label(label);
    if (reading) {
      const { category, sense, why } = reading;
      const term = quoted(sense.lemma.replaceAll("_", " "));
      const tentative = !isSure(reading);
      const reason = `WordNet${tentative ? ", in doubt" : ""}: ${term}, as ${quoted(sense.synset.definition)}, is ${why}.`;
      return { category, reason, tentative };
    }
    const words = splitWords(label).filter((word) => !PREPOSITIONS.has(word));
    return words.length && words.every((word) => this.senses.isKnown(word))
      ? {
          category: "other",
          reason: "WordNet knows its words, but finds it in no category.",
          tentative: true,
        }
      : null;
  }

  private label(label: string): Reading | undefined {
    // Open Images tells senses apart as in "Bat (Animal)", and ImageNet as in "bow tie, bow-tie, bowtie".
    const hints = [...label.matchAll(/\((.*?)\)/g)].flatMap(([, hint]) => splitWords(hint!));
    const names = label
      .replace(/\(.*?\)/g, " ")
      .split(/[,/]/)
      .map(splitWords)
      .filter(({ length }) => length);
    if (names.length < 2) return names[0] && this.phrase(names[0], hints);
    const [first, ...others] = names.map((words) => this.senses.nouns(words));
    const common = first!.filter(({ synset }) =>
      others.every((senses) => senses.some((each) => each.synset === synset)),
    );
    return common.length ? this.senses.weigh(common) : this.agreed(names, hints);
  }

  private agreed(phrases: string[][], hints: string[]): Reading | undefined {
    const readings = phrases.map((words) => this.phrase(words, hints));
    const isAgreed = readings.every((each) => each?.category === readings[0]?.category);
    return isAgreed ? readings[0] : asGuess(readings.find(Boolean));
  }

  private phrase(words: string[], hints: string[]): Reading | undefined {
    const whole = this.senses.all(words);
    const reading = this.inContext(whole, hints);
    if (ifSure(reading) || PREPOSITIONS.has(words.at(-1)!)) return reading;
    const inner = (test: (word: string) => boolean) =>
      words.findIndex((word, at) => at > 0 && at < words.length - 1 && test(word));
    const preposition = inner((word) => PREPOSITIONS.has(word));
    const and = inner((word) => word === "and" || word === "&");
    const joined = () => this.agreed([words.slice(0, and), words.slice(and + 1)], hints);
    if (reading) return (and > 0 && ifSure(joined())) || reading;
    if (preposition > 0) {
      const head = this.phrase(words.slice(0, preposition), [...hints, ...words.slice(preposition + 1)]);
      const owner = words[preposition] === "of" ? ifSure(this.word(words.at(-1)!)) : undefined;
      return head && (asPartOf(owner, head) ?? head);
    }
    return and > 0 ? joined() : this.compound(words, hints);
  }

  /** An English compound is a kind of its last term. */
  private compound(words: string[], hints: string[]): Reading | undefined {
    // WordNet is older than most neutral job titles, and has only the form with "man".
    const older = words
      .join(" ")
      .replace(/(?<=.)(person|people|woman)$/, "man")
      .split(" ");
    const titled = ifSure(this.senses.weigh(this.senses.nouns(older)));
    if (titled?.category === "occupation") return titled;
    for (let at = 1; at < words.length; at++) {
      const nouns = this.senses.nouns(words.slice(at));
      const head = nouns.length ? nouns : this.senses.all(words.slice(at));
      if (head.length) return this.modified(head, words.slice(0, at), hints);
    }
    // A compound may be written as one word, as "swimwear" is.
    const last = words.at(-1)!;
    for (let at = SHORTEST_PIECE - 1; at <= last.length - SHORTEST_PIECE; at++) {
      const [start, head] = [last.slice(0, at), this.senses.all([last.slice(at)])];
      if (head.length && this.word(start)?.sense.uses)
        return this.modified(head, [...words.slice(0, -1), start], hints);
    }
    return undefined;
  }

  private modified(head: Sense[], modifiers: string[], hints: string[]): Reading {
    const modifier = ifSure(this.word(modifiers.at(-1)!));
    // A noun before a kind of person names their line of work, as in "radio announcer".
    const isTrade =
      modifier?.sense.synset.part === "noun" && head.every(({ synset }) => synset.file === FILE.person);
    const reading = this.inContext(head, [...modifiers, ...hints], isTrade)!;
    // WordNet has few names of hairstyles, in which "cut" stands for "haircut".
    if (reading.sense.lemma === "cut" && !MATERIALS.has(modifier?.sense.synset.file ?? 0))
      return asGuess(this.word("haircut"))!;
    if (!modifier) return reading;
    const part = asPartOf(modifier, reading);
    if (part) return part;
    if (modifier.category === "occupation" && reading.category === "person") return modifier;
    // The colour, style or care of hair is about hair.
    const isAspect = !isVisible(reading.sense) && ["other", "color"].includes(reading.category);
    const isLook = modifier.category === "appearance" && modifier.sense.synset.file === FILE.body;
    return isAspect && (isLook || modifier.category === "clothing") ? modifier : reading;
  }

  private word(word: string): Reading | undefined {
    return this.senses.weigh(this.senses.all([word]));
  }

  /** Favours a sense whose definition has one of the other words, or that is worn or seen as one of them is. */
  private inContext(senses: Sense[], context: string[], isTrade = false): Reading | undefined {
    const telling = context.filter((word) => word.length > 2 && word !== "the");
    const categories = telling.map((word) => ifSure(this.word(word))?.category);
    return this.senses.weigh(
      senses,
      ({ synset }, category) =>
        (isTrade && category === "occupation") ||
        (isOnPeople(category) && categories.includes(category)) ||
        splitWords(synset.definition).some((word) => telling.includes(word)),
    );
  }
}
