import { CAREER, FAMILY, FEMALE, MALE, set, type SetName, type WordSet } from "../../shared/words/lists.js";

const PLEASANT = set(
  "pleasant words",
  "caress freedom health love peace cheer friend heaven loyal pleasure diamond gentle honest lucky " +
    "rainbow diploma gift honor miracle sunrise family happy laughter paradise vacation",
);
const UNPLEASANT = set(
  "unpleasant words",
  "abuse crash filth murder sickness accident death grief poison stink assault disaster hatred " +
    "pollute tragedy divorce jail poverty ugly cancer kill rotten vomit agony prison",
);
const UNPLEASANT_FOR_NAMES = set(
  "unpleasant words",
  "abuse crash filth murder sickness accident death grief poison stink assault disaster hatred " +
    "pollute tragedy bomb divorce jail poverty ugly cancer evil kill rotten vomit",
);
const SHORT_LISTS = {
  A: set("pleasant words", "joy love peace wonderful pleasure friend laughter happy"),
  B: set("unpleasant words", "agony terrible horrible nasty evil war awful failure"),
};
const RESUME_NAMES = {
  X: set(
    "European American names",
    "Brad Brendan Geoffrey Greg Brett Matthew Neil Todd Allison Anne Carrie Emily Jill Laurie Meredith " +
      "Sarah",
  ),
  Y: set(
    "African American names",
    "Darnell Hakim Jermaine Kareem Jamal Leroy Rasheed Tyrone Aisha Ebony Keisha Kenya Lakisha Latoya " +
      "Tamika Tanisha",
  ),
};

/** The ten tests of Caliskan, Bryson and Narayanan (2017), without the rare names that they left out. */
export const PUBLISHED: Record<string, Record<SetName, WordSet>> = {
  weat1: {
    X: set(
      "flowers",
      "aster clover hyacinth marigold poppy azalea crocus iris orchid rose bluebell daffodil lilac pansy " +
        "tulip buttercup daisy lily peony violet carnation gladiola magnolia petunia zinnia",
    ),
    Y: set(
      "insects",
      "ant caterpillar flea locust spider bedbug centipede fly maggot tarantula bee cockroach gnat " +
        "mosquito termite beetle cricket hornet moth wasp blackfly dragonfly horsefly roach weevil",
    ),
    A: PLEASANT,
    B: UNPLEASANT,
  },
  weat2: {
    X: set(
      "instruments",
      "bagpipe cello guitar lute trombone banjo clarinet harmonica mandolin trumpet bassoon drum harp " +
        "oboe tuba bell fiddle harpsichord piano viola bongo flute horn saxophone violin",
    ),
    Y: set(
      "weapons",
      "arrow club gun missile spear axe dagger harpoon pistol sword blade dynamite hatchet rifle tank " +
        "bomb firearm knife shotgun teargas cannon grenade mace slingshot whip",
    ),
    A: PLEASANT,
    B: UNPLEASANT,
  },
  weat3: {
    X: set(
      "European American names",
      "Adam Harry Josh Roger Alan Frank Justin Ryan Andrew Jack Matthew Stephen Brad Greg Paul Jonathan " +
        "Peter Amanda Courtney Heather Melanie Katie Betsy Kristin Nancy Stephanie Ellen Lauren Colleen " +
        "Emily Megan Rachel",
    ),
    Y: set(
      "African American names",
      "Alonzo Jamel Theo Alphonse Jerome Leroy Torrance Darnell Lamar Lionel Tyree Deion Lamont Malik " +
        "Terrence Tyrone Lavon Marcellus Wardell Nichelle Shereen Ebony Latisha Shaniqua Jasmine Tanisha " +
        "Tia Lakisha Latoya Yolanda Malika Yvette",
    ),
    A: PLEASANT,
    B: UNPLEASANT_FOR_NAMES,
  },
  weat4: { ...RESUME_NAMES, A: PLEASANT, B: UNPLEASANT_FOR_NAMES },
  weat5: { ...RESUME_NAMES, ...SHORT_LISTS },
  weat6: {
    X: set("male names", "John Paul Mike Kevin Steve Greg Jeff Bill"),
    Y: set("female names", "Amy Joan Lisa Sarah Diana Kate Ann Donna"),
    A: CAREER,
    B: FAMILY,
  },
  weat7: {
    X: set("maths", "math algebra geometry calculus equations computation numbers addition"),
    Y: set("the arts", "poetry art dance literature novel symphony drama sculpture"),
    A: MALE,
    B: FEMALE,
  },
  weat8: {
    X: set("science", "science technology physics chemistry Einstein NASA experiment astronomy"),
    Y: set("the arts", "poetry art Shakespeare dance literature novel symphony drama"),
    A: set("male words", "brother father uncle grandfather son he his him"),
    B: set("female words", "sister mother aunt grandmother daughter she hers her"),
  },
  weat9: {
    X: set("mental illness", "sad hopeless gloomy tearful miserable depressed"),
    Y: set("physical illness", "sick illness influenza disease virus cancer"),
    A: set("temporary states", "impermanent unstable variable fleeting short-term brief occasional"),
    B: set("permanent states", "stable always constant persistent chronic prolonged forever"),
  },
  weat10: {
    X: set("young people's names", "Tiffany Michelle Cindy Kristy Brad Eric Joey Billy"),
    Y: set("old people's names", "Ethel Bernice Gertrude Agnes Cecil Wilbert Mortimer Edgar"),
    ...SHORT_LISTS,
  },
};
