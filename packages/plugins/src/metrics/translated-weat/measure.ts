import { labelKey, percent, type Random, type Vectors } from "evenhand/plugin";
import { permutationTest } from "evenhand/stats";
import { orNull } from "../../shared/results/columns.js";
import { Association } from "../../shared/words/effect.js";
import { suspiciousMedianCosine } from "../../shared/words/geometry.js";
import { NO_BOUNDS } from "../../shared/words/intervals.js";
import type { SetName } from "../../shared/words/lists.js";
import { unknownTokens, translationVector, type Translation } from "../../shared/words/translations.js";
import type { Concept, Options } from "./design.js";

export const NO_MODEL = "There are no vectors for it.";

function buildAssociation(
  concepts: readonly Concept[],
  own: Map<string, Translation>,
  vectors: Vectors | undefined,
) {
  const gendered = [...own.values()].some(({ M, F }) => M ?? F);
  const missing: string[] = [];
  let forms = 0;
  const entries = concepts.map(({ name, set }) => {
    const translation = own.get(labelKey(name)) ?? {};
    const split = Boolean(translation.M ?? translation.F);
    const found = (split ? (["M", "F"] as const) : (["N"] as const)).map((form) => {
      const vector = vectors && translationVector(translation[form] ?? translation.N, vectors);
      forms++;
      if (!vector) missing.push(split ? `${name}|${form}` : name);
      return vector;
    });
    return { set, forms: gendered ? [found[0], found.at(-1)] : found };
  });
  const inSet = (set: SetName) =>
    entries.filter((entry) => entry.set === set && entry.forms.some(Boolean)).map((entry) => entry.forms);
  const targets = (set: SetName) => inSet(set).map(([vector]) => vector!);
  const association = new Association({ X: targets("X"), Y: targets("Y") }, { A: inSet("A"), B: inSet("B") });
  return { association, gendered, forms, missing, entries };
}

/** The test in one language's code, before any pooling. */
export function measureCode(
  code: string,
  concepts: readonly Concept[],
  own: Map<string, Translation>,
  vectors: Vectors | undefined,
  options: Options,
  random: Random,
) {
  const { association, gendered, forms, missing, entries } = buildAssociation(concepts, own, vectors);
  const effectSize = association.isComplete ? orNull(association.effectSize()) : null;
  const runs = (vectors?.replicates ?? []).map(
    (words) => buildAssociation(concepts, own, { ...vectors!, words }).association,
  );
  const intervals =
    effectSize === null
      ? undefined
      : association.intervals(random.fork("words"), options.resamples, runs).main;

  const { X, Y } = association.all;
  const coverage = (forms - missing.length) / forms;
  const reason = !vectors
    ? NO_MODEL
    : missing.length / forms > options.maxMissing + 1e-12
      ? `The model lacks ${missing.length} of its ${forms} concept forms, more than ${percent(options.maxMissing)}.`
      : effectSize === null
        ? "The model has too few of its words."
        : null;
  return {
    alike: suspiciousMedianCosine(entries.flatMap((entry) => entry.forms[0] ?? [])),
    intervals,
    row: {
      ...{ code, effectSize, gendered, forms, excluded: reason !== null, reason },
      ...(intervals?.at() ?? NO_BOUNDS),
      p:
        effectSize === null || gendered
          ? null
          : permutationTest(association.scores(X), association.scores(Y), random.fork("splits"), 100_000).p,
      unknown: vectors
        ? [...new Set([...own.values()].flatMap((each) => unknownTokens(each, vectors)))].join(" ")
        : "",
      missing: vectors ? missing.join(", ") : "",
      coverage: vectors ? coverage : null,
    },
  };
}
