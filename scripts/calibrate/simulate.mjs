// What the parts of the calibration share: random draws, designs, and a way to run an audit.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runAudit } from "evenhand";

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

export const normal = (random) =>
  Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());

/** Designs with unequal groups or clusters: for each group, its people and their images. The last is the reference. */
export const CLUSTERED = [
  { few: [25, 2], many: [40, 30] },
  { few: [25, 20], many: [400, 1] },
  { few: [20, 10], many: [200, 10] },
  { few: [30, 8], many: [300, 8] },
  { few: [60, 100], many: [140, 100] },
];

export const describe = (groups) =>
  Object.values(groups)
    .map(([people, images]) => (images === 1 ? people : `${people}×${images}`))
    .join(", ");

export const BASE_RATES = [0.01, 0.02, 0.05, 0.15, 0.4];
export const PLANTED = { rate: 0.5, referenceRate: 0.2 };

/** Calls `onHit` with each of one person's images that has a label. Pólya's urn makes their number beta-binomial. */
export function drawLabel(random, images, rate, correlation, onHit) {
  const weight = 1 / correlation - 1;
  let hits = 0;
  for (let image = 0; image < images; image++) {
    if (random.next() * (weight + image) >= rate * weight + hits) continue;
    hits++;
    onHit(image);
  }
}

/** Runs an audit on these tables, and returns a function from a metric's name and a table's to its rows. */
export async function runSimulated(config, tables, { providers = [], coders = [] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "evenhand-"));
  try {
    for (const [name, content] of Object.entries({ "audit.yaml": config, ...tables }))
      writeFileSync(join(folder, name), JSON.stringify(content));
    const plugins = [{ name: "simulated", apiVersion: 1, providers, coders }];
    const { results } = await runAudit(folder, { out: false, plugins });
    return (metric, table) => {
      const result = results.find((each) => each.metric === metric);
      if (!result?.tables[table])
        throw new Error(`${metric} gave no table ${table}: ${JSON.stringify(result)}`);
      return result.tables[table].rows;
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
