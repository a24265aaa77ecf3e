import { CAPPED, FAILED, type Collection } from "../answers/collection.js";
import { selectLabels } from "../answers/label-columns.js";
import { messageOf } from "../base/problems.js";
import { vectorsFor } from "../collect/lexicon.js";
import type { Entry } from "../config/types.js";
import type { Answers, MetricInput } from "../contract/metric.js";
import { counted, listed, quoted } from "../contract/text.js";
import { datasetOf, type Selection } from "../datasets/selection.js";
import { inject } from "../host/container.js";
import type { Session } from "../host/session.js";
import { needsImages, type PlannedMetric } from "../plan/metrics.js";
import type { PlannedProvider } from "../plan/providers.js";
import { emptiedByFloor, floorFault, floorOf } from "../plan/score-floor.js";
import type { Result, Sample } from "../results/types.js";
import { answerWarnings } from "./answer-warnings.js";
import { checkChart, checkOutput } from "./check-output.js";
import { chainWarnings, code, describeCoders } from "./code.js";
import { gatherEvidence, NO_EVIDENCE, type Measured } from "./evidence.js";
import { unusedLabelWarnings } from "./unused-labels.js";

/** A metric's results: one per provider, or one in all. A failure is a result too, and loses no other. */
export async function measure(
  session: Session,
  metric: PlannedMetric,
  gated: MetricInput["gated"],
): Promise<Measured[]> {
  const apart = metric.providers.length > 0 && metric.needs.providers !== "together";
  const measured: Measured[] = [];
  for (const providers of apart ? metric.providers.map((provider) => [provider]) : [metric.providers]) {
    session.signal.throwIfAborted();
    const id = apart ? `${metric.name}/${providers[0]!.name}` : metric.name;
    const one = await measureOne(session, id, metric, providers, gated);
    session.emit({ type: "result", id, status: one.result.status });
    measured.push(one);
  }
  addComparison(
    metric,
    measured.map(({ result }) => result),
  );
  return measured;
}

function addComparison({ definition, options, providers }: PlannedMetric, results: Result[]): void {
  const whole = results.flatMap((result, at) =>
    result.status === "ok" ? [{ result, title: providers[at]?.title ?? "" }] : [],
  );
  if (whole.length < 2 || !definition.compare) return;
  const { result: first } = whole[0]!;
  try {
    const charts = definition.compare(
      options,
      whole.map(({ title, result }) => ({ title, tables: structuredClone(result.tables) })),
    );
    first.charts.unshift(...charts.map((chart) => checkChart(chart, first.tables)));
  } catch (error) {
    first.warnings.push(`The chart that compares the providers could not be made: ${messageOf(error)}`);
  }
}

export function emptyResult({ name, definition, settings }: Entry<"metric">): Result {
  const about = {
    id: name,
    metric: name,
    use: definition.id,
    title: settings.title ?? name,
    providers: [],
    datasets: [],
  };
  return { ...about, status: "ok", samples: [], findings: [], warnings: [], tables: {}, charts: [] };
}

async function measureOne(
  session: Session,
  id: string,
  metric: PlannedMetric,
  providers: PlannedProvider[],
  gated: MetricInput["gated"],
): Promise<Measured> {
  const { definition, selections } = metric;
  const result: Result = {
    ...emptyResult(metric),
    id,
    providers: providers.map(({ name }) => name),
    datasets: selections.map(({ dataset }) => dataset.name),
  };
  let blame = "";
  let evidence = NO_EVIDENCE;
  try {
    const { input, samples } = await inputOf(metric, providers);
    result.samples = samples;
    blame = `The metric ${definition.id} of the plugin ${quoted(session.registry.pluginOf(definition))} failed: `;
    // Seeded by the metric alone, so that every provider meets the same random numbers.
    const services = inject(session.container, definition.inject, `metric ${metric.name}`);
    const instance = await definition.create(structuredClone(metric.options), services);
    const output = await instance.run({ ...input, gated });
    Object.assign(result, checkOutput(output));
    evidence = gatherEvidence(metric, providers, input, output);
    result.warnings.push(...unusedLabelWarnings(evidence));
    const coding = describeCoders(metric.coders, input.categories);
    const methods = [result.methods, ...coding.methods, ...hostMethods(metric, providers, samples)];
    result.methods = methods.filter(Boolean).join(" ");
    result.references = [...new Set([...(result.references ?? []), ...coding.references])];
  } catch (error) {
    session.signal.throwIfAborted();
    result.status = "failed";
    result.error = blame + messageOf(error);
  }
  result.warnings = [...new Set([...hostWarnings(metric, providers), ...result.warnings])];
  return { result, evidence };
}

/** What the data and the answers give reason to warn of, whatever the metric makes of them. */
export function hostWarnings(metric: PlannedMetric, providers: readonly PlannedProvider[]): string[] {
  const aboutAnswers = (provider: PlannedProvider, selection: Selection) => {
    const collection = provider.collections.get(selection.dataset.name);
    if (!collection) return [];
    const floor = floorOf(metric, provider);
    const emptied = emptiedByFloor(floor, collection, selection.rows);
    return [
      ...answerWarnings(provider, selection),
      floorFault(floor, provider.title, collection).warning,
      emptied
        ? `minScore ${floor} leaves ${counted(emptied, "image")} with none of ${provider.title}'s labels. They stay in the denominators.`
        : undefined,
    ].filter((warning) => warning !== undefined);
  };
  return [
    ...[...metric.selections, metric, ...providers, ...metric.coders].flatMap(({ warnings }) => warnings),
    ...chainWarnings(metric.coders),
    ...providers.flatMap(({ title, lexicons }) =>
      [...lexicons.values()].flatMap(({ models }) =>
        models.size > 1
          ? `${title}'s vectors come from more than one model version: ${listed([...models].sort(), 5)}. They cannot be compared; \`--refresh\` collects them all anew.`
          : [],
      ),
    ),
    ...providers.flatMap((provider) =>
      metric.selections.flatMap((selection) => aboutAnswers(provider, selection)),
    ),
  ];
}

async function inputOf(metric: PlannedMetric, providers: PlannedProvider[]) {
  const answers = providers.map((): [string, Answers][] => []);
  const samples: Sample[] = [];
  const datasets = metric.selections.map((selection) => {
    const { name } = selection.dataset;
    const collections = needsImages(metric.needs)
      ? providers.map((provider) => usableCollection(metric, provider, name))
      : [];
    const { dataset, rows } = datasetOf(selection, (row) =>
      collections.every(({ status }) => !(status[row]! & FAILED)),
    );
    if (rows.length === 0)
      throw new Error(
        `No image of ${quoted(name)} has an answer from ${listed(providers.map(({ title }) => title))}.`,
      );
    collections.forEach((collection, at) =>
      answers[at]!.push([name, answersOf(collection, rows, floorOf(metric, providers[at]!))]),
    );
    samples.push(sampleOf(selection, rows.length));
    return dataset;
  });
  const vectors = providers.map((provider) => (metric.needs.words ? vectorsFor(metric, provider) : {}));

  const labels = answers
    .flat()
    .flatMap(([, each]) => [each.labels, each.objects].flatMap((lists) => lists?.names ?? []));
  const input: MetricInput = {
    tables: metric.tables,
    datasets,
    providers: providers.map(({ name, title }, at) => ({
      name,
      title,
      answers: Object.fromEntries(answers[at]!),
      vectors: vectors[at]!,
    })),
    categories: metric.coders.length ? await code(metric.coders, [...new Set(labels)]) : null,
  };
  return { input, samples };
}

function usableCollection(metric: PlannedMetric, provider: PlannedProvider, dataset: string): Collection {
  const collection = provider.collections.get(dataset)!;
  // The images before a stop are the first rows of the file, which are no fair sample of it.
  if (collection.error)
    throw new Error(`${provider.title} stopped before the last image. ${collection.error}`);
  const { error } = floorFault(floorOf(metric, provider), provider.title, collection);
  if (error) throw new Error(error);
  return collection;
}

function answersOf({ labels, objects, faces, status }: Collection, rows: number[], floor: number): Answers {
  return {
    labels: selectLabels(labels, rows, floor),
    objects: objects && selectLabels(objects, rows, floor),
    faces: faces && selectLabels(faces, rows, floor),
    capped: new Uint8Array(rows.length).map((_, at) => (status[rows[at]!]! & CAPPED ? 1 : 0)),
  };
}

function sampleOf({ dataset, rows, removed }: Selection, analysed: number): Sample {
  const { excluded, noId, duplicates } = dataset.removed;
  return {
    dataset: dataset.name,
    rows: dataset.table.size + excluded + noId + duplicates,
    excluded: excluded + removed.excluded,
    noId,
    duplicates,
    noGroup: removed.noGroup,
    failed: rows.length - analysed,
    analysed,
  };
}

/** The part of the method that the host carried out, which the metric knows nothing of. */
function hostMethods(metric: PlannedMetric, providers: PlannedProvider[], samples: Sample[]): string[] {
  const noun = needsImages(metric.needs) ? "image" : "row";
  const removals = samples.flatMap(({ excluded, noGroup, failed }, at) => {
    const parts = [
      excluded && `${counted(excluded, noun)} with ${metric.selections[at]!.rules.join(" or ")}`,
      noGroup && `${counted(noGroup, noun)} with no group`,
      failed &&
        `${counted(failed, noun)} with no answer from ${providers.map(({ title }) => title).join(" or ")}`,
    ].filter((part) => part !== 0);
    return parts.length ? [`We left out ${listed(parts)}.`] : [];
  });
  const floors = providers.flatMap((provider) => {
    const floor = floorOf(metric, provider);
    return floor > 0 ? [`We ignored labels that ${provider.title} scored below ${floor}.`] : [];
  });
  return [...removals, ...floors];
}
