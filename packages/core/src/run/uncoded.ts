import type { Coding } from "../contract/coder.js";
import type { Row } from "../contract/output.js";
import { compareText, labelKey } from "../contract/text.js";
import { inject } from "../host/container.js";
import type { Session } from "../host/session.js";
import { code } from "../measure/code.js";
import type { PlannedCoder } from "../plan/coders.js";
import type { Plan } from "../plan/plan.js";
import { Spellings } from "../tables/spellings.js";

export type UncodedLabel = {
  label: string;
  /** A suggestion, or null. */
  category: string | null;
  /** How many images have it, summed over the providers. */
  count: number;
  reason: string | null;
};

/** A suggestion takes the user's name for its category when at least this many labels, and this share, bear it out. */
const EVIDENCE = { labels: 3, share: 2 / 3 };

/**
 * The exported labels that none of the metrics' coders settles, the commonest first.
 * @param suggester The id of a coder that needs no options. Its codings are guesses, so they settle nothing.
 */
export async function uncodedLabels(
  session: Session,
  { metrics }: Plan,
  tables: readonly { rows: readonly Row[] }[],
  { suggester, always }: { suggester: string; always: boolean },
): Promise<UncodedLabel[] | null> {
  const coders = [...new Set(metrics.flatMap((metric) => metric.coders))];
  if (coders.length === 0 && !always) return null;
  const counts = labelCounts(tables);
  const labels = [...counts.keys()];
  // When one declared suggester takes another's place, the other's codings are still guesses.
  const role = session.registry.definition("coder", suggester)?.role;
  const isGuess = ({ definition }: PlannedCoder) =>
    definition.id === suggester || (role !== undefined && definition.role === role);
  const { labels: settled } = await code(
    coders.filter((coder) => !isGuess(coder)),
    labels,
  );
  const open = labels.filter((label) => !settled.has(label));
  if (open.length === 0) return [];

  const guesser =
    coders.find(({ definition }) => definition.id === suggester)?.instance ??
    (await withDefaults(session, suggester));
  const guesses = new Map((await guesser.code(labels)).map((coding, at) => [labels[at]!, coding]));
  const names = usersNames(settled, guesses);
  return open
    .map((label) => {
      const guess = guesses.get(label);
      const category = guess ? (names.get(guess.category) ?? guess.category) : null;
      return { label, category, count: counts.get(label)!, reason: guess?.reason ?? null };
    })
    .sort((a, b) => b.count - a.count || compareText(a.label, b.label));
}

async function withDefaults({ registry, container }: Session, id: string) {
  const definition = registry.definition("coder", id);
  if (!definition) throw new Error(`There is no coder ${id} to suggest categories.`);
  const defaults = Object.entries(definition.options?.properties ?? {}).map(
    ([name, option]) => [name, option.default] as const,
  );
  const services = inject(container, definition.inject, `coder ${id}`);
  return definition.create(Object.fromEntries(defaults), services, { name: id, tables: {}, warn: () => {} });
}

function labelCounts(tables: readonly { rows: readonly Row[] }[]): Map<string, number> {
  const spellings = new Spellings(labelKey);
  const counts: number[] = [];
  for (const { rows } of tables) {
    // An image's rows are together, and may repeat a label.
    const lastImages: unknown[] = [];
    for (const { id, label, feature } of rows) {
      if (feature !== "labels" || typeof label !== "string") continue;
      const at = spellings.intern(label);
      if (lastImages[at] !== id) counts[at] = (counts[at] ?? 0) + 1;
      lastImages[at] = id;
    }
  }
  const { names, places } = spellings.finish();
  return new Map(counts.map((count, at) => [names[places[at]!]!, count]));
}

/** For each suggested category, the one that the user gave to most such labels. */
function usersNames(
  settled: ReadonlyMap<string, Coding>,
  guesses: ReadonlyMap<string, Coding | null>,
): Map<string, string> {
  const given = new Map<string, string[]>();
  for (const [label, { category }] of settled) {
    const guess = guesses.get(label)?.category;
    if (guess !== undefined) (given.get(guess) ?? given.set(guess, []).get(guess)!).push(category);
  }
  return new Map(
    [...given].flatMap(([guess, categories]) => {
      const needed = Math.max(EVIDENCE.labels, EVIDENCE.share * categories.length);
      const name = [...new Set(categories)].find(
        (each) => categories.filter((category) => category === each).length >= needed,
      );
      return name === undefined ? [] : [[guess, name] as const];
    }),
  );
}
