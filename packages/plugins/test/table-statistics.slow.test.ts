import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { csv, run, times } from "#support";
import { normal } from "#support/words";

async function resultOf(rows, metric) {
  const audit = { datasets: { d: { file: "d.csv" } }, metrics: { m: metric } };
  return (await run({ "d.csv": csv(rows), "audit.yaml": audit })).results[0];
}

describe.each([0, 0.6])("with a true effect of %d, 95% intervals cover it", (effect) => {
  // Each of 600 simulated studies of 25 rows stands as a provider, and so is analysed apart.
  const random = seededRandom(`cover ${effect}`);
  const rows = times(600 * 25, (at) => {
    const [x, z, noise] = times(3, () => normal(random));
    const y = effect * x + Math.sqrt(1 - effect ** 2) * noise;
    return {
      provider: `s${Math.floor(at / 25)}`,
      x,
      y,
      z,
      xz: x + z,
      yz: y + z,
      group: at % 25 < 8 ? "few" : "many",
      value: at % 25 < 8 ? effect + 3 * noise : noise,
    };
  });
  it.each([
    ["correlation", { x: "x", y: "y" }, "correlation", effect],
    ["correlation", { x: "xz", y: "yz", controls: ["z"] }, "correlation", effect],
    [
      "correlation",
      { x: "x", y: "y", method: "spearman" },
      "correlation",
      (6 / Math.PI) * Math.asin(effect / 2),
    ],
    ["regression", { outcome: "yz", predictors: ["x", "z"] }, "coefficients", effect],
    ["group-difference", { value: "value", group: "group" }, "differences", effect],
  ])("%s %j", async (use, options, table, truth) => {
    const found = (await resultOf(rows, { use, ...options })).tables[table].rows.filter(
      ({ term }) => !term || term === "x",
    );
    expect(found).toHaveLength(600);
    const share = found.filter(({ low, high }) => low < truth && truth < high).length / 600;
    expect([share > 0.925, share < 0.975], String(share)).toEqual([true, true]);
  });
});
