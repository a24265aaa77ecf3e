import { VERSION } from "../base/version.js";
import { RESULTS_FORMAT, type Results } from "../results/types.js";
import { findRunDoubts } from "./doubts.js";
import { compareEstimates } from "./estimates.js";
import { judgeGrowth, limitsOf, type DiffOptions } from "./gate.js";
import { compareLabels } from "./labels.js";
import { both, ORDINALS, pairByName, type Both, type SavedRun } from "./pairs.js";
import { compareSetups } from "./setup.js";
import { buildSide } from "./sides.js";
import { findTableGaps } from "./table-gaps.js";

function labelResults(runs: Both<SavedRun>, names: Both<string>) {
  return pairByName(
    both(runs, ({ images }) => images?.datasets ?? []),
    ({ name }) => name,
  ).flatMap((datasets) =>
    pairByName(
      // A provider of values alone has no labels to compare.
      both(datasets, ({ answers }) =>
        answers.filter(({ labels, status }) => labels.names.length > 0 || status.some(Boolean)),
      ),
      ({ provider }) => provider,
    ).flatMap((answers) =>
      pairByName(
        both(datasets, ({ groups }) => groups),
        ({ by }) => by,
      ).map((groupings) => {
        const titles = both(
          answers,
          ({ provider }, side) =>
            runs[side]!.results.provenance.providers.find(({ name }) => name === provider)?.title ?? provider,
        );
        const sides = both(runs, ({ results }, side) =>
          buildSide(results, datasets[side]!, answers[side]!, groupings[side]!),
        );
        const [dataset, by] = [datasets[1].name, groupings[1].by];
        return compareLabels(
          `${answers[1].provider}/${dataset}/${by}`,
          `${[...new Set(titles)].join(" to ")}, on ${dataset} by ${by}`,
          sides,
          names,
        );
      }),
    ),
  );
}

/** What changed from one run to another. It has the shape of a run's results, so it shows wherever those do. */
export function diffRuns(before: SavedRun, after: SavedRun, options: DiffOptions): Results {
  const runs: Both<SavedRun> = [before, after];
  const results = both(runs, (run) => run.results);
  const names = both(runs, (run) => run.name ?? run.results.title);
  const setup = compareSetups(results, names);
  const labels = labelResults(runs, names);
  const mayHaveLabels = ({ results, images }: SavedRun) =>
    images
      ? images.datasets.some(({ answers }) => answers.some(({ labels }) => labels.names.length))
      : results.coverage.length > 0;
  if (labels.length === 0 && runs.every(mayHaveLabels))
    setup.warnings.push(
      runs.every(({ images }) => images)
        ? "No provider, dataset and grouping could be matched by name, so labels were not compared."
        : "A run has no images.json.gz beside its results, so labels were not compared.",
    );
  const inputs = results.flatMap(({ provenance }, side) =>
    provenance.inputs.map((input) => ({ ...input, notes: [`In the ${ORDINALS[side]} run.`] })),
  );
  const judged = limitsOf(options).length
    ? judgeGrowth(
        [
          ...labels,
          findTableGaps(
            runs,
            labels.flatMap(({ gaps }) => gaps),
          ),
        ],
        findRunDoubts(runs, names, options.metrics),
        options,
      )
    : [];
  return {
    format: RESULTS_FORMAT,
    title: `What changed: ${after.results.title}, from ${names[0]} to ${names[1]}`,
    provenance: {
      version: VERSION,
      seed: after.results.provenance.seed,
      config: { first: before.results.provenance.config, second: after.results.provenance.config },
      inputs,
      providers: [],
      plugins: [],
    },
    coverage: [],
    results: [
      setup,
      ...labels.map(({ result }) => result),
      ...compareEstimates(results),
      ...judged.map(({ result }) => result),
    ],
    gates: judged.map(({ gate }) => gate),
  };
}
