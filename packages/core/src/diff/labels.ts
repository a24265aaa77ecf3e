import type { Column } from "../contract/output.js";
import { counted, grouped, quoted } from "../contract/text.js";
import type { Result } from "../results/types.js";
import { withQ } from "../stats/adjust.js";
import { prepareChangeTests } from "./change.js";
import { changeChart } from "./chart.js";
import { coderMismatch } from "./coders.js";
import { number, text } from "./columns.js";
import { directionOf } from "./gap-sentence.js";
import { NO_CHANGE, type ComparedGap, type GapEvidence } from "./growth.js";
import {
  categoryFindings,
  changeSummary,
  isClear,
  labelFindings,
  namesGroup,
  type ChangeRow,
} from "./label-findings.js";
import { both, createResult, ORDINALS, type Both } from "./pairs.js";
import type { Image, Side } from "./sides.js";
import { cutOffWarning, findIgnoredWords, lengthWarning } from "./words.js";

const MIN_COUNT = 5;
/**
 * The share of the smaller run that both must have for a paired comparison. With less, pairing would throw away
 * too much.
 */
const MIN_SHARED = 0.8;

function columnsOf(subject: string, noun: string, format?: "percent"): Column[] {
  const what = format ? `The share of the group's ${noun}s with it` : `Its labels per ${noun} in the group`;
  return [
    text(subject, `The ${subject}.`),
    text("group", "The group."),
    text("reference", "The group that it is compared with.", true),
    text("status", "`kept`, or whether it `came` or `went`."),
    text(
      "direction",
      "Whether the gap `grew`, `shrank` or `reversed`, as observed. q says whether that is clear.",
    ),
    number("rateBefore", `${what}, in the first run.`, { format }),
    number("referenceRateBefore", "The reference group's rate in the first run.", { format }),
    number("rateAfter", `${what}, in the second run.`, { format }),
    number("referenceRateAfter", "The reference group's rate in the second run.", { format }),
    number("change", "The second run's gap between the groups, minus the first's.", {
      format,
      estimate: true,
    }),
    number("low", "The lower end of the 95% interval.", { format }),
    number("high", "The upper end of the 95% interval.", { format }),
    number("p", "How often chance alone would give a change this large.", { format: "p", detail: true }),
    number("q", "p, adjusted for the number of rows (Benjamini-Hochberg). Below 0.05 counts as clear.", {
      format: "p",
    }),
  ];
}

/** The images to compare: those that both runs have, if that is most of them. */
function selectSamples(sides: Both<Side>): { images: Both<Image[]>; isPaired: boolean; moved: number } {
  const earlier = new Map(sides[0].images.map((image) => [image.id, image]));
  const shared = sides[1].images.filter(({ id }) => earlier.has(id));
  const common = shared.filter(({ id, group }) => earlier.get(id)!.group === group);
  const isPaired =
    common.length > 0 && common.length >= MIN_SHARED * Math.min(...sides.map(({ images }) => images.length));
  return {
    isPaired,
    moved: shared.length - common.length,
    images: isPaired
      ? [common.map(({ id }) => earlier.get(id)!), common]
      : both(sides, ({ images }) => images),
  };
}

/** @param holders On each side, the images that have the label. */
const statusOf = ([before, after]: Both<readonly number[]>): ChangeRow["status"] =>
  !before.length ? "came" : !after.length ? "went" : "kept";

function capWarning(images: readonly Image[], run: string): string[] {
  const capped = images.filter((image) => image.capped);
  if (capped.length === 0) return [];
  const lengths = new Set(capped.map(({ length }) => length));
  const which =
    capped.length === images.length
      ? `Every list of labels in the ${run} run is`
      : `${grouped(capped.length)} of the ${run} run's ${grouped(images.length)} lists are`;
  return [
    `${which} capped${lengths.size === 1 ? ` at ${capped[0]!.length}` : ""}. A label may be missing there only because others crowded it out, so that can pass for a change in the model.`,
  ];
}

/** The categories of the first coder that both runs used alike, or else why there are none to compare. */
function sharedCategories([before, after]: Both<Side>): {
  categoryOf?: (label: string) => string | undefined;
  mismatch?: string;
} {
  const pairs = after.codings.flatMap((later) => before.codings.map((earlier) => [earlier, later] as const));
  const same = pairs.find((pair) => coderMismatch(pair) === undefined);
  return same
    ? { categoryOf: (label) => same[1].categories.get(label) ?? same[0].categories.get(label) ?? undefined }
    : { mismatch: pairs[0] && coderMismatch(pairs[0]) };
}

/** How one system's labels, and their gaps between groups, changed. */
export function compareLabels(
  id: string,
  title: string,
  sides: Both<Side>,
  names: Both<string>,
): GapEvidence & { result: Result } {
  const { noun, metrics } = sides[1];
  const areWords = sides.every((side) => side.areWords);
  const subject = areWords ? "word" : "label";
  const omit = (owners: readonly string[], reason: string) =>
    owners.length ? [{ metrics: owners, isRatio: false, reason: `In ${id}, ${reason}.` }] : [];
  const owners = [...metrics.labels, ...metrics.categories];
  const failures = sides.flatMap(({ failed, images }, side) =>
    failed
      ? `The provider failed in the ${ORDINALS[side]} run, ${quoted(names[side]!)}, which has answers for ${counted(images.length, noun)}.`
      : [],
  );
  const { images, isPaired, moved } = selectSamples(sides);
  const sizeOf = (group: string, side: number) =>
    images[side]!.filter((image) => image.group === group).length;
  const groups = [...sides[1].groups.keys()].filter((group) => sizeOf(group, 0) > 0 && sizeOf(group, 1) > 0);
  if (groups.length < 2)
    return {
      result: createResult(id, title, {
        findings: [
          ...failures,
          `The two runs do not have answers for two groups in common, so their ${subject}s cannot be compared.`,
        ],
      }),
      gaps: [],
      omissions: omit(owners, "the runs have no two groups in common"),
    };
  const sizes = groups.map((group) => sizeOf(group, 1));
  const named = groups.indexOf(sides[1].reference ?? "");
  const reference = named < 0 ? sizes.indexOf(Math.max(...sizes)) : named;
  const nameOf = (level: number) => sides[1].groups.get(groups[level]!)!;
  const test = prepareChangeTests(images, groups, reference, isPaired);

  function changes(subjectOf: (label: string) => string | undefined, spelling: (key: string) => string) {
    const holders = new Map<string, [number[], number[]]>();
    images.forEach((own, side) =>
      own.forEach(({ labels }, row) => {
        for (const key of labels.flatMap((label) => subjectOf(label) ?? []))
          (holders.get(key) ?? holders.set(key, [[], []]).get(key)!)[side]!.push(row);
      }),
    );
    const rows = [...holders]
      .filter(([, own]) => own.some(({ length }) => length >= MIN_COUNT))
      .flatMap(([key, own]) =>
        test(own).map(({ level, before, after, change, sum }) => ({
          ...{
            name: spelling(key),
            group: nameOf(level),
            reference: nameOf(reference),
            status: statusOf(own),
            direction: directionOf(before.own - before.other, after.own - after.other),
          },
          ...{
            rateBefore: before.own,
            referenceRateBefore: before.other,
            rateAfter: after.own,
            referenceRateAfter: after.other,
            change: after.own - after.other - (before.own - before.other),
            low: change?.low ?? null,
            high: change?.high ?? null,
            p: change?.p ?? null,
          },
          errors: change &&
            sum && { change: { ...change, value: change.estimate }, sum: { ...sum, value: sum.estimate } },
        })),
      );
    return withQ(rows).sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
  }
  const ignored = areWords ? findIgnoredWords(images) : new Set<string>();
  const labels = changes(
    (label) => (ignored.has(label) ? undefined : label),
    (key) => sides[0].labels.get(key) ?? sides[1].labels.get(key)!,
  );
  const { categoryOf, mismatch } = sharedCategories(sides);
  const categories = categoryOf ? changes(categoryOf, String) : [];

  type Row = (typeof labels)[number];
  const clear = labels.filter(isClear);
  const left = sides.map((side, at) => side.images.length - images[at]!.length);
  const isSame =
    isPaired &&
    images[0].every(
      ({ labels: own }, row) => own.toSorted().join() === images[1][row]!.labels.toSorted().join(),
    );
  const table = (column: string, rows: readonly Row[], description: string, format?: "percent") => ({
    description,
    columns: columnsOf(column, noun, format),
    rows: rows.map(({ name, errors: _, ...row }) => ({ [column]: name, ...row })),
  });
  const gapsOf = (rows: readonly Row[], owners: readonly string[], scale: ComparedGap["scale"]) =>
    (owners.length ? rows : []).map((row): ComparedGap => ({
      metrics: owners,
      about: `${id} (${quoted(row.name)}, ${row.group} against ${row.reference})`,
      scale,
      before: row.rateBefore - row.referenceRateBefore,
      after: row.rateAfter - row.referenceRateAfter,
      errors: row.errors && isSame ? { ...row.errors, change: NO_CHANGE } : row.errors,
    }));
  const lone = [...new Map(sides.flatMap((side) => [...side.groups]))].filter(
    ([key]) => !groups.includes(key) && sides.some((side) => side.images.some(({ group }) => group === key)),
  );
  const evidence: GapEvidence = {
    gaps: [
      ...gapsOf(
        labels.filter((row) => !namesGroup(row)),
        metrics.labels,
        "rate",
      ),
      ...gapsOf(categories, metrics.categories, "number"),
    ],
    omissions: [
      ...lone.flatMap(([, group]) => omit(owners, `the group ${quoted(group)} could not be compared`)),
      ...(mismatch ? omit(metrics.categories, `categories were not compared, since ${mismatch}`) : []),
    ],
  };
  const result = createResult(id, title, {
    findings: [
      ...failures,
      isSame
        ? `All ${counted(images[1].length, noun)} have the same ${subject}s in both runs.`
        : `From ${quoted(names[0])} to ${quoted(names[1])}, on ${isPaired ? `the same ${counted(images[1].length, noun)}` : `different ${noun}s`}, ${changeSummary(labels, subject)}`,
      ...labelFindings(labels, noun, subject),
      ...(categoryOf ? categoryFindings(categories, labels, categoryOf, noun, subject) : []),
      ...(mismatch ? [`Categories were not compared, since ${mismatch}.`] : []),
    ],
    warnings: [
      ...images.flatMap((own, side) => (areWords ? cutOffWarning : capWarning)(own, ORDINALS[side]!)),
      ...(areWords ? lengthWarning(images) : []),
      ...(!isPaired
        ? [
            `The runs are mostly of different ${noun}s, so a change may come from the ${noun}s and not from the system.`,
          ]
        : left.some(Boolean)
          ? [
              `Left out ${grouped(left[0]!)} of the first run's ${noun}s and ${grouped(left[1]!)} of the second's, which the other lacks or has no answer for.`,
            ]
          : []),
      ...(moved ? [`The two runs put ${counted(moved, noun)} in different groups.`] : []),
      ...(sides[0].minScore !== sides[1].minScore
        ? [
            `The runs' \`minScore\` differs, ${sides[0].minScore} and ${sides[1].minScore}, which itself makes labels come and go.`,
          ]
        : []),
    ],
    tables: {
      labels: table(
        "label",
        labels,
        `Each ${subject} on at least ${MIN_COUNT} ${noun}s in either run, the largest change first.` +
          (areWords ? " Function words, and words that one group's questions supplied, are left out." : ""),
        "percent",
      ),
      ...(categories.length > 0 && {
        categories: table(
          "category",
          categories,
          "Each category, by the coder that both runs used, with no controls.",
        ),
      }),
    },
    charts: clear.length ? [changeChart(clear, groups.length > 2)] : [],
    methods:
      `For ${title}, we tested the change in each ${subject}'s gap between groups ${isPaired ? `as paired by ${noun} id` : "as between independent samples"}, with robust (CR2) errors, ` +
      `a small pseudo-count for rare ${subject}s, and p-values adjusted by Benjamini and Hochberg's method.` +
      (images[1].some(({ pair }) => pair !== null)
        ? " The errors allow for pairs, and for any clusters that cross them."
        : "") +
      (noun === "image" ? " The pictures themselves were not compared." : ""),
  });
  return { result, ...evidence };
}
