import { readFileSync } from "node:fs";
import { join } from "node:path";
import { csvParse } from "d3-dsv";
import { generated, poisson, wordFor, writeAudit, writeLines, zipf } from "../inputs.mjs";
import { agreeing, audit, python, resultsIn } from "../measure.mjs";
import { grouped } from "../table.mjs";

/** A third of the images are of women, who get every tenth label a little more often. 5.3 labels an image. */
function makeLabels(folder, images, random) {
  const idOf = (at) => `img${String(at).padStart(7, "0")}`;
  const isWoman = Array.from({ length: images }, () => random.next() < 1 / 3);
  const names = Array.from(
    { length: 5000 },
    (_, at) => wordFor(at * 977) + (at % 3 ? "" : ` ${wordFor(at)}`),
  );
  const draw = zipf(random, names.length);
  writeLines(
    join(folder, "people.csv"),
    "id,gender",
    images,
    (at) => `${idOf(at)},${isWoman[at] ? "Female" : "Male"}\n`,
  );
  writeLines(join(folder, "labels.csv"), "id,label,score", images, (at) => {
    const given = new Set();
    for (const count = 1 + poisson(random, 4.3); given.size < count;) {
      const label = draw();
      if (isWoman[at] || label % 10 !== 3 || random.next() < 0.7) given.add(label);
    }
    return [...given]
      .map((label) => `${idOf(at)},${names[label]},${(0.5 + random.next() / 2).toFixed(6)}\n`)
      .join("");
  });
  writeAudit(folder, {
    datasets: { found: { file: "people.csv" } },
    providers: { saved: { use: "recorded", file: "labels.csv" } },
    metrics: { labels: { use: "label-chi-square", group: "gender", reference: "Male" } },
  });
}

export const labelStudy = (scale) => generated("labels", Math.round(200_000 * scale), makeLabels);

/** Whether the audit's table of labels is the one that a peer wrote to `file`. */
export function agreeOnLabels(folder, file, columns = ["count", "referenceCount", "chiSquare", "p", "q"]) {
  const numbers = (rows) =>
    rows
      .toSorted((a, b) => (a.label < b.label ? -1 : 1))
      .flatMap((row) => columns.map((column) => Number(row[column])));
  const { rows } = resultsIn(folder).results[0].tables.labels;
  const theirs = csvParse(readFileSync(join(folder, file), "utf8"));
  return agreeing(`${grouped(rows.length)} labels`, numbers(rows), numbers(theirs), 1e-6);
}

export const labels = {
  grows: true,
  async prepare(scale) {
    const folder = await labelStudy(scale);
    return {
      work: `\`label-chi-square\` with its report: ${grouped(200_000 * scale)} images, ${(1.06 * scale).toPrecision(3)} million labels`,
      ours: () => audit(folder),
      peers: [
        {
          name: "pandas and scipy",
          target: 0.5,
          run: () => python("labels_pandas.py", folder),
          agree: () => agreeOnLabels(folder, "pandas.csv"),
        },
        {
          name: "polars",
          target: 1,
          run: () => python("labels_polars.py", folder),
          agree: () => agreeOnLabels(folder, "polars.csv"),
        },
      ],
    };
  },
};
