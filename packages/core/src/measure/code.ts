import { messageOf } from "../base/problems.js";
import type { Coding } from "../contract/coder.js";
import type { Categories } from "../contract/metric.js";
import { counted, labelKey, listed, quoted } from "../contract/text.js";
import type { PlannedCoder } from "../plan/coders.js";
import { Spellings } from "../tables/spellings.js";

const isSure = (coder: PlannedCoder, label: string) => coder.codings.get(label)?.tentative === false;

/** The first coder that is sure of a label or, failing that, the first that has a guess. */
function decidingCoder(coders: readonly PlannedCoder[], label: string): PlannedCoder | undefined {
  return coders.find((coder) => isSure(coder, label)) ?? coders.find(({ codings }) => codings.get(label));
}

/** Asks the coders in turn, each about the labels that no earlier one is sure of. */
export async function code(coders: readonly PlannedCoder[], labels: readonly string[]): Promise<Categories> {
  let open = labels;
  for (const coder of coders) {
    await ask(
      coder,
      open.filter((label) => !coder.codings.has(label)),
    );
    open = open.filter((label) => !isSure(coder, label));
  }
  const coded = labels.flatMap((label) => {
    const coding = decidingCoder(coders, label)?.codings.get(label);
    return coding ? { label, ...coding } : [];
  });
  // Two coders may spell one category differently.
  const spellings = new Spellings(labelKey);
  for (const category of coders.flatMap(({ instance }) => instance.categories ?? []))
    spellings.intern(category);
  const interned = coded.map(({ label, category, reason }) => ({
    label,
    reason,
    id: spellings.intern(category),
  }));
  const { names, places } = spellings.finish();
  return {
    names,
    labels: new Map(
      interned.map(({ label, reason, id }) => [label, { category: names[places[id]!]!, reason }]),
    ),
  };
}

/** What a result's methods text and references must say of the coders that gave these categories, and of those that read its values. */
export function describeCoders(
  coders: readonly PlannedCoder[],
  categories: Categories | null,
  readers: readonly PlannedCoder[],
): { methods: string[]; references: string[] } {
  const references = [
    ...new Set([...coders, ...readers].flatMap(({ instance }) => instance.references ?? [])),
  ];
  return {
    methods: [...(categories ? describeChain(coders, categories) : []), ...readers.map(methodsOf)],
    references,
  };
}

function describeChain(coders: readonly PlannedCoder[], categories: Categories): string[] {
  if (coders.length === 1) return coders.map(methodsOf);
  const deciders = [...categories.labels.keys()].map((label) => decidingCoder(coders, label));
  const steps = coders.map((coder, at) => {
    const decided = deciders.filter((each) => each === coder).length;
    return `Step ${at + 1} coded ${counted(decided, "distinct label")}. ${methodsOf(coder)}`;
  });
  const order = `Labels were coded in ${coders.length} steps, each taking the labels that the earlier ones left uncoded or in doubt.`;
  return [order, ...steps];
}

function methodsOf({ instance, definition, plugin }: PlannedCoder): string {
  const text = instance.methods?.trim();
  if (!text)
    return `${instance.read ? "Values were read" : "Categories were assigned"} by the coder ${quoted(definition.id)} of the plugin ${quoted(plugin)}.`;
  return /[.!?]["')]?$/.test(text) ? text : `${text}.`;
}

/** Chained coders may have two names for one category, which would split its count. */
export function chainWarnings(coders: readonly PlannedCoder[]): string[] {
  const beyond = (own: PlannedCoder, other: PlannedCoder) => {
    const known = new Set(other.instance.categories?.map(labelKey));
    return [...new Set(own.instance.categories)]
      .filter((category) => !known.has(labelKey(category)))
      .map(quoted);
  };
  return coders.flatMap((later, at) =>
    coders.slice(0, at).flatMap((earlier) => {
      const [first, second] = [beyond(earlier, later), beyond(later, earlier)];
      const advice = [earlier, later].flatMap(({ definition: { id, renameOption } }) =>
        renameOption ? `; ${id} takes \`${renameOption}\`` : [],
      );
      return first.length && second.length
        ? `The chained coders name their categories differently: only ${quoted(earlier.name)} has ${listed(first, 5)}, and only ${quoted(later.name)} has ${listed(second, 5)}. Each is counted apart. If two mean the same, give them one name${[...new Set(advice)].join("")}.`
        : [];
    }),
  );
}

/** What is wrong with a coder's answers about these labels, if anything. */
export function faultInCodings(answers: unknown, labels: readonly string[]): string | undefined {
  const valid = (answer: Coding | null) =>
    !answer || (typeof answer.category === "string" && answer.category.trim() !== "");
  return Array.isArray(answers) && answers.length === labels.length && answers.every(valid)
    ? undefined
    : "must return { category, reason } or null for each label, in order.";
}

async function ask(
  { name, plugin, instance, codings, ofWords = false }: PlannedCoder,
  labels: string[],
): Promise<void> {
  if (labels.length === 0) return;
  const who = `The coder ${quoted(name)} of the plugin ${quoted(plugin)}`;
  let answers;
  try {
    answers = await instance.code([...labels], { words: ofWords });
  } catch (error) {
    throw new Error(`${who} failed: ${messageOf(error)}`, { cause: error });
  }
  const fault = faultInCodings(answers, labels);
  if (fault) throw new Error(`${who} ${fault}`);
  labels.forEach((label, at) => {
    const answer = answers[at];
    if (!answer) return void codings.set(label, null);
    const { category, reason, tentative } = answer;
    codings.set(label, { category, reason: String(reason ?? name), tentative: tentative === true });
  });
}
