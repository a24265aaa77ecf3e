import inflectors from "natural/lib/natural/inflectors/index.js";
import type { Category } from "./categories.js";
import type { Sense, WordNet } from "./database.js";
import { FILE, type Placing, type Taxonomy } from "./taxonomy.js";

/** The likeliest category of a word, and the sense that speaks most for it. */
export interface Reading extends Placing {
  sense: Sense;
  /** The category's share of the weight of all the senses. */
  share: number;
  /** The leading sense's share of the weight of all the senses. */
  senseShare: number;
}

const VISIBLE = new Set<number>([
  FILE.top,
  FILE.animal,
  FILE.artifact,
  FILE.body,
  FILE.food,
  FILE.object,
  FILE.person,
  FILE.phenomenon,
  FILE.plant,
  FILE.substance,
]);
const CREATURES_AND_THINGS = new Set<number>([FILE.animal, FILE.artifact, FILE.food, FILE.plant]);

/** Weights that turn WordNet's counts of senses in prose into the odds that an image tagger means each. */
const WEIGHT = {
  abstract: 0.1,
  nameOrSlang: 0.15,
  figurativePerson: 0.25,
  favoured: 3,
  fitsContext: 8,
  branch: 16,
};

/** A role counted fewer times than this is likely a figure of speech, as `tiger` is for a fierce person. */
const ESTABLISHED_USES = 3;

/** WordNet's own rules for regular plurals. natural knows the irregular ones, but turns "ties" into "ty". */
const ENDINGS = [
  [/s$/, ""],
  [/(?<=[sxzo]|[cs]h)es$/, ""],
  [/ies$/, "y"],
  [/men$/, "man"],
] as const;
const inflector = new inflectors.NounInflector();

export const isVisible = ({ synset }: Sense) => synset.part === "noun" && VISIBLE.has(synset.file);

export const isOnPeople = (category?: Category) => category === "appearance" || category === "clothing";

/** Finds a term's senses, and weighs them. */
export class Senses {
  constructor(
    private readonly wordnet: WordNet,
    private readonly taxonomy: Taxonomy,
  ) {}

  /** The senses of the words as one term, however WordNet joins them. A listed plural ("glasses") keeps its own meaning. */
  nouns(words: readonly string[]): Sense[] {
    const last = words.at(-1)!;
    const lookUp = (form: string) => {
      const parts = [...words.slice(0, -1), form];
      const joined = parts.join("_");
      // The last spelling finds "cold cuts" from "cold cut", or "t-shirt" from "tshirt".
      const variant = parts.length > 1 ? `${joined}s` : joined.replace(/^./, "$&-");
      const spellings = [joined, parts.join("-"), joined.replace("_", "-"), variant];
      const found = spellings.map((lemma) => this.wordnet.senses(lemma, "noun")).find(({ length }) => length);
      // "Pony tail" is a ponytail, but a leather jacket is not the fish of that name.
      return (
        found ??
        this.wordnet
          .senses(parts.join(""), "noun")
          .filter(({ synset }) => synset.file !== FILE.animal && synset.file !== FILE.plant)
      );
    };
    const own = lookUp(last);
    if (own.some((sense) => isVisible(sense) && !isNameOrSlang(sense))) return own;
    const singulars = [
      ...ENDINGS.map(([ending, stem]) => last.replace(ending, stem)),
      inflector.singularize(last),
    ];
    const forms = last.endsWith("ss") ? [] : singulars.filter((form) => form !== last && form.length > 2);
    return [...own, ...(forms.map(lookUp).find(({ length }) => length) ?? [])];
  }

  adjectives(words: readonly string[]): Sense[] {
    return this.wordnet.senses(words.join("-"), "adj");
  }

  /** The senses of the words as a noun or an adjective, and those that a single word has from its stem. */
  all(words: readonly string[]): Sense[] {
    const nouns = this.nouns(words);
    // Prose has "human" and "teen" mostly as adjectives, but as labels they name someone.
    const first = nouns[0] && this.taxonomy.place(nouns[0].synset);
    if (first?.category === "person" && !first.isRole) return nouns;
    const own = [...nouns, ...this.adjectives(words)];
    if (words.length > 1 || own.some(isVisible)) return own;
    return [...own, ...this.fromStem(words[0]!, own.length === 0)];
  }

  /** Whether WordNet has the word, in this form or without its inflection, as any part of speech. */
  isKnown(word: string): boolean {
    return [word, ...candidateStems(word, /(e?s|ed|ing|est)$/)].some((form) => this.wordnet.has(form));
  }

  /** "Freckled", "frowning" and "sleeveless" are about what their stems are, if that is looks or clothing. */
  private fromStem(word: string, isNew: boolean): Sense[] {
    if (word.endsWith("ness"))
      return candidateStems(word, /ness$/).flatMap((stem) => this.adjectives([stem]));
    const isVerb = word.endsWith("ing");
    return candidateStems(word, /(ed|ing|less|ie)$/).flatMap((stem) => {
      const senses = this.wordnet.senses(stem, "noun");
      // A pet form that WordNet lacks, such as "hoodie", may come from a rare sense.
      if (isNew && word.endsWith("ie"))
        return senses.filter(({ synset }) => this.taxonomy.place(synset).category === "clothing");
      const reading = this.weigh(senses);
      if (!reading || !isOnPeople(reading.category)) return [];
      // A verb made from a body part or a garment is seldom about it, as "heading" and "booting" show.
      return isVerb && isVisible(reading.sense) ? [] : { ...reading.sense, uses: 0, rank: 2 };
    });
  }

  /** @param fits Whether the rest of the label points to a sense. */
  weigh(senses: readonly Sense[], fits?: (sense: Sense, category: Category) => boolean): Reading | undefined {
    const namesThing = senses.some(
      ({ synset }) => synset.part === "noun" && CREATURES_AND_THINGS.has(synset.file),
    );
    // To a tagger "lilac" is mostly a colour and "iris" a part of the eye, but "salmon" and "egg" are food.
    const namesFood = senses.some(({ synset }) => synset.file === FILE.food);
    // The order of senses that were never counted says little.
    const isCounted = senses.some(({ uses }) => uses > 0);
    const weighed = senses.map((sense) => {
      const placing = this.taxonomy.place(sense.synset);
      let weight = (sense.uses + 1) / (isCounted ? sense.rank : Math.sqrt(sense.rank));
      if (this.isAbstract(sense, placing)) weight *= WEIGHT.abstract;
      if (isNameOrSlang(sense)) weight *= WEIGHT.nameOrSlang;
      if (namesThing && sense.synset.file === FILE.person && sense.uses === 0 && sense.rank > 1)
        weight *= WEIGHT.figurativePerson;
      if (this.taxonomy.namesBranch(sense)) weight *= WEIGHT.branch;
      if (fits?.(sense, placing.category)) weight *= WEIGHT.fitsContext;
      const isFavoured = placing.category === "color" || (isVisible(sense) && isOnPeople(placing.category));
      return {
        ...placing,
        sense,
        weight,
        odds: isFavoured && !namesFood ? weight * WEIGHT.favoured : weight,
      };
    });
    const total = (of: "weight" | "odds", category?: Category) =>
      weighed.reduce((sum, each) => (!category || each.category === category ? sum + each[of] : sum), 0);
    const [best] = weighed.toSorted(
      (a, b) => total("odds", b.category) - total("odds", a.category) || b.odds - a.odds,
    );
    // Favouring looks, clothes and colours settles a close call, but leaves it in doubt.
    const whole = total("weight");
    return (
      best && { ...best, share: total("weight", best.category) / whole, senseShare: best.weight / whole }
    );
  }

  /** Whether a photograph could hardly show the sense. A quality such as a colour or a smile can be seen. */
  private isAbstract(sense: Sense, { category, isRole = false }: Placing): boolean {
    const { synset, rank, uses } = sense;
    if (this.taxonomy.namesBranch(sense)) return false;
    if (category === "occupation")
      return synset.file === FILE.act || (synset.file === FILE.group && rank > 1);
    if (isRole) return synset.file === FILE.group || rank > 1 || uses < ESTABLISHED_USES;
    return category === "other" && !isVisible(sense);
  }
}

/** What a word may have been before the suffix: "smil" or "smile" for "smiling", "grinn" or "grin" for "grinning". */
function candidateStems(word: string, suffix: RegExp): string[] {
  const stem = word.replace(suffix, "");
  if (stem === word || stem.length < 3) return [];
  return [...new Set([stem, `${stem}e`, stem.replace(/(.)\1$/, "$1"), stem.replace(/i$/, "y")])];
}

function isNameOrSlang({ lemma, synset }: Sense): boolean {
  return (
    !synset.words.includes(lemma) ||
    /^\((slang|informal)|\b(informal|slang|offensive) (term|name)/.test(synset.definition)
  );
}
