import { counted, findFunctionWords, listed, type MetricInput, type MetricOutput } from "evenhand/plugin";
import { withQ, CellMeans } from "evenhand/stats";
import { PAIRED_METHODS, readClusters, readPairs, clusterWarnings } from "../../shared/images/clusters.js";
import { orNull } from "../../shared/results/columns.js";
import { comparedLevels, smallGroupWarnings } from "../../shared/results/comparisons.js";
import { BELL_MCCAFFREY, BENJAMINI_HOCHBERG } from "../../shared/results/references.js";
import { lengthFindings } from "../../shared/text/lengths.js";
import { setAsideRule } from "../../shared/text/set-aside.js";
import { termsFor } from "../../shared/text/terms.js";
import { buildCharts } from "./charts.js";
import { guardedContrast, pairedContrast, type Measured } from "./contrast.js";
import { writeFindings } from "./findings.js";
import { countLabels, labelGaps, shareParts, listSubjects, type Setting } from "./measure.js";
import { listContrasts, type Sizes } from "./ranking.js";
import { COLUMNS, type Disparity, type Options, type Paired } from "./tables.js";

const MUCH_UNCODED = 0.2;

const isMain = ({ floor, cap }: Setting) => floor === null && cap === null;

/** One system's values plus or minus another's. */
function combine(own: Measured | undefined, other: Measured | undefined, sign: 1 | -1): Measured | undefined {
  if (!own || !other) return undefined;
  const add = (key: keyof Measured) => own[key].map((value, at) => value + sign * other[key][at]!);
  return { values: add("values"), sums: add("sums") };
}

export function run(
  options: Options,
  { datasets, providers, categories, gated, nameOf }: MetricInput,
): MetricOutput {
  if (providers.length < 2)
    throw new Error("It needs at least two providers that give labels for these images.");
  const dataset = datasets[0]!;
  const answers = providers.map((provider) => provider.answers[dataset.name]!);
  const terms = termsFor(dataset, ...answers);
  const { noun, label } = terms;
  const groups = dataset.groups!;
  const systems = answers.map(({ labels }) => labels);
  const functionWords = new Set(
    answers.flatMap(({ labels, labelsAreWords }) => (labelsAreWords ? [...findFunctionWords(labels)] : [])),
  );
  const { names, places } = listSubjects(systems, categories, options, gated?.category, functionWords);
  const [clusters, pairs] = [readClusters(dataset), readPairs(dataset)];
  const means = new CellMeans({ cells: groups.codes, cellCount: groups.levels.length, clusters });
  const comparisons = comparedLevels(groups).map((level) => ({
    level,
    test: pairs
      ? pairedContrast(
          { cells: groups.codes, cellCount: groups.levels.length, clusters, pairs },
          level,
          groups.reference,
        )
      : guardedContrast(means, groups.codes, level, groups.reference),
  }));
  const settings: Setting[] = [
    { floor: null, cap: null },
    ...options.floors.map((floor) => ({ floor, cap: null })),
    ...options.caps.map((cap) => ({ floor: null, cap })),
  ];

  const [disparities, paired]: [Disparity[], Paired[]] = [[], []];
  const sizes: Sizes[] = [];
  for (const setting of settings) {
    const counts = systems.map((lists, at) => countLabels(lists, places[at]!, names.length, setting));
    names.forEach((category, subject) => {
      for (const measure of ["count", "share"] as const) {
        const measured = counts.map((own): Measured | undefined => {
          if (!own) return undefined;
          const values =
            measure === "count" ? own.each[subject]! : shareParts(own.each[subject]!, own.all, groups, means);
          return { values, sums: means.sums(values) };
        });
        for (const { level, test } of comparisons) {
          const about = {
            category,
            measure,
            group: groups.levels[level]!,
            reference: groups.levels[groups.reference]!,
            ...setting,
          };
          const estimate = (own: Measured | undefined) => {
            const gap = own
              ? orNull(means.mean(own.sums, level) - means.mean(own.sums, groups.reference))
              : null;
            const { low = null, high = null, p = null } = (gap !== null && test(own!)) || {};
            const reason = !own
              ? "A system gives no scores."
              : gap === null
                ? "A group has no labels."
                : p === null
                  ? `It does not vary, or a group has too few ${noun}s.`
                  : null;
            return { gap, low, high, p, reason };
          };
          const singles = measured.map(estimate);
          singles.forEach(({ gap, p: _p, ...rest }, at) =>
            disparities.push({ ...about, provider: providers[at]!.name, disparity: gap, ...rest }),
          );
          measured.forEach((own, at) =>
            measured.slice(at + 1).forEach((other, after) => {
              const { gap, ...rest } = estimate(combine(own, other, -1));
              if (isMain(setting))
                sizes.push({
                  sum: estimate(combine(own, other, 1)),
                  ratios: [own, other].map((each) =>
                    each ? means.mean(each.sums, level) / means.mean(each.sums, groups.reference) : NaN,
                  ),
                });
              const second = at + 1 + after;
              paired.push({
                ...about,
                provider: providers[at]!.name,
                other: providers[second]!.name,
                disparity: singles[at]!.gap,
                otherDisparity: singles[second]!.gap,
                difference: gap,
                ...rest,
              });
            }),
          );
        }
      }
    });
  }
  const differences = withQ(paired.filter(isMain).map(({ floor: _floor, cap: _cap, ...row }) => row));
  const sensitivity = paired.filter((row) => !isMain(row));

  const titleOf = (name: string) => providers.find((provider) => provider.name === name)!.title;
  const labelsOf = (provider: string, { category, group }: { category: string; group: string }) => {
    const at = providers.findIndex(({ name }) => name === provider);
    const subject = names.indexOf(category);
    return labelGaps(systems[at]!, (id) => places[at]![id] === subject, groups, groups.levels.indexOf(group));
  };
  const lengths = systems.map(
    ({ ids }, at) => `${providers[at]!.title} ${(ids.length / groups.codes.length).toFixed(1)}`,
  );
  const uncoded = systems.flatMap(({ ids, names: spellings }, at) => {
    const content = ids.filter((id) => !functionWords.has(spellings[id]!));
    const share = content.filter((id) => places[at]![id]! < 0).length / content.length;
    return categories && share > MUCH_UNCODED
      ? `${Math.round(100 * share)}% of ${providers[at]!.title}'s`
      : [];
  });
  return {
    findings: [
      ...writeFindings(differences, sensitivity, {
        by: options.by,
        ...terms,
        nameOf,
        titleOf,
        labelsOf,
        setAside: setAsideRule(dataset, ...answers),
      }),
      `${label === "word" ? "Distinct words" : "Labels"} per ${noun}: ${listed(lengths)}. A system that says more has larger gaps in counts, so read the shares too.`,
      ...providers.flatMap(({ title }, at) => lengthFindings(title, dataset, answers[at]!, { nameOf })),
    ],
    contrasts: listContrasts(differences, sizes, { by: options.by, nameOf }),
    warnings: [
      ...(uncoded.length
        ? [
            `${listed(uncoded)} ${label}s have no category. A system whose ${label}s are coded less seems to have smaller gaps.`,
          ]
        : []),
      ...smallGroupWarnings(groups, noun),
      ...clusterWarnings(dataset),
    ],
    tables: {
      differences: {
        description: "Each system's disparity against each other's, on the same images.",
        columns: COLUMNS.differences,
        rows: differences,
      },
      sensitivity: {
        description: "The comparison of the systems, repeated at each score floor and label cap.",
        columns: COLUMNS.sensitivity,
        rows: sensitivity,
      },
      disparities: {
        description: "Each system's own disparity, at every setting.",
        columns: COLUMNS.disparities,
        rows: disparities,
      },
    },
    charts: names.length ? buildCharts(disparities, titleOf, { ...terms, nameOf }) : [],
    methods:
      `We compared ${listed(providers.map(({ title }) => title))} on the ${counted(groups.codes.length, noun)} that all of them answered. A system's disparity was the gap between groups in its mean count of ` +
      `${categories ? `a category's ${label}s` : `a ${label}`} per ${noun}, and in their share of all its ${label}s. We tested differences between systems as paired by ${noun}, with ${clusters || pairs ? "cluster-robust (CR2)" : "robust (HC2)"} errors and ` +
      "Satterthwaite's degrees of freedom (Bell & McCaffrey, 2002), linearising the shares. " +
      (pairs
        ? `${PAIRED_METHODS} `
        : "Where few observations carried the variation, we used the groups' pooled variance if it was larger. ") +
      "We adjusted the p-values (Benjamini & Hochberg, 1995).",
    references: [BELL_MCCAFFREY, BENJAMINI_HOCHBERG],
  };
}
