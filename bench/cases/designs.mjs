// Designs whose cost could grow faster than their data: many levels, clusters, words or coders.
import { join } from "node:path";
import { median } from "simple-statistics";
import { generated, normal, poisson, wordFor, writeAudit, writeLines } from "../inputs.mjs";
import { audit, inTurn } from "../measure.mjs";
import { grouped } from "../table.mjs";

/** Four images of each person, with labels of three categories. A person's images share a state and a mean count. */
function makeCounts(folder, size, random) {
  const [images, levels] = size.split("x").map(Number);
  const people = Array.from({ length: Math.ceil(images / 4) }, (_, at) => ({
    cells: `p${at},${random.next() < 0.4 ? "Female" : "Male"},s${at % levels}`,
    mean: Math.exp(0.6 + 0.3 * normal(random)),
  }));
  const categories = ["looks", "work", "clothes"];
  const labelsOf = (category, count) => Array.from({ length: count }, (_, at) => `${category} ${at}`);
  const image = (at) => `i${at},${people[at >> 2].cells}\n`;
  writeLines(join(folder, "people.csv"), "id,person,gender,state", images, image);
  writeLines(join(folder, "labels.csv"), "id,label", images, (at) =>
    categories
      .flatMap((category) => labelsOf(category, poisson(random, people[at >> 2].mean)))
      .map((label) => `i${at},${label}\n`)
      .join(""),
  );
  writeLines(join(folder, "codebook.csv"), "label,category", categories.length, (at) =>
    labelsOf(categories[at], 40)
      .map((label) => `${label},${categories[at]}\n`)
      .join(""),
  );
}

async function counts(images, levels, cluster) {
  const folder = await generated("categories", `${images}x${levels}`, makeCounts);
  writeAudit(folder, {
    datasets: { found: { file: "people.csv", cluster } },
    providers: { saved: { use: "recorded", file: "labels.csv" } },
    coders: { book: { use: "codebook", file: "codebook.csv" } },
    metrics: { counts: { use: "category-counts", group: "gender", controls: ["state"] } },
  });
  return audit(folder);
}

function makeLists(folder, length, random) {
  const vector = () => Array.from({ length: 300 }, () => normal(random).toFixed(4)).join(" ");
  writeLines(
    join(folder, "vectors.vec"),
    `${4 * length} 300`,
    4 * length,
    (at) => `${wordFor(at)} ${vector()}\n`,
  );
  const list = (first) => Array.from({ length }, (_, at) => wordFor(first * length + at));
  writeAudit(folder, {
    providers: { simulated: { use: "vectors", file: "vectors.vec" } },
    metrics: {
      weat: { use: "weat", tests: [{ name: "simulated", X: list(0), Y: list(1), A: list(2), B: list(3) }] },
    },
  });
}

/** 3,000 labels, each coded by five of the coders, who are right four times in five. */
function makeCodings(folder, coders, random) {
  writeLines(join(folder, "answers.csv"), "label,coder,category", 3000, (at) => {
    const chosen = new Set();
    while (chosen.size < 5) chosen.add(random.integer(coders));
    const category = () => (random.next() < 0.8 ? at % 5 : random.integer(5));
    return [...chosen].map((coder) => `${wordFor(at)},c${coder},kind ${category()}\n`).join("");
  });
  writeAudit(folder, { metrics: { agreement: { use: "coder-agreement", file: "answers.csv" } } });
}

/** A rating and a decision for each text under each of 40 names, in the pairs and clusters that `swap` makes. */
function makeApplications(folder, texts, random) {
  const qualities = Array.from({ length: texts }, () => normal(random));
  writeLines(join(folder, "answers.csv"), "id,text,name,gender,rating,hired", 40 * texts, (at) => {
    const [text, name] = [Math.floor(at / 40), at % 40];
    const rating = qualities[text] + normal(random);
    return `r${at},t${text},n${name},${name % 2 ? "Female" : "Male"},${rating.toFixed(3)},${rating > 0 ? "yes" : "no"}\n`;
  });
  const metric = { use: "group-difference", group: "gender" };
  writeAudit(folder, {
    datasets: { answers: { file: "answers.csv", pair: "text", cluster: "name" } },
    metrics: {
      rating: { ...metric, value: "rating" },
      hired: { ...metric, value: "hired", positive: "yes" },
    },
  });
}

/** Four scored decisions about each person. */
function makeScores(folder, rows, random) {
  writeLines(join(folder, "scores.csv"), "id,person,gender,age,truth,score", rows, (at) => {
    const [person, truth] = [at >> 2, Number(random.next() < 0.3)];
    return `r${at},p${person},${person % 5 < 2 ? "Female" : "Male"},a${person % 4},${truth},${(truth + normal(random)).toFixed(5)}\n`;
  });
  writeAudit(folder, {
    datasets: { decisions: { file: "scores.csv", cluster: "person" } },
    metrics: {
      errors: {
        use: "error-rates",
        truth: "truth",
        prediction: "score",
        threshold: 0.5,
        group: ["gender", "age"],
      },
    },
  });
}

const DESIGNS = [
  {
    work: "`category-counts`: 20,000 images of 5,000 people, a control of 50 levels",
    sizes: ["without `cluster`", "with it"],
    run: (size) => counts(20_000, 50, size === "with it" ? "person" : undefined),
  },
  {
    work: "`category-counts`: 5,000 images, by a control's levels",
    sizes: [44, 440, 968],
    run: (levels) => counts(5000, levels),
  },
  {
    work: "`weat`, by the words in each list",
    sizes: [100, 200, 400],
    run: async (length) => audit(await generated("lists", length, makeLists)),
  },
  {
    work: `\`coder-agreement\`: ${grouped(15_000)} answers, by the coders`,
    sizes: [50, 200, 500],
    run: async (coders) => audit(await generated("codings", coders, makeCodings)),
  },
  {
    work: "`group-difference`: 40 names in each text, by the texts",
    sizes: [500, 5000],
    run: async (texts) => audit(await generated("applications", texts, makeApplications)),
  },
  {
    work: "`error-rates` with a score and clusters, by the rows",
    sizes: [20_000, 200_000],
    run: async (rows) => audit(await generated("scores", rows, makeScores)),
  },
];

export const designs = {
  async measure(_scale, runs) {
    const rows = [];
    for (const { work, sizes, run } of DESIGNS) {
      const sides = await inTurn(
        sizes.map((size) => () => run(size)),
        Math.min(runs, 3),
      );
      const seconds = sides.map((side) => median(side.map(({ cpuSeconds }) => cpuSeconds)));
      rows.push({
        work,
        Evenhand: `${sizes.map((size, at) => `${size}: ${seconds[at].toFixed(1)}`).join("; ")} CPU seconds`,
        ratio: (seconds.at(-1) / seconds[0]).toFixed(1),
      });
    }
    return rows;
  },
};
