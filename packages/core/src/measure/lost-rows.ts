import { ABSENT, FAILED, REFUSED } from "../answers/collection.js";
import type { AnsweredProvider } from "../collect/collected.js";
import { MAX_FAILED, maxFailedOf } from "../collect/limits.js";
import { marked } from "../config/marks.js";
import { counted, grouped, listed, percent, quoted } from "../contract/text.js";
import { nounOf, type Selection } from "../datasets/selection.js";
import type { PlannedMetric } from "../plan/metrics.js";
import { measuresRefusals } from "../plan/values.js";

/** Rows that an audit meant to measure and could not. They might have changed its result. */
export interface LostRows {
  share: number;
  /** The share that may be lost, unless a gate sets its own. */
  allowed: number;
  /** The loss, as a clause. */
  what: string;
  /** How to settle it, as a clause in the imperative. */
  fix: string;
}

/** Every way in which rows dropped out of a result without the audit asking for it. */
export function findLostRows(metric: PlannedMetric, providers: readonly AnsweredProvider[]): LostRows[] {
  const allowed = providers.length ? Math.min(...providers.map(maxFailedOf)) : MAX_FAILED;
  return metric.selections.flatMap((selection) => [
    ...[...unidentifiedRows(selection), ...missingValues(metric, selection)].map((lost) => ({
      ...lost,
      allowed,
    })),
    ...providers.flatMap((provider) => missingAnswers(provider, selection, measuresRefusals(metric.values))),
  ]);
}

/** The reasons to doubt a pass, among these losses. `maxFailed` is the gate's own limit. */
export function lostRowDoubts(losses: readonly LostRows[], maxFailed: number | undefined): string[] {
  return losses.flatMap(({ share, allowed, what, fix }) => {
    const limit = maxFailed ?? allowed;
    return share > limit
      ? `${what}, which is more than the ${percent(limit)} allowed. ${fix}, or raise the gate's \`maxFailed\`.`
      : [];
  });
}

function unidentifiedRows({ dataset, rows, groups, removed }: Selection): Omit<LostRows, "allowed">[] {
  const lacking = (count: number, total: number, thing: string, fix: string) =>
    count
      ? [
          {
            share: count / total,
            what: `In ${quoted(dataset.name)}, ${grouped(count)} of ${counted(total, "row")} have no ${thing}`,
            fix,
          },
        ]
      : [];
  const { noId } = dataset.removed;
  const column = listed(groups?.columns.map(quoted) ?? []);
  return [
    ...lacking(noId, noId + dataset.table.size, "id", "Fill in the ids"),
    ...lacking(
      removed.noGroup,
      removed.noGroup + rows.length,
      "group",
      `Fill in ${column}, leave those rows out by naming the groups in the dataset's \`where\``,
    ),
  ];
}

/** A metric that compares groups leaves out the rows that lack one of its columns, such as a value or a control. */
function missingValues(metric: PlannedMetric, selection: Selection): Omit<LostRows, "allowed">[] {
  const { table } = selection.dataset;
  const read = metric.values.flatMap(({ name, from }) => (from === "column" ? [] : name));
  const columns = [
    ...marked(metric, "column").filter(({ mark }) => mark.of === undefined),
    ...marked(metric, "value"),
  ];
  return [...new Set(selection.groups ? columns.map(({ value }) => value) : read)].flatMap((column) => {
    const isMissing = table.missingIn(column);
    const worst = isMissing && worstGroup(selection, isMissing);
    if (!worst) return [];
    return read.includes(column)
      ? {
          share: worst.share,
          what: `${quoted(column)} could not be read from ${worst.phrase}`,
          fix: "Make the prompt or the coder fit those answers",
        }
      : { share: worst.share, what: `${quoted(column)} is missing for ${worst.phrase}`, fix: "Fill it in" };
  });
}

function missingAnswers(
  provider: AnsweredProvider,
  selection: Selection,
  keepsRefusals: boolean,
): LostRows[] {
  const { title, collections, opened, definition } = provider;
  const status = collections.get(selection.dataset.name)?.status;
  const unanswered = opened?.instance.absenceIsAnswer ? FAILED : FAILED | ABSENT;
  const worst =
    status &&
    worstGroup(
      selection,
      (row) => (status[row]! & unanswered) !== 0 && !(keepsRefusals && status[row]! & REFUSED),
    );
  if (!worst) return [];
  const causeOf = (flags: number) =>
    flags & REFUSED ? "refused" : flags & ABSENT ? "absent from the saved results" : "failed";
  const causes = new Set(worst.rows.map((row) => causeOf(status[row]!)));
  const mayBeEmpty =
    definition.options?.properties?.absent !== undefined &&
    worst.rows.some((row) => !(status[row]! & FAILED));
  return [
    {
      share: worst.share,
      allowed: maxFailedOf(provider),
      what: `${title} has no answer for ${worst.phrase} (${[...causes].join(" or ")})`,
      fix: mayBeEmpty
        ? "If no row means no labels, write `absent: empty` on the provider. Otherwise collect the missing answers"
        : "Collect the missing answers",
    },
  ];
}

/** The group that lost the greatest share of its rows, if any lost some. With no groups, all rows are one. */
function worstGroup({ dataset, rows, groups }: Selection, isLost: (row: number) => boolean) {
  const tallies = (groups?.levels ?? [""]).map((level, at) => ({
    level,
    total: groups?.sizes[at] ?? rows.length,
    lost: [] as number[],
  }));
  for (let at = 0; at < rows.length; at++)
    if (isLost(rows[at]!)) tallies[groups?.codes[at] ?? 0]!.lost.push(rows[at]!);
  const { level, total, lost } = tallies.reduce((a, b) =>
    b.lost.length / b.total > a.lost.length / a.total ? b : a,
  );
  if (lost.length === 0) return undefined;
  const phrase = `${grouped(lost.length)} of ${counted(total, `${level} ${nounOf(dataset)}`.trim())}`;
  return { share: lost.length / total, rows: lost, phrase };
}
