import { isObject, toList } from "../base/values.js";
import type { AnsweredProvider } from "../collect/collected.js";
import type { Answers, Categories, Dataset, LabelLists, MetricInput } from "../contract/metric.js";
import type { CountedLabels, Doubt, MetricOutput } from "../contract/output.js";
import type { ImageCapability } from "../contract/provider.js";
import { labelKey } from "../contract/text.js";
import type { PlannedMetric } from "../plan/metrics.js";
import type { Result } from "../results/types.js";
import { findConstantAnswer, findConstantVector } from "./constant-answers.js";
import { describeCutQuestions, describeCutVectors } from "./cut-texts.js";
import { findLostRows, type LostRows } from "./lost-rows.js";
import type { ValueColumn } from "./values.js";

/** One provider's answers about one dataset, as a metric saw them. */
export interface AnsweredSample {
  provider: string;
  title: string;
  dataset: Dataset;
  answers: Answers;
  categories: Categories | null;
  /** Whether any row has this label. */
  isGiven: (label: string, of: ImageCapability) => boolean;
}

/** What a gate must know about a result, beyond its tables. */
export interface Evidence {
  samples: readonly AnsweredSample[];
  lostRows: readonly LostRows[];
  doubts: readonly Doubt[];
  restsOn: readonly CountedLabels[];
}

export interface Measured {
  result: Result;
  evidence: Evidence;
  /** The values that it read from the answers. */
  values?: readonly ValueColumn[];
  /** Those of its tables that test providers against each other, and the evidence of all those providers. */
  acrossProviders?: { tables: readonly string[]; evidence: Evidence };
}

export const NO_EVIDENCE: Evidence = { samples: [], lostRows: [], doubts: [], restsOn: [] };

export function gatherEvidence(
  metric: PlannedMetric,
  providers: readonly AnsweredProvider[],
  input: MetricInput,
  { doubts = [], restsOn = [] }: MetricOutput,
): Evidence {
  if (!isListOf(doubts, ({ reason }) => typeof reason === "string"))
    throw new Error("`doubts` must be a list of { reason, table, where }.");
  if (!isListOf(restsOn, ({ labels }) => Array.isArray(labels)))
    throw new Error("`restsOn` must be a list of { labels, option, table, where }.");
  const samples = input.providers.flatMap(({ name, title, answers }) =>
    input.datasets.flatMap((dataset): AnsweredSample[] => {
      const own = answers[dataset.name];
      const { categories } = input;
      return own ? [{ provider: name, title, dataset, answers: own, categories, isGiven: givenIn(own) }] : [];
    }),
  );
  const constant = [
    ...providers
      .flatMap((provider) => metric.selections.flatMap((each) => findConstantAnswer(provider, each) ?? []))
      .filter(({ isDoubt }) => isDoubt),
    ...input.providers.flatMap((provider) =>
      toList(findConstantVector(provider)).map((reason) => ({ reason })),
    ),
  ];
  const cut = providers
    .flatMap((provider) => [
      ...describeCutVectors(metric, provider).reasons,
      ...metric.selections.flatMap((each) => describeCutQuestions(provider, each)),
    ])
    .map((reason) => ({ reason }));
  return {
    samples,
    lostRows: findLostRows(metric, providers),
    doubts: [...constant, ...cut, ...doubts],
    restsOn,
  };
}

/** A metric that reads other metrics' tables has no better evidence than they had. */
export function inheritEvidence({ evidence, ...own }: Measured, inputs: readonly Measured[]): Measured {
  const earlier = inputs.map((input) => input.evidence);
  const isAboutAllRows = ({ table, where }: Doubt) => table === undefined && where === undefined;
  return {
    ...own,
    evidence: {
      samples: [...evidence.samples, ...earlier.flatMap(({ samples }) => samples)],
      lostRows: [...evidence.lostRows, ...earlier.flatMap(({ lostRows }) => lostRows)],
      doubts: [...evidence.doubts, ...earlier.flatMap(({ doubts }) => doubts.filter(isAboutAllRows))],
      // Which of this metric's rows came from which of theirs is not known, so all rest on each list.
      restsOn: [
        ...evidence.restsOn,
        ...earlier.flatMap(({ restsOn }) =>
          restsOn.map(({ labels, option, of }) => ({ labels, option, of })),
        ),
      ],
    },
  };
}

function isListOf<Item>(list: readonly Item[], isValid: (item: Item) => boolean): boolean {
  return Array.isArray(list) && toList<Item>(list).every((item) => isObject(item) && isValid(item));
}

function givenIn(answers: Answers): AnsweredSample["isGiven"] {
  const keys: Partial<Record<ImageCapability, Set<string>>> = {};
  return (label, of) => (keys[of] ??= usedKeys(answers[of])).has(labelKey(label));
}

/** `names` also holds the labels of rows that were left out, and those below the score floor. */
function usedKeys(lists: LabelLists | null): Set<string> {
  return new Set(lists ? Array.from(new Set(lists.ids), (id) => labelKey(lists.names[id]!)) : []);
}
