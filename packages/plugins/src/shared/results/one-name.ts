import { levelKey, listed, quoted, type Dataset, type MetricData, type MetricOutput } from "evenhand/plugin";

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
    return name === undefined || isManipulation(name, group) ? [] : { name: quoted(name), group };
  });
  if (single.length === 0) return [];
  const [names, levels] = [single.map(({ name }) => name), single.map(({ group }) => group)];
  const about = single.length === 1 ? "the name" : single.length === 2 ? "the two names" : "the names";
  return [
    `This is about ${about} ${listed(names, 6)}, and not about ${listed(levels, 6)} in general: with only one name for a group, nothing can separate the name from its group.`,
  ];
}

/** Adds that caveat to a metric's first finding, which is the one that every report shows. */
export function withOneNameCaveat(output: MetricOutput, { datasets }: MetricData): MetricOutput {
  const caveats = [...new Set(datasets.flatMap(oneNameCaveat))];
  if (caveats.length === 0) return output;
  const [first = [], ...rest] = output.findings;
  return { ...output, findings: [[first, caveats].flat().join(" "), ...rest] };
}
