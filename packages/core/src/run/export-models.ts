import { AuditError } from "../base/problems.js";
import type { Provider } from "../contract/provider.js";
import type { Session } from "../host/session.js";
import type { ProviderPool } from "../plan/provider-pool.js";
import { attemptPlugin, type PlannedProvider } from "../plan/providers.js";

/** The word vectors that a provider trained. */
export interface ExportedModel {
  provider: string;
  words: number;
  /** The lines of word2vec's text format. */
  lines: Iterable<string>;
}

/** Those of the providers that train a model. */
export async function findTrainers(pool: ProviderPool, providers: readonly PlannedProvider[]) {
  const trainers: { provider: PlannedProvider; instance: Provider }[] = [];
  for (const provider of providers.filter(({ definition }) => definition.saved)) {
    const { instance } = await pool.open(provider, []);
    if (instance.trainedModel) trainers.push({ provider, instance });
  }
  return trainers;
}

export async function exportModel(
  session: Session,
  provider: PlannedProvider,
  instance: Provider,
): Promise<ExportedModel> {
  const { signal, problems } = session;
  const model = await attemptPlugin(session, provider, () => instance.trainedModel!({ signal }));
  signal.throwIfAborted();
  if (!model) throw new AuditError(problems.list());
  return { provider: provider.name, words: model.size, lines: word2vecLines(model) };
}

function* word2vecLines(model: ReadonlyMap<string, ArrayLike<number>>): Iterable<string> {
  const [first] = model.values();
  yield `${model.size} ${first?.length ?? 0}\n`;
  // Nine digits give back exactly the 32-bit number that a model computes in.
  for (const [word, vector] of model)
    yield `${word} ${Array.from(vector, (value) => Number(value.toPrecision(9))).join(" ")}\n`;
}
