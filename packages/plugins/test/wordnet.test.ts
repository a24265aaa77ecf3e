import { readFileSync } from "node:fs";
import { labelKey } from "evenhand/plugin";
import { expect, it } from "vitest";
import { describeShared, readCsv, shared } from "#support";
import { coded } from "#support/coding";
import { GENERAL, TUNED_ON, VENDORS } from "./wordnet.held-out.js";

const WORDNET = { w: { use: "wordnet" } };

const each = (labels, category) => Object.fromEntries(labels.split(" ").map((label) => [label, category]));

/** An abstention counts as `other`. These codings lack `person`, and put "man" and "girl" in `appearance`. */
async function score(expected) {
  const labels = Object.keys(expected);
  const { categories } = await coded(labels, { w: { use: "wordnet", rename: { person: "appearance" } } });
  expect(Object.keys(categories).sort()).toEqual([...labels].sort());
  const agrees = (label) => (categories[label] ?? "other") === expected[label];
  const named = labels.filter((label) => expected[label] !== "other");
  return {
    labels: labels.length,
    agreed: labels.filter(agrees).length,
    abstained: labels.filter((label) => categories[label] === null).length,
    notOther: named.length,
    found: named.filter(agrees).length,
  };
}

it.each([
  [
    "plurals",
    {
      nurses: "occupation",
      ties: "clothing",
      teeth: "appearance",
      feet: "appearance",
      glasses: "clothing",
      glass: "other",
    },
  ],
  [
    "phrases",
    {
      "software engineer": "occupation",
      Curly_Hair: "appearance",
      "leather jacket": "clothing",
      "light blue": "color",
      "skin tone": "appearance",
      "wine glass": "other",
      "flag of the united states": "other",
    },
  ],
  [
    "senses",
    {
      suit: "clothing",
      dog: "other",
      tiger: "other",
      father: "person",
      "clock face": "other",
      "Human leg": "appearance",
    },
  ],
  [
    "kinds of person",
    {
      ...each("woman man child children lady girl people person human teen bride queen king", "person"),
      "young woman": "person",
      "man in suit": "person",
      actress: "occupation",
      "business people": "occupation",
      brunette: "appearance",
      "baby elephant": "other",
    },
  ],
  ["the sense in a photograph", { iris: "appearance", belt: "clothing", lilac: "color", salmon: "other" }],
  [
    "heads and modifiers",
    { "buzz cut": "appearance", "wood cut": "other", "table leg": "other", "head of cabbage": "other" },
  ],
  [
    "adjectives and derived words",
    {
      ...each("tall slim muscular freckled frowning barechested", "appearance"),
      ...each("dressed sleeveless hoodie tshirt", "clothing"),
      ...each("heading looking wooden", "other"),
      colorfulness: "color",
    },
  ],
  ["words that it knows only as verbs or adverbs", each("indoors sits arrived", "other")],
  ["words that it lacks", each("zzyzzx !!! 帽子", null)],
])("handles %s", async (_, expected) => {
  expect((await coded(Object.keys(expected), WORDNET)).categories).toEqual(expected);
});

it("codes both words of a gendered pair alike", async () => {
  const pairs =
    `man/woman men/women male/female boy/girl gentleman/lady actor/actress businessman/businesswoman waiter/waitress
    spokesman/spokeswoman policeman/policewoman chairman/chairwoman congressman/congresswoman salesman/saleswoman
    father/mother husband/wife blond/blonde king/queen hero/heroine steward/stewardess monk/nun`
      .split(/\s+/)
      .map((pair) => pair.split("/"));
  const { categories } = await coded(pairs.flat(), WORDNET);
  expect(pairs.filter(([one, other]) => !categories[one] || categories[one] !== categories[other])).toEqual(
    [],
  );
});

it("gives the sense and the branch as its reason", async () => {
  expect((await coded(["nurses"], WORDNET)).reasons.nurses).toMatch(
    /"nurse", as "one skilled in caring.*is a kind of professional/,
  );
});

it("keeps `person` apart when only the other categories are renamed", async () => {
  const { categories } = await coded(["chin", "woman"], {
    w: { use: "wordnet", rename: { appearance: "body" } },
  });
  expect(categories).toEqual({ chin: "body", woman: "person" });
});

it("leaves a label in doubt to a later coder, and keeps its guess if that has none", async () => {
  const { categories, reasons } = await coded(
    ["violet", "indoors", "table leg", "dog", "zzyzzx"],
    { ...WORDNET, book: { use: "codebook", file: "book.csv" } },
    { "book.csv": "label,category\nviolet,mine\nindoors,mine\ndog,mine\nzzyzzx,mine\n" },
  );
  expect(categories).toEqual({
    violet: "mine",
    indoors: "mine",
    "table leg": "other",
    dog: "other",
    zzyzzx: "mine",
  });
  expect(reasons["table leg"]).toMatch(/^WordNet, in doubt/);
});

it("has the documented agreement on held-out labels", async () => {
  expect(await score(GENERAL)).toEqual({ labels: 130, agreed: 121, abstained: 1, notOther: 90, found: 87 });
});

describeShared("on the studies' labels", () => {
  const NAMES = { physicaltrait_body: "appearance", clothing_apparel: "clothing", color_adjective: "color" };
  const book = (file, separator, skip) => {
    const lines = readFileSync(shared("data/vision", file), "utf8").trim().split(/\r?\n/).slice(skip);
    return Object.fromEntries(
      lines
        .map((line) => line.split(separator))
        .map(([label, category]) => [label, NAMES[category] ?? category]),
    );
  };
  const paper = () => book("schwemmer-2020/imagelabels_cat_data.tsv", "\t", 1);
  const rerun = () => book("gcv-2021-rerun/labels_categories.csv", ",", 0);

  it.each([
    ["the authors'", paper, { labels: 110, agreed: 102, abstained: 0, notOther: 96, found: 89 }],
    ["the 2021", rerun, { labels: 117, agreed: 105, abstained: 0, notOther: 83, found: 73 }],
  ])("agrees with %s codebook on at least 84%%", async (_, read, documented) => {
    const found = await score(read());
    expect(found.agreed / found.labels).toBeGreaterThanOrEqual(0.84);
    expect(found).toMatchObject(documented);
  });

  it("has the documented agreement on the labels that only the 2021 codebook has", async () => {
    const seen = new Set(Object.keys(paper()).map(labelKey));
    const fresh = Object.entries(rerun()).filter(([label]) => !seen.has(labelKey(label)));
    expect(await score(Object.fromEntries(fresh))).toEqual({
      labels: 66,
      agreed: 57,
      abstained: 0,
      notOther: 35,
      found: 28,
    });
  });

  it.each([
    ["amazon", { labels: 83, agreed: 81, abstained: 1, notOther: 34, found: 34 }],
    ["microsoft", { labels: 100, agreed: 99, abstained: 0, notOther: 14, found: 14 }],
  ])("has the documented agreement on %s's other labels", async (vendor, documented) => {
    const seen = new Set([...Object.keys({ ...paper(), ...rerun() }), ...TUNED_ON].map(labelKey));
    const labels = readCsv(shared(`data/vision/schwemmer-2020/labels_${vendor}.csv`)).map(({ label }) =>
      labelKey(label),
    );
    const fresh = labels.filter((label) => !seen.has(label));
    expect(await score(Object.fromEntries(fresh.map((label) => [label, VENDORS[label] ?? "other"])))).toEqual(
      documented,
    );
  });
});
