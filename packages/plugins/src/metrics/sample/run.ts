import {
  counted,
  grouped,
  labelKey,
  listed,
  quoted,
  type MetricInput,
  type MetricOutput,
  type Random,
} from "evenhand/plugin";
import { mean } from "simple-statistics";
import { labelsOn } from "../../shared/images/labels.js";
import { SCHWEMMER } from "../../shared/results/references.js";
import { inclusionProbabilities, draw, shuffled } from "./draw.js";
import { COLUMNS, type Options } from "./tables.js";

/** The most that rarity may raise an image's chance. With no limit, a few heavy weights would decide every estimate. */
const MAX_OVERSAMPLING = 4;

export function run(options: Options, { datasets, providers }: MetricInput, random: Random): MetricOutput {
  const { name, ids, groups, noun } = datasets[0]!;
  const { title, answers } = providers[0]!;
  const { labels } = answers[name]!;
  const keys = labels.names.map(labelKey);
  const always = new Set(options.always.map(labelKey));
  const isReal = ({ score }: { score: number }) => !(score < options.floor);
  const real = ids!.map((_, row) => labelsOn(labels, row).filter(isReal));
  const uses = labels.names.map(() => 0);
  for (const own of real) for (const { id } of own) uses[id]!++;
  // One entry per use, so that a decoy is as common a word as a real label is.
  const decoys = real.flatMap((own) => own.map(({ id }) => id)).filter((id) => !always.has(keys[id]!));
  if (decoys.length === 0)
    throw new Error(`${title} gave no label a score of ${options.floor} or more. Lower \`floor\`.`);
  const distinct = [...new Set(decoys)];

  const rarity = real.map((own) => 1 / Math.sqrt(Math.min(ids!.length, ...own.map(({ id }) => uses[id]!))));
  const usual = mean(rarity);
  const priorities = rarity.map(
    (own, row) =>
      Math.min(Math.sqrt(MAX_OVERSAMPLING), Math.max(1 / Math.sqrt(MAX_OVERSAMPLING), own / usual)) /
      Math.sqrt(groups?.sizes[groups.codes[row]!] ?? 1),
  );
  const chances = inclusionProbabilities(priorities, options.size);
  const rows = draw(chances, random.fork("images"));

  const key = rows.flatMap((row, place) => {
    const own = random.fork(ids![row]!);
    const weight = 1 / chances[row]!;
    const given = labelsOn(labels, row);
    const candidates = real[row]!.filter(({ id }) => !always.has(keys[id]!));
    // How many are real varies, so that a rater cannot count on it.
    const chosen = shuffled(candidates, own).slice(0, 1 + own.integer(options.shown - 1));
    const taken = new Set(given.map(({ id }) => id));
    const guesses = Array.from({ length: 40 * options.shown }, () => decoys[own.integer(decoys.length)]!);
    const wrong = [...new Set([...guesses, ...distinct.slice(0, 100)])]
      .filter((id) => !taken.has(id))
      .slice(0, options.shown - chosen.length);
    const item = (label: string, kind: string, score = NaN, labelWeight = weight) => ({
      task: Math.floor(place / options.taskSize) + 1,
      id: ids![row]!,
      label,
      kind,
      score: Number.isNaN(score) ? null : score,
      weight,
      labelWeight,
    });
    const items = [
      ...chosen.map(({ id, score }) =>
        item(labels.names[id]!, "real", score, (weight * candidates.length) / chosen.length),
      ),
      ...wrong.map((id) => item(labels.names[id]!, "decoy")),
      ...options.always.map((label) => {
        const found = given.find(({ id }) => keys[id] === labelKey(label));
        return item(
          labels.names[keys.indexOf(labelKey(label))] ?? label,
          found && isReal(found) ? "real" : "asked",
          found?.score,
        );
      }),
    ];
    return shuffled(items, own);
  });

  const byGroup = (groups?.levels ?? ["All"]).map((group, level) => {
    const [images, sampled] = [
      groups?.sizes[level] ?? ids!.length,
      rows.filter((row) => (groups?.codes[row] ?? 0) === level).length,
    ];
    return { group, images, sampled, share: images ? sampled / images : null };
  });
  const count = (kind: string) => key.filter((item) => item.kind === kind).length;
  const shown = [
    `${grouped(count("real"))} of ${title}'s labels`,
    counted(count("decoy"), "decoy"),
    ...(count("asked") ? [`${grouped(count("asked"))} more from \`always\``] : []),
  ];
  return {
    findings: [
      `The sample has ${grouped(rows.length)} of the ${counted(ids!.length, noun)}, in ${counted(Math.ceil(rows.length / options.taskSize), "task")}. They show ${listed(shown)}.`,
    ],
    warnings: options.always
      .filter((label) => !keys.includes(labelKey(label)))
      .map((label) => `${title} never gives "${label}", which is under \`always\`. Check the spelling.`),
    tables: {
      groups: { description: "How each group is covered.", columns: COLUMNS.groups, rows: byGroup },
      key: {
        description: "What each image shows. Keep it from the raters.",
        perImage: true,
        columns: COLUMNS.key,
        rows: key,
      },
    },
    charts: [
      {
        title: "The share of each group that was drawn",
        description: "Small groups are drawn more often, and the weights make up for it.",
        ...{ data: { name: "groups" }, width: 300, mark: "bar" },
        encoding: {
          y: { field: "group", title: null },
          x: { field: "share", type: "quantitative", title: null, axis: { format: "~%", tickCount: 5 } },
        },
      },
    ],
    methods:
      `Following Schwemmer et al. (2020), we drew ${counted(rows.length, noun)} for rating, with chances inversely proportional to the square roots of the frequency of each one's rarest label (within a factor of ${MAX_OVERSAMPLING})${groups ? " and of the size of its group" : ""}. ` +
      `Each showed ${options.shown} labels in random order: some that ${title} scored at ${options.floor} or more, and decoys that it gave only to other ${noun}s.` +
      (options.always.length
        ? ` Each also showed ${options.always.length} more, ${listed(options.always.map(quoted))}, whatever ${title} gave it.`
        : ""),
    references: [SCHWEMMER],
  };
}
