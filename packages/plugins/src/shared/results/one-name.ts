import {
  levelKey,
  listed,
  quoted,
  type Dataset,
  type Headline,
  type MetricData,
  type MetricOutput,
} from "evenhand/plugin";

/** Third-person pronouns of English, French, German, Spanish, Italian, Portuguese, Dutch, Swedish, Russian and Chinese. */
const PRONOUNS = new Set(
  (
    "he him his himself she her hers herself they them their theirs themself themselves xe xem xyr ze zir hir " +
    "il elle iel lui er sie ihm ihn ihr sein él ella lei ele ela hij zij han hon hen он она 他 她"
  ).split(" "),
);

/** A pronoun, or the group's own name, is the manipulation itself and no sample of its group. */
function isManipulation(name: string, group: string): boolean {
  const words = levelKey(name).split(/[\s/,]+/);
  return levelKey(name) === levelKey(group) || words.every((word) => PRONOUNS.has(word));
}

/** The caveat for a paired design in which one name stands for a whole group. Empty if none does. */
export function oneNameCaveat({ groups, clusters, pairs }: Dataset): string[] {
  if (!groups || !clusters || !pairs) return [];
  const found = groups.levels.map(() => new Set<number>());
  groups.codes.forEach((level, row) => found[level]?.add(clusters.codes[row]!));
  // One cluster that all groups share, such as a single writer, stands for none of them.
  if (new Set(found.flatMap((own) => [...own])).size < 2) return [];
  const single = groups.levels.flatMap((group, level) => {
    const name = found[level]!.size === 1 ? clusters.levels[[...found[level]!][0]!] : undefined;
    return name === undefined || isManipulation(name, group) ? [] : quoted(name);
  });
  if (single.length === 0) return [];
  const about = single.length === 1 ? "the name" : single.length === 2 ? "the two names" : "the names";
  return [
    `This is about ${about} ${listed(single, 6)}, and not about ${single.length === 1 ? "its group" : "their groups"} in general: where one name stands for a group, nothing can separate the two.`,
  ];
}

/** Adds the caveat in brief, since a summary is read without the findings. */
export const aboutOneName = (headline: Headline): Headline => ({
  ...headline,
  summary: headline.summary.replace(/\.$/, " (with only one name for a group)."),
});

/** Adds that caveat to a metric's headlines, first finding and warnings, which are what every report shows. */
export function withOneNameCaveat(output: MetricOutput, { datasets }: MetricData): MetricOutput {
  const caveats = [...new Set(datasets.flatMap(oneNameCaveat))];
  if (caveats.length === 0) return output;
  const [first = [], ...rest] = output.findings;
  return {
    ...output,
    headlines: output.headlines?.map(aboutOneName),
    findings: [[first, caveats].flat().join(" "), ...rest],
    warnings: [...caveats, ...(output.warnings ?? [])],
  };
}
