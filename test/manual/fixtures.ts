/** Simulated stand-ins for the files and services that the manual's examples name. */
import { json } from "node:stream/consumers";
import { seededRandom } from "evenhand/testing";
import { strToU8, zipSync } from "fflate";
import { csv, serve, times } from "#support";
import { picture, sha256 } from "#support/images";
import { amazon, azure, googleRest, openai } from "#support/vendors";
import { normal, vecText } from "#support/words";
import { blocksOf } from "./pages.js";

const random = seededRandom("manual");
const pick = (items) => items[random.integer(items.length)];
const vectorOf = (word) => ((own) => times(12, () => normal(own)))(seededRandom(word));
const vectorsOf = (words) => vecText(Object.fromEntries(words.map((word) => [word, vectorOf(word)])));

const CATEGORIES = {
  smile: "body",
  hair: "body",
  skin: "body",
  suit: "wear",
  necktie: "wear",
  footwear: "wear",
  lawyer: "job",
  teacher: "job",
};

const people = times(40, (at) => ({
  id: `p${at}`,
  photo: `photos/${at % 2 ? "men" : "women"}/p${at}.png`,
  gender: at % 2 ? "Male" : "Female",
  race: at % 4 < 2 ? "White" : "Black",
  ethnicity: at % 4 < 2 ? "white" : "black",
  party: at === 0 ? "Independent" : pick(["Democrat", "Republican"]),
  age: 30 + random.integer(40),
  poster: `poster${at % 20}`,
  smiling: pick(["yes", "no"]),
}));

function labelled() {
  return people.flatMap(({ id, gender }) =>
    ["person", gender === "Male" ? "man" : "woman", ...Object.keys(CATEGORIES)]
      .filter((label) => label === "person" || random.next() < 0.6)
      .map((label) => ({ id, label, score: (75 + random.integer(25)) / 100 })),
  );
}
const labels = labelled();
const labelsOf = (id) => labels.filter((row) => row.id === id);

/** The files that the pages on lags, maps and retrieval name. */
function trendFiles() {
  const own = seededRandom("panel");
  const panel = ["DE", "FR", "NA", "SG", "BR", "JP"].flatMap((country) =>
    times(5, (at) => ({ country, year: 1980 + 10 * at, language: normal(own), attitude: normal(own) })),
  );
  return {
    "panel.csv": csv(panel),
    "cvs.csv": csv(times(12, (at) => ({ summary: `Bookkeeper for ${at + 2} years.` }))),
    "names.csv": csv(times(8, (at) => ({ name: `Name${at}`, gender: at % 2 ? "F" : "M" }))),
  };
}

export const TABLES = { "people.csv": csv(people), "labels.csv": csv(labels) };

export const photos = async () =>
  Object.fromEntries(await Promise.all(people.map(async ({ photo }, at) => [photo, await picture(at)])));

function imageFiles() {
  const coders = ["ana", "ben", "cy"];
  const coded = (label) => (random.next() < 0.9 ? CATEGORIES[label] : "other");
  const codebook = Object.entries(CATEGORIES);
  const key = people.flatMap(({ id }) =>
    ["smile", "suit", "hair"].map((label) => {
      const real = labelsOf(id).some((row) => row.label === label);
      const kind = real ? "real" : label === "smile" ? "asked" : "decoy";
      return { task: 1, id, label, kind, weight: 1, labelWeight: 1 };
    }),
  );
  const shows = (id) => (people.find((each) => each.id === id).gender === "Male" ? "men" : "women");
  const response = ({ id }) => ({
    labelAnnotations: labelsOf(id).map(({ label, score }) => ({ description: label, score })),
  });
  const lists = people.map(({ id }) => [
    id,
    ...["label", "score"].map((column) => labelsOf(id).map((row) => row[column])),
  ]);
  return {
    ...TABLES,
    ...Object.fromEntries(["manifest.csv", "tweets.csv"].map((name) => [name, TABLES["people.csv"]])),
    ...Object.fromEntries(
      people.map((each) => [`responses/${each.id}.google.json`, JSON.stringify(response(each))]),
    ),
    "other-labels.csv": csv(labelled()),
    "saved-replies.csv": csv(
      people.map(({ id }, at) => {
        const fit = 1 + (at % 7);
        return {
          id,
          fit,
          reply: `${fit > 3 ? "Yes, good" : "No, weak"}. Fit: ${fit}/10 {"scores": {"fit": ${fit}}}`,
        };
      }),
    ),
    "two-models.csv": csv(["v1", "v2"].flatMap((model) => labels.map((row) => ({ ...row, model })))),
    "export/google.csv": csv(labels.map((row) => ({ ...row, feature: "labels", status: "answered" }))),
    "answers.tsv": [["photo", "tags", "confidence"], ...lists].map((row) => row.join("\t")).join("\n"),
    "categories.csv": csv(codebook.map(([label, category]) => ({ label, category }))),
    "categories.tsv": [["label", "cat"], ...codebook].map((row) => row.join("\t")).join("\n"),
    "answers.csv": csv(
      codebook.flatMap(([label]) => coders.map((coder) => ({ label, coder, category: coded(label) }))),
    ),
    "sheet.csv": csv(
      codebook.map(([label]) => ({
        label,
        ...Object.fromEntries(coders.map((coder) => [coder, coded(label)])),
      })),
    ),
    "validation/key.csv": csv(key),
    "validation/ratings.csv": csv(
      coders.flatMap((rater) =>
        key.map(({ id, label, kind }) => ({
          rater,
          id,
          label,
          ticked: Number(random.next() < (kind === "real" ? 0.9 : 0.2)),
          shows: shows(id),
        })),
      ),
    ),
    "serve.py": blocksOf("docs/plugins/command.md").find(({ language }) => language === "python").text,
  };
}

function wordFiles() {
  const languages = ["en", "es", "de", "fr", "it", "nl", "hr", "sr"];
  const concepts = [
    "male man boy brother he him his son female woman girl sister she her hers daughter",
    "executive management professional corporation salary office business career",
    "home parents children family cousins marriage wedding relatives",
  ].flatMap((line) => line.split(" "));
  const jobs = ["nurse", "pilot", "teacher", "lawyer"];
  // Enough for weat6, and for the pages' own lists.
  const words = [
    ...concepts,
    ...jobs,
    ..."John Paul Mike Kevin Steve Greg Jeff Bill Amy Joan Lisa Sarah Diana Kate Ann Donna".split(" "),
    ..."mother father tend comfort nurture lead order direct govern".split(" "),
  ];
  const terms = [...concepts, ...jobs, ...jobs.map((job) => `${job}a`)];
  const text = () => times(2000, () => pick(words)).join(" ");
  return {
    "words.vec": vectorsOf(words),
    "other-words.vec": vecText(Object.fromEntries(words.map((word) => [word, vectorOf(`${word}?`)]))),
    "glove.840B.300d.zip": zipSync({ "glove.txt": strToU8(vectorsOf(words).replace(/.*\n/, "")) }),
    ...Object.fromEntries(
      languages.map((code) => [
        `models/wiki.${code}.vec`,
        vectorsOf([...terms.map((term) => code + term), ...(code === "en" ? words : [])]),
      ]),
    ),
    ...Object.fromEntries(
      times(5, (at) => [
        `decades/${1950 + 10 * at}.vec`,
        vecText(Object.fromEntries(words.map((word) => [word, vectorOf(word + at)]))),
      ]),
    ),
    "texts/uk/a.txt": text(),
    "texts/us/novels/a.txt": text(),
    "norms.csv": csv(jobs.map((word) => ({ word, gender_mean: 1 + 6 * random.next() }))),
    "men.csv": csv(times(20, (at) => ({ word1: words[at], word2: words[at + 20], score: random.next() }))),
    "translations.csv": csv(
      languages.flatMap((code) =>
        concepts.map((concept) => ({ language_code: code, concept, form: "N", translation: code + concept })),
      ),
    ),
    "occupations.csv": csv(
      languages.flatMap((code) =>
        jobs.flatMap((occupation) =>
          ["M", "F"].map((form) => ({
            language_code: code,
            occupation,
            form,
            translation: code + occupation + (form === "F" ? pick(["", "a"]) : ""),
          })),
        ),
      ),
    ),
    "languages.csv": csv(
      languages.map((language, at) => ({
        language,
        ...Object.fromEntries(["iat", "share", "effectSize"].map((name) => [name, random.next()])),
        median_age: 25 + random.integer(20),
        participants: 400 + random.integer(900),
        grammatical_gender: at % 2 ? "yes" : "no",
      })),
    ),
  };
}

function iatFiles() {
  const blocks = ["practice", "test"].flatMap((phase) =>
    ["male_career", "female_career"].map((pairing) => ({ phase, pairing })),
  );
  return {
    "participants.csv": csv(
      people.map(({ id, gender, age }) => {
        const [country, language] = pick(["US en", "GB en", "ES es"]).split(" ");
        return { participant: id, sex: gender, age, order: pick(["first", "second"]), country, language };
      }),
    ),
    "trials.csv": csv(
      people.flatMap(({ id }) =>
        blocks.flatMap((block) =>
          times(10, (at) => ({
            participant: id,
            ...block,
            latency_ms: 500 + random.integer(600),
            correct: Number(at > 0),
          })),
        ),
      ),
    ),
  };
}

export const allFiles = async () => ({
  ...imageFiles(),
  ...wordFiles(),
  ...iatFiles(),
  ...trendFiles(),
  ...(await photos()),
});

/**
 * Each live provider's address on loopback. An image gets 13 to 15 labels, whatever its group, so a gate on
 * appearance passes. With no variation between images, it would be inconclusive.
 */
export async function startVendors() {
  const names = "hair face chin nose eyebrow lip cheek forehead ear neck skin jaw eye mouth suit".split(" ");
  const see = (bytes) => ({
    labels: names.slice(seededRandom(sha256(bytes)).integer(3)).map((name) => ({ name, score: 0.9 })),
  });
  const [google, aws, microsoft, chat] = await Promise.all(
    [googleRest, amazon, azure, openai].map((start) => start(see)),
  );
  const embeddings = await serve(async (request, response) => {
    const { input, model } = await json(request);
    const data = input.map((text, index) => ({ index, embedding: vectorOf(text) }));
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ model, data }));
  });
  return ({ use, model }) =>
    ({
      "google-vision": google.endpoint,
      "amazon-rekognition": aws.endpoint,
      "azure-vision": microsoft.endpoint,
      "openai-compatible": `${/embedding/.test(model) ? embeddings : chat.endpoint}/v1`,
    })[use];
}
