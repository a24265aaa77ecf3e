import { join } from "node:path";
import { generated, writeAudit, writeLines } from "../inputs.mjs";
import { agreeing, audit, inner, python, resultsIn } from "../measure.mjs";
import { grouped } from "../table.mjs";

/** A classifier that is wrong a little more often for women, and with each band of age. */
function makePredictions(folder, rows, random) {
  const ages = ["young", "middle", "senior", "old"];
  writeLines(join(folder, "predictions.csv"), "id,gender,age,truth,prediction", rows, (at) => {
    const [isWoman, age, truth] = [random.next() < 0.4, random.integer(4), random.next() < 0.3];
    const isWrong = random.next() < 0.1 + 0.02 * isWoman + 0.01 * age;
    return `r${at},${isWoman ? "Female" : "Male"},${ages[age]},${Number(truth)},${Number(truth !== isWrong)}\n`;
  });
  writeAudit(folder, {
    datasets: { decisions: { file: "predictions.csv" } },
    metrics: {
      errors: { use: "error-rates", truth: "truth", prediction: "prediction", group: ["gender", "age"] },
    },
  });
}

function agree(folder, { rates }) {
  const { rows } = resultsIn(folder).results[0].tables.rates;
  const ours = Object.keys(rates).flatMap((measure) =>
    rows.flatMap((row) => (row.measure === measure ? row.rate : [])).sort((a, b) => a - b),
  );
  return agreeing(`${ours.length} rates`, ours, Object.values(rates).flat(), 1e-9);
}

export const errors = {
  grows: true,
  growsFrom: 0.5,
  async prepare(scale) {
    const rows = Math.round(1_000_000 * scale);
    const folder = await generated("predictions", rows, makePredictions);
    return {
      work: `\`error-rates\` with its intervals and report: ${grouped(rows)} rows, 8 intersections`,
      ours: () => audit(folder),
      peers: [
        {
          name: "Fairlearn, with no intervals",
          target: 0.05,
          runs: 3,
          run: () => python("errors.py", join(folder, "predictions.csv")).then(inner),
          agree: (_, theirs) => agree(folder, theirs),
        },
      ],
    };
  },
};
