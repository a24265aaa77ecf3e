import { ABSENT, REFUSED, type Collection } from "../answers/collection.js";
import type { AnsweredProvider } from "../collect/collected.js";
import { counted, grouped, listed, percent, quoted } from "../contract/text.js";
import { filterRows, type Rows } from "../datasets/rows.js";
import { nounOf, type Selection } from "../datasets/selection.js";
import type { Tally } from "../results/types.js";
import { findConstantAnswer } from "./constant-answers.js";
import { tally, type GroupTally } from "./coverage.js";
import { capsQuestions } from "./cut-texts.js";

/** Vendors change their models without notice, and some never say which one answered. */
const LONG_COLLECTION_DAYS = 30;

/** What a reader of a result must know about the answers behind it. */
export function answerWarnings(
  provider: AnsweredProvider,
  selection: Selection,
  keepsRefusals: boolean,
): string[] {
  const [{ title, collections }, { dataset, rows, groups }] = [provider, selection];
  const collection = collections.get(dataset.name);
  if (!collection || collection.error) return [];
  const noun = nounOf(dataset, collection).replace(/^answer$/, "question");
  const isText = collection.texts !== null;
  const isQuestionCut = capsQuestions(selection, collection);
  const { all, byGroup: tallies } = tally(collection, rows, groups);
  const share = (count: (counts: Tally) => number) => {
    const affected = tallies.length > 4 ? tallies.filter((each) => count(each) > 0) : tallies;
    const parts = affected.map((each) => `${each.group} ${grouped(count(each))} of ${grouped(each.images)}`);
    return `${grouped(count(all))} of ${counted(all.images, noun)}${parts.length ? ` (${listed(parts, 8)})` : ""}`;
  };
  const failed = (counts: Tally) => counts.failed;
  const refused = (counts: Tally) => counts.refused ?? 0;
  const rowsWith = (flag: number) => filterRows(rows, (row) => (collection.status[row]! & REFUSED) === flag);
  const warnings = [
    all.failed &&
      `${title} failed on ${share(failed)}. They are left out of every count. ${commonestCause(collection, rowsWith(0))}`,
    unevenly(tallies, failed, `${title}'s failure rate`, noun),
    all.refused &&
      !keepsRefusals &&
      `${title} refused to ${isText ? "answer" : "label"} ${share(refused)}. They are left out of every count. ${commonestCause(collection, rowsWith(REFUSED))}`,
    !keepsRefusals && unevenly(tallies, refused, `${title}'s refusal rate`, noun),
    all.absent &&
      rows.some((row) => collection.status[row] === ABSENT) &&
      `${title} has no rows for ${share(({ absent }) => absent)}. They count as ${noun}s with ${isText ? "an empty answer" : "no labels"}. ` +
        "If the calls failed or were never made, set `absent: failed`.",
    all.capped &&
      isText &&
      `${title}'s reply was cut short by its limit for ${share(({ capped }) => capped)}. What it would have said next is not counted, so raise the limit.`,
    all.capped &&
      isQuestionCut &&
      `${title} read only the start of ${share(({ capped }) => capped)}, up to its length limit. Texts that differ only after that get the same score.`,
    all.capped &&
      !isText &&
      !isQuestionCut &&
      `${title}'s list of labels hit its cap for ${share(({ capped }) => capped)}. ` +
        "On those, a label may be missing only because others crowded it out, so compare shares as well as counts.",
    collection.repeatedLabels &&
      `${title} repeated a label on the same image ${counted(collection.repeatedLabels, "time")}. A label counts once per image.`,
    dataset.config.text !== undefined &&
      provider.opened?.instance.respond === undefined &&
      !provider.definition.saved &&
      `${title} takes no text, so it was not given that of ${quoted(dataset.name)}.`,
    findConstantAnswer(provider, selection)?.reason,
    ...historyWarnings(title, dataset, collection),
  ];
  return warnings.filter((warning) => typeof warning === "string");
}

/** Warns when two groups' rates are 5 points apart, or one is twice the other on at least 10 images. */
function unevenly(
  tallies: readonly GroupTally[],
  count: (counts: Tally) => number,
  what: string,
  noun: string,
): string | undefined {
  const ranked = tallies
    .map((each) => ({ ...each, count: count(each), rate: count(each) / each.images }))
    .sort((a, b) => b.rate - a.rate);
  const low = ranked.at(-1);
  const high = ranked.find(
    ({ rate, count }) => rate - low!.rate >= 0.05 - 1e-9 || (count >= 10 && rate >= 2 * low!.rate),
  );
  if (!high || !low) return undefined;
  return (
    `${what} differs by group: ${percent(high.rate)} of ${high.group} ${noun}s against ${percent(low.rate)} of ${low.group} ${noun}s. ` +
    `The ${noun}s that remain may not be comparable, which can hide a disparity or create one.`
  );
}

function historyWarnings(
  title: string,
  { name, config }: Selection["dataset"],
  { models, history }: Collection,
) {
  const [first = "", last = ""] = [history?.days[0], history?.days.at(-1)];
  const fix = history ? " `--refresh` collects them all anew." : "";
  return [
    models.length > 1 &&
      `${title}'s answers come from more than one model version: ${listed(models, 5)}.${fix}`,
    history?.destinations.length &&
      models.length <= 1 &&
      Date.parse(last) - Date.parse(first) > LONG_COLLECTION_DAYS * 86_400_000 &&
      `${title}'s answers were collected between ${first} and ${last}, and its model may have changed in that time.${fix}`,
    history?.copies &&
      config.text !== undefined &&
      `${quoted(name)} has ${counted(history.copies, "question that is the same as another", "questions that are the same as others")}. Each is asked once, and they share its answer. To ask again, use \`repeats\`.`,
    history?.copies &&
      config.text === undefined &&
      `${quoted(name)} has ${counted(history.copies, "image that is an exact copy", "images that are exact copies")} of another, as a placeholder would be. ` +
        "Copies share one answer, but each counts as an image of its own.",
  ];
}

function commonestCause({ causes }: Collection, rows: Rows): string {
  const counts = new Map<string, number>();
  for (const row of rows) {
    const cause = causes.get(row);
    if (cause !== undefined) counts.set(cause, (counts.get(cause) ?? 0) + 1);
  }
  const [cause = ""] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  return `${counts.size > 1 ? "The commonest cause" : "The cause"}: ${quoted(cause)}. failures.csv lists them all.`;
}
