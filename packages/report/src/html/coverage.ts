import { counted, grouped, percent, type Results, type Sample, type Tally } from "@evenhand/core/results";
import { displayName } from "../names.js";
import { headingOf, nounOf, providerTitle } from "../outline.js";
import { markup, type Markup } from "./markup.js";
import { about } from "./provider-switch.js";

const tallyColumns = (noun: string, isText: boolean): [keyof Tally, string][] => [
  ["images", `${noun.replace(/^./u, (first) => first.toUpperCase())}s`],
  ["answered", "Answered"],
  ["failed", "Failed"],
  ["refused", "Refused"],
  ["absent", "Not in the saved results"],
  ["empty", isText ? "Empty" : "No labels"],
  ["capped", isText ? "Cut off" : "List capped"],
];

const SAMPLE: [Exclude<keyof Sample, "dataset">, string][] = [
  ["rows", "Rows"],
  ["excluded", "Excluded"],
  ["noId", "No id"],
  ["duplicates", "Duplicate"],
  ["noGroup", "No group"],
  ["failed", "No answer"],
  ["analysed", "Analysed"],
];

const MOST_GROUPS = 40;

function countTable<Key extends string>(
  corner: string,
  columns: [Key, string][],
  rows: { name: string; counts: Partial<Record<Key, number>>; part?: boolean; whose: Markup }[],
  format = (counts: Partial<Record<Key, number>>, key: Key) => grouped(counts[key] ?? 0),
): Markup {
  return markup`<div class="scroll" tabindex="0" role="region" aria-label="${corner}"><table>
<thead><tr><th scope="col" class="text">${corner}</th>${columns.map(([, title]) => markup`<th scope="col" class="number">${title}</th>`)}</tr></thead>
<tbody>${rows.map(
    ({ name, counts, part, whose }) =>
      markup`<tr${whose}><th scope="row" class="text${part && " part"}">${name}</th>${columns.map(([key]) => markup`<td class="number">${format(counts, key)}</td>`)}</tr>`,
  )}</tbody></table></div>`;
}

/** A count, with its share of the group if it is of refused or cut-off replies. */
function formatWithRate(counts: Partial<Tally>, key: keyof Tally): string {
  const count = counts[key] ?? 0;
  const hasRate = count > 0 && (key === "refused" || key === "capped");
  return grouped(count) + (hasRate ? ` (${percent(count / counts.images!)})` : "");
}

/** `hasTexts` says that some provider wrote text, which the noun does not tell for captions. */
export function coverageMarkup(run: Results, hasTexts: boolean): Markup | undefined {
  const noun = nounOf(run.coverage).replace(/^answer$/, "question");
  const isText = hasTexts || noun === "question";
  const answers = run.coverage.flatMap((coverage) => [
    {
      name: `${providerTitle(run, coverage.provider)} on ${coverage.dataset}`,
      counts: coverage,
      whose: about(run, [coverage.provider]),
    },
    ...coverage.groups.slice(0, MOST_GROUPS).map((counts) => ({
      name: `${displayName(run, counts.by)}: ${displayName(run, counts.group ?? "(missing)")}`,
      counts,
      part: true,
      whose: about(run, [coverage.provider]),
    })),
  ]);
  const cut = run.coverage.reduce((most, { groups }) => Math.max(most, groups.length - MOST_GROUPS), 0);
  const samples = run.results.flatMap((result) =>
    result.samples.map((counts) => ({
      name: `${headingOf(run, result)} (${counts.dataset})`,
      counts,
      whose: about(run, result.providers),
    })),
  );
  const hiddenAtZero = isText ? ["absent", "empty"] : ["absent", "refused"];
  const columns = tallyColumns(noun, isText).filter(
    ([key]) => !hiddenAtZero.includes(key) || run.coverage.some((each) => each[key]),
  );
  const explanation = isText
    ? "A failure or refusal is never taken as an empty answer, and only a measure of refusals counts a refused one. A reply that a limit cut off is read as far as it goes."
    : `A failed or refused ${noun} is left out of every count; it is never taken as one with no labels.`;
  if (!answers.length && !samples.length) return undefined;
  return markup`${
    answers.length > 0 &&
    markup`<p>Which ${noun}s each system answered${noun === "question" ? "" : " for"}. ${explanation}</p>
${countTable("System and group", columns, answers, isText ? formatWithRate : undefined)}
${cut > 0 && markup`<p class="muted">results.json has up to ${counted(cut, "more group")} for each system.</p>`}`
  }
<p>What became of the dataset's rows in each analysis.</p>
${countTable("Analysis", SAMPLE, samples)}`;
}
