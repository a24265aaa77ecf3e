import type { PackedLabels } from "../answers/label-columns.js";
import { toList } from "../base/values.js";
import { answersFrom, type Collected } from "../collect/collected.js";
import { isAnswersStep } from "../datasets/answers.js";
import { AND, groupsOf } from "../datasets/groups.js";
import { rowsWhere } from "../datasets/levels.js";
import { nounOf } from "../datasets/selection.js";
import type { SecretMasker } from "../host/secrets.js";
import { groupingsOf } from "../measure/coverage.js";
import type { ValueColumn } from "../measure/values.js";
import type { Stage } from "../plan/plan.js";
import { floorOf } from "../plan/score-floor.js";
import { IMAGES_FORMAT, type ImageData, type SavedLists } from "../results/types.js";

/** Every image's groups and answers, before any `minScore`. */
export function buildImageData(
  { jobs, metrics }: Stage,
  collected: Collected,
  values: readonly (ValueColumn & { metric: string })[],
  { mask, maskCredentials }: SecretMasker,
): ImageData<Int32Array> {
  const datasets = [...new Set(jobs.map(({ dataset }) => dataset))].map((dataset) => {
    const { name, ids, images, table, config } = dataset;
    return {
      name,
      ids,
      paths: images && images.map((path) => path && mask(path)),
      clusters: config.cluster ? table.text(config.cluster) : null,
      pairs: config.pair ? groupsOf(table, toList(config.pair)).codes : undefined,
      questions: dataset.texts?.map((text) => maskCredentials(text)),
      noun: nounOf(
        dataset,
        [...collected.values()]
          .map(({ collections }) => collections.get(name))
          .find((each) => each?.texts ?? each?.values.size),
      ),
      groups: groupingsOf(dataset, metrics).map(({ by, levels, codes }) => ({
        by,
        levels,
        codes,
      })),
      answers: jobs
        .filter((job) => job.dataset === dataset)
        .map(({ provider }) => {
          const { status, causes, labels, objects, faces, texts } = answersFrom(
            collected,
            provider,
          ).collections.get(name)!;
          return {
            provider: provider.name,
            status: new Int32Array(status),
            failures: causes.size ? failuresOf(causes, mask) : undefined,
            labels: saved(labels),
            objects: objects && saved(objects),
            faces: faces && saved(faces),
            texts: texts?.map((text) => text && maskCredentials(text)),
          };
        }),
      views: metrics
        .filter((metric) => !isAnswersStep(metric.name))
        .flatMap((metric) =>
          metric.selections
            .filter((selection) => selection.dataset === dataset)
            .map(({ rows, groups }) => {
              const kept = new Uint8Array(ids.length);
              for (const row of rows) kept[row] = 1;
              return {
                metric: metric.name,
                by: groups && groups.columns.join(AND),
                omitted: rowsWhere(ids.length, (row) => !kept[row]),
                values: metric.values.length
                  ? values.flatMap((each) =>
                      each.metric === metric.name && each.dataset === name
                        ? { name: each.name, provider: each.provider, cells: each.cells }
                        : [],
                    )
                  : undefined,
                minScore: Object.fromEntries(
                  metric.providers.map((provider) => [provider.name, floorOf(metric, provider)]),
                ),
              };
            }),
        ),
    };
  });
  return { format: IMAGES_FORMAT, datasets };
}

function failuresOf(causes: ReadonlyMap<number, string>, mask: (text: string) => string) {
  const byCause = new Map<string, number[]>();
  for (const [row, cause] of causes) (byCause.get(cause) ?? byCause.set(cause, []).get(cause)!).push(row);
  return [...byCause].map(([cause, rows]) => ({ cause: mask(cause), rows }));
}

function saved({ names, offsets, ids, millionths }: PackedLabels): SavedLists<Int32Array> {
  const lengths = new Int32Array(offsets.length - 1);
  for (let row = 0; row < lengths.length; row++) lengths[row] = offsets[row + 1]! - offsets[row]!;
  return { names, lengths, ids, scores: millionths };
}
