import type { Random } from "evenhand/plugin";

export function shuffled<Item>(items: readonly Item[], random: Random): Item[] {
  const result = [...items];
  for (let at = result.length - 1; at > 0; at--) {
    const other = random.integer(at + 1);
    [result[at], result[other]] = [result[other]!, result[at]!];
  }
  return result;
}

/** Chances in proportion to `priorities` that add up to `size`. None is above 1. */
export function inclusionProbabilities(priorities: readonly number[], size: number): number[] {
  if (size >= priorities.length) return priorities.map(() => 1);
  for (let certain = new Set<number>(); ;) {
    const rest = priorities.reduce((sum, priority, at) => sum + (certain.has(at) ? 0 : priority), 0);
    const chances = priorities.map((priority, at) =>
      certain.has(at) ? 1 : (priority * (size - certain.size)) / rest,
    );
    if (chances.every((chance) => chance <= 1)) return chances;
    certain = new Set([...chances.keys()].filter((at) => chances[at]! >= 1));
  }
}

/** A systematic sample in random order, so that each row has exactly its chance, and the size is exact. */
export function draw(chances: readonly number[], random: Random): number[] {
  let position = random.next();
  const drawn = shuffled([...chances.keys()], random).filter((row) => {
    position += chances[row]!;
    if (position < 1) return false;
    position--;
    return true;
  });
  return shuffled(drawn, random);
}
