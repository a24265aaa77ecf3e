import { counted, InputError, levelKey, listed, percent, quoted, type Table } from "evenhand/plugin";
import { momentsOf } from "evenhand/stats";
import { median } from "simple-statistics";
import type { Options } from "./options.js";

interface Trial {
  latency: number;
  correct: boolean;
}

/** By phase, the congruent block's trials and then the incongruent one's. */
type Blocks = Map<number, [Trial[], Trial[]]>;

export interface Scored {
  /** Variants 1 to 6; NaN where one cannot be worked out. */
  variants: number[];
  excluded?: string;
}

const SLOWEST = 10_000;
const TOO_FAST = 300;
const MOST_TOO_FAST = 0.1;

const twoDeviations = (right: number[]) => 2 * Math.sqrt(momentsOf(right).variance);

/** Greenwald, Nosek and Banaji (2003): the fastest trial kept, and what an error adds to its block's mean correct time. */
const VARIANTS: { fastest: number; penalty?: (right: number[]) => number }[] = [
  { fastest: 0 },
  { fastest: 400 },
  { fastest: 0, penalty: twoDeviations },
  { fastest: 0, penalty: () => 600 },
  { fastest: 400, penalty: twoDeviations },
  { fastest: 400, penalty: () => 600 },
];

function dScore(blocks: Blocks, { fastest, penalty }: (typeof VARIANTS)[number]): number {
  const quotients = [...blocks.values()].map((pair) => {
    const [congruent, incongruent] = pair.map((block) => {
      const kept = block.filter(({ latency }) => latency >= fastest && latency <= SLOWEST);
      const right = kept.filter(({ correct }) => correct).map(({ latency }) => latency);
      return kept.map(({ latency, correct }) =>
        correct || !penalty ? latency : momentsOf(right).mean + penalty(right),
      );
    }) as [number[], number[]];
    return (
      (momentsOf(incongruent).mean - momentsOf(congruent).mean) /
      Math.sqrt(momentsOf([...congruent, ...incongruent]).variance)
    );
  });
  return momentsOf(quotients).mean;
}

function exclusionReason(
  blocks: Blocks,
  usual: ReadonlyMap<number, number[]>,
  { maxLatency, maxBlockLatency, maxErrors }: Options,
): string | undefined {
  const each = [...blocks.values()].flat().map((block) => block.filter(({ latency }) => latency <= SLOWEST));
  const share = (trials: Trial[], test: (trial: Trial) => boolean) =>
    trials.filter(test).length / trials.length;
  const meanTime = (trials: Trial[]) => momentsOf(trials.map(({ latency }) => latency)).mean;
  if (blocks.size < usual.size || each.some(({ length }) => length === 0)) return "A block has no trials";
  const sizes = [...blocks].flatMap(([phase, pair]) =>
    pair.map(({ length }, side) => length / usual.get(phase)![side]!),
  );
  if (sizes.some((size) => size < 0.5)) return "A block has under half the usual trials";
  if (sizes.every((size) => size > 1.75)) return "About twice the usual trials, as from a second session";
  if (share(each.flat(), ({ latency }) => latency < TOO_FAST) > MOST_TOO_FAST)
    return `Over ${percent(MOST_TOO_FAST)} of trials under ${TOO_FAST} ms`;
  if (maxLatency !== undefined && meanTime(each.flat()) > maxLatency)
    return `Mean time over ${maxLatency} ms`;
  if (maxBlockLatency !== undefined && each.some((block) => meanTime(block) > maxBlockLatency))
    return `A block's mean time over ${maxBlockLatency} ms`;
  if (maxErrors !== undefined && each.some((block) => share(block, ({ correct }) => !correct) > maxErrors))
    return `Over ${percent(maxErrors)} errors in a block`;
  return undefined;
}

/** Each participant's D scores. Positive means faster in the congruent pairing. */
export function scoreTrials(
  table: Table,
  options: Options,
): { scores: Map<string, Scored>; warnings: string[] } {
  const { columns } = options;
  const [people, latencies] = [table.cells(columns.participant), table.numbers(columns.latency)];
  const [phases, pairings, outcomes] = [
    table.factor(columns.phase),
    table.factor(columns.pairing),
    table.cells(columns.correct),
  ];
  const fault = (option: string, message: string, fix: string) =>
    new InputError(`${message}.`, { option, fix });
  const levels = (names: readonly string[]) => listed(names.map(quoted), 8);
  const ONLY_COMBINED = "Keep only the combined blocks, with a dataset's `where`.";
  if (pairings.levels.length !== 2)
    throw fault(
      "columns.pairing",
      `there must be two pairings, not ${levels(pairings.levels)}`,
      ONLY_COMBINED,
    );
  if (phases.levels.length > 2)
    throw fault(
      "columns.phase",
      `there must be one or two phases, not ${levels(phases.levels)}`,
      "`recode` the blocks as practice and test.",
    );
  const congruent = pairings.levels.findIndex(
    (level) => levelKey(level) === levelKey(options.congruent ?? ""),
  );
  if (congruent < 0)
    throw fault(
      "congruent",
      "`congruent` must name the pairing that fits the stereotype",
      `The pairings are ${levels(pairings.levels)}.`,
    );

  const all = new Map<string, Blocks>();
  let [incomplete, errors, slow] = [0, 0, 0];
  people.forEach((person, row) => {
    const [phase, pairing, latency] = [phases.codes[row]!, pairings.codes[row]!, latencies[row]!];
    const said = levelKey(outcomes[row]!);
    if (person === "" || phase < 0 || pairing < 0 || Number.isNaN(latency) || /^(|na)$/.test(said))
      return void incomplete++;
    const correct = /^(1|true|t|yes|correct)$/.test(said);
    if (!correct && !/^(0|false|f|no|incorrect|error)$/.test(said))
      throw new InputError(`${quoted(outcomes[row]!)} is not 1 for correct or 0 for an error.`, {
        place: table.place(row),
      });
    if (latency < 0) throw new InputError(`the latency ${latency} is negative.`, { place: table.place(row) });
    errors += Number(!correct);
    slow += Number(latency >= 30);
    const blocks = all.get(person) ?? all.set(person, new Map()).get(person)!;
    (blocks.get(phase) ?? blocks.set(phase, [[], []]).get(phase)!)[pairing === congruent ? 0 : 1].push({
      latency,
      correct,
    });
  });
  const trials = table.size - incomplete;
  if (trials === 0) throw fault("trials", "every trial has a missing value", "Check `columns`.");
  const dotted = latencies.findIndex((latency) => latency >= 1 && latency < 30 && !Number.isInteger(latency));
  if (dotted >= 0 && slow >= trials / 2 && !latencies.some((latency) => latency >= 1000))
    throw new InputError(`the latency ${latencies[dotted]} seems to have a point for thousands.`, {
      place: table.place(dotted),
      fix: "Save the numbers with no separator.",
    });
  if (slow < trials / 2)
    throw fault(
      "columns.latency",
      "most latencies are under 30, so they seem to be seconds",
      "Give them in milliseconds.",
    );
  if (errors > trials / 2)
    throw fault(
      "columns.correct",
      "most trials are marked as errors, so the column seems to be 1 for an error",
      "`recode` it, with 1 for correct.",
    );
  const sizesOf = (phase: number, side: number) =>
    [...all.values()].flatMap((blocks) => blocks.get(phase)?.[side]!.length ?? []);
  const present = new Set([...all.values()].flatMap((blocks) => [...blocks.keys()]));
  const usual = new Map(
    [...present].map((phase) => [phase, [0, 1].map((side) => median(sizesOf(phase, side)))]),
  );
  return {
    scores: new Map(
      [...all].map(([person, blocks]) => [
        person,
        {
          variants: VARIANTS.map((variant) => dScore(blocks, variant)),
          excluded: exclusionReason(blocks, usual, options),
        },
      ]),
    ),
    warnings: incomplete
      ? [`${table.source}: left out ${counted(incomplete, "trial")} with a missing value.`]
      : [],
  };
}
