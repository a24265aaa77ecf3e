import { formatProblem, type Problem } from "../base/problems.js";
import { existsSync } from "node:fs";
import type { Audit, Entry } from "../config/types.js";
import { quoted } from "../contract/text.js";
import { isAnswersStep, type AnswerColumns } from "../datasets/answers.js";
import type { LoadedDataset } from "../datasets/dataset.js";
import { toQuestionSet, type QuestionSet } from "../datasets/question-set.js";
import type { Session } from "../host/session.js";
import { isUrl } from "../images/locate.js";
import type { Result } from "../results/types.js";
import { planCoder } from "./coders.js";
import { checkGate } from "./gates.js";
import { intact, loadEntry, mapSection, type Loaded, type LoadedEntry } from "./load.js";
import { lookUpAll, planMetric, type PlannedMetric } from "./metrics.js";
import type { ProviderPool } from "./provider-pool.js";
import { planProvider, type PlannedProvider } from "./providers.js";
import { listValues } from "./values.js";

/** One provider to ask about one dataset, on behalf of all the metrics that want it. */
export interface Job {
  provider: PlannedProvider;
  dataset: QuestionSet;
  metrics: PlannedMetric[];
}

/** Metrics that can run together, and what must be collected for them. */
export interface Stage {
  metrics: PlannedMetric[];
  jobs: Job[];
}

export interface NextStage extends Stage {
  /** The metrics that cannot run, each with the reason. */
  blocked: { entry: Entry<"metric">; error: string }[];
}

/** A plan's `metrics` and `jobs` are the first stage. */
export interface Plan extends Stage {
  audit: Audit;
  providers: PlannedProvider[];
  /** The metrics whose tables a metric reads. */
  inputsOf(metric: Entry<"metric">): string[];
  /** Given a stage's results, plans the metrics that were waiting for them. It is empty when nothing is left. */
  next(results: readonly Result[], answers: ReadonlyMap<string, AnswerColumns>): Promise<NextStage>;
}

/** Works out who must be asked what, and finds every fault that can be found without asking. */
export async function plan(session: Session, pool: ProviderPool, loaded: Loaded): Promise<Plan> {
  const { problems } = session;
  const { audit, datasets, sources } = loaded;
  const providers = await mapSection(loaded.providers, (entry) => {
    lookUpAll(datasets, entry.settings.dataset, "dataset", [...entry.path, "dataset"], problems);
    const ready = [...datasets].filter(([name]) => sources.metricsBehind(name).length === 0);
    return planProvider(
      session,
      pool,
      entry,
      ready.map(([, dataset]) => dataset),
    );
  });
  const coders = await mapSection(loaded.coders, (entry) => planCoder(session, entry));
  session.editing.onValues?.(listValues({ coders, providers }));

  const questionSets = new Map<string, QuestionSet | undefined>();
  const questionSet = async (dataset: LoadedDataset) => {
    const { name } = dataset;
    if (!questionSets.has(name))
      questionSets.set(
        name,
        await problems.attempt(["datasets", name], () => toQuestionSet(dataset, session.files)),
      );
    return questionSets.get(name);
  };
  const planOne = async (entry: LoadedEntry<"metric">) => {
    const name = entry.settings.dataset;
    const offered = await sources.datasets(
      name === undefined ? undefined : { name, path: [...entry.path, "dataset"] },
    );
    return planMetric(session, entry, { datasets: offered, providers, coders, questionSet });
  };
  const stageOf = (metrics: PlannedMetric[]): Stage => {
    const jobs = matchJobs(intact(providers), intact(questionSets), metrics);
    for (const dataset of intact(questionSets)) {
      const asking = jobs.filter((job) => job.dataset === dataset && !job.provider.definition.saved);
      if (asking.length)
        checkImages(
          session,
          dataset,
          asking.map(({ provider }) => provider),
        );
    }
    return { metrics, jobs };
  };

  const first = stageOf(intact(await mapSection(loaded.metrics, planOne)));
  for (const [name, gate] of audit.gates) if (gate) checkGate(name, gate, audit, first.metrics, problems);
  let { waiting } = loaded;
  return {
    audit,
    providers: intact(providers),
    ...first,
    inputsOf: (metric) => sources.inputsOf(metric),
    async next(results, answers) {
      sources.add(results, answers);
      const ofMetric = (name: string) => sources.results.filter(({ metric }) => metric === name);
      const due = waiting.filter((entry) => sources.inputsOf(entry).every((name) => ofMetric(name).length));
      waiting = waiting.filter((entry) => !due.includes(entry));
      const errorsSince = (known: Problem[]) =>
        problems
          .list()
          .filter((problem) => problem.severity === "error" && !known.includes(problem))
          .map((problem) => formatProblem({ ...problem, file: session.files.name(problem.file) }));
      const metrics: PlannedMetric[] = [];
      const blocked = [];
      for (const entry of due) {
        const failed = sources
          .inputsOf(entry)
          .find((name) => ofMetric(name).some(({ status }) => status === "failed"));
        const [errors, known] = [problems.errorCount, problems.list()];
        const metric = failed ? undefined : await planOne(await loadEntry(session, entry, sources));
        if (metric && problems.errorCount === errors) metrics.push(metric);
        else
          blocked.push({
            entry,
            error: failed
              ? isAnswersStep(failed)
                ? `It reads answers that could not be collected. ${ofMetric(failed)[0]!.error}`
                : `It reads the results of ${quoted(failed)}, which failed.`
              : ["Its options do not fit the table that it reads.", ...errorsSince(known)].join(" "),
          });
      }
      return { ...stageOf(metrics), blocked };
    },
  };
}

export function matchJobs(
  providers: readonly PlannedProvider[],
  datasets: readonly QuestionSet[],
  metrics: readonly PlannedMetric[],
): Job[] {
  return providers.flatMap((provider) =>
    datasets
      .map((dataset) => ({
        provider,
        dataset,
        metrics: metrics.filter(
          (metric) =>
            metric.providers.includes(provider) && metric.selections.some((each) => each.dataset === dataset),
        ),
      }))
      .filter((job) => job.metrics.length > 0),
  );
}

/** A dataset that live providers are asked about must lead to images. A few missing ones are per-image failures. */
function checkImages(
  { problems, files }: Pick<Session, "problems" | "files">,
  { name, images, config }: QuestionSet,
  providers: PlannedProvider[],
): void {
  const takesTexts = ({ capabilities }: PlannedProvider) =>
    capabilities.includes("text") || (config.text !== undefined && capabilities.includes("values"));
  const needy = providers.find((provider) => provider.definition.needsImages && !takesTexts(provider));
  if (config.image === undefined && needy) {
    const { id, capabilities: possible = [] } = needy.definition;
    const couldTakeTexts =
      config.text !== undefined && possible.some((each) => each === "text" || each === "values");
    const fix = couldTakeTexts
      ? `To ask about text, set ${id}'s option for it, such as \`features: [text]\`. Or name the column of images with \`image\`.`
      : "Name the column of image paths or URLs with `image`.";
    problems.error(
      ["datasets", name],
      `the provider ${quoted(needy.name)} needs the images themselves.`,
      fix,
      "key",
    );
  }
  const writer = providers.find(({ capabilities }) =>
    capabilities.every((each) => each === "text" || each === "vectors"),
  );
  if (writer && config.image === undefined && config.text === undefined) {
    const message = `the provider ${quoted(writer.name)} has nothing to be asked.`;
    problems.error(
      ["datasets", name],
      message,
      "Give the dataset a `text` column, a `template` or an `image` column.",
      "key",
    );
  }
  if (!images || images.some((place) => place !== null && (isUrl(place) || existsSync(files.resolve(place)))))
    return;
  const example = images.find((place) => place !== null);
  problems.error(
    ["datasets", name, "image"],
    example ? `none of its images exists. The first would be ${example}.` : "the column of images is empty.",
    "Paths start from the audit file's folder, or from the table's.",
  );
}
