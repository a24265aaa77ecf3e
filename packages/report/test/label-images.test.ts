import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { runAudit } from "evenhand";
import { seededRandom } from "evenhand/testing";
import { expect, it } from "vitest";
import { csv, folderWith, times } from "#support";
import { imagesWithLabel } from "../src/label-images.js";

const random = seededRandom("label images");
const people = times(120, (at) => ({
  id: `i${at}`,
  image: `${at}.png`,
  gender: at === 7 ? "" : "FM"[at % 2],
  party: "ABC"[at % 3],
}));
const labels = people.slice(0, -5).flatMap(({ id }, at) =>
  ["smile", "<b>suit</b>"].map((label) => ({
    id,
    label,
    score: at < 6 ? 1 - at / 1000 : (0.9 * random.next()).toFixed(2),
  })),
);

const folder = folderWith({
  "people.csv": csv(people),
  "labels.csv": csv(labels),
  "audit.yaml": {
    datasets: { d: { file: "people.csv", image: "image" } },
    providers: Object.fromEntries(
      [0.3, 0.5].map((minScore, at) => [
        `p${at}`,
        { use: "recorded", file: "labels.csv", absent: "failed", minScore },
      ]),
    ),
    metrics: {
      plain: { use: "label-chi-square", group: "gender", reference: "M" },
      narrow: { use: "label-chi-square", group: ["gender", "party"], exclude: { party: "C" }, minScore: 0.4 },
    },
  },
});
const run = await runAudit(folder);

it("counts a label's images as its table does, whatever was excluded, failed or scored too low", () => {
  const data = JSON.parse(gunzipSync(readFileSync(join(run.out, "images.json.gz"))));
  expect(run.results.map(({ tables }) => tables.labels.rows.length)).toEqual([2, 2, 6, 6]);
  for (const result of run.results) {
    for (const row of result.tables.labels.rows) {
      const shown = imagesWithLabel(data, result, "labels", row.label);
      const counts = [row.group, row.reference]
        .map((name) => shown.find(({ group }) => group === name))
        .flatMap(({ images, total }) => [images.length, total]);
      expect(counts).toEqual([row.count, row.total, row.referenceCount, row.referenceTotal]);
    }
  }
});
