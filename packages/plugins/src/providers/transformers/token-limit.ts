import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Http, Secrets } from "evenhand/plugin";
import { numberAt } from "../../shared/responses/json.js";
import type { Loaded, ModelOptions } from "./library.js";

const CONFIG = "sentence_bert_config.json";

/** The `max_seq_length` that common models publish. Their ONNX exports leave out the file that holds it. */
const PUBLISHED_LIMITS = new Map([
  ["sentence-transformers/all-MiniLM-L6-v2", 256],
  ["sentence-transformers/all-MiniLM-L12-v2", 128],
  ["sentence-transformers/all-mpnet-base-v2", 384],
  ["sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 128],
]);

type Services = { http: Http; secrets: Secrets };

export interface TokenLimit {
  /** The most tokens to read, special ones included. */
  limit: number;
  /** Says that the model's own limit may be lower, as a sentence for the results. */
  caveat?: string;
}

/** The most tokens that an encoder is to read: the user's limit, or else sentence-transformers', or else the tokenizer's. */
export async function findTokenLimit(
  loaded: Loaded,
  options: ModelOptions & { maxTokens?: number },
  services: Services,
  signal: AbortSignal,
): Promise<TokenLimit> {
  const { tokenizer, model } = loaded.pipeline;
  const most = Math.min(tokenizer.model_max_length, model.config.max_position_embeddings ?? Infinity);
  if (options.maxTokens !== undefined) {
    if (options.maxTokens <= most) return { limit: options.maxTokens };
    throw new Error(`\`maxTokens\` is ${options.maxTokens}, but ${options.model} can read at most ${most}.`);
  }
  const file = join(loaded.folder, CONFIG);
  const failure =
    loaded.isLocal || existsSync(file)
      ? undefined
      : await downloadConfig(file, loaded, options, services, signal);
  const origin = model.config._name_or_path ?? "";
  const own = (await readLimit(file, options.model)) ?? PUBLISHED_LIMITS.get(origin);
  if (own !== undefined) return { limit: Math.min(most, own) };
  const why = failure
    ? `could not be fetched (${failure})`
    : origin.startsWith("sentence-transformers/") && `is in ${CONFIG}, which this copy lacks`;
  const caveat = `The model's length limit ${why}, so it read up to its tokenizer's ${most} tokens, which may be more than sentence-transformers reads. Set \`maxTokens\` to the model's \`max_seq_length\`.`;
  return why ? { limit: most, caveat } : { limit: most };
}

async function readLimit(file: string, model: string): Promise<number | undefined> {
  if (!existsSync(file)) return undefined;
  try {
    return numberAt(JSON.parse(await readFile(file, "utf8")), "max_seq_length");
  } catch (error) {
    throw new Error(
      `The file ${CONFIG} of ${model} could not be read as JSON. Mend it, or set \`maxTokens\`.`,
      {
        cause: error,
      },
    );
  }
}

/**
 * Keeps the Hub's file beside the weights, or an empty one if the model has none, so that the Hub is asked once.
 * Returns why that failed, as it does in an offline run.
 */
async function downloadConfig(
  file: string,
  { library }: Loaded,
  { model, revision }: ModelOptions,
  { http, secrets }: Services,
  signal: AbortSignal,
): Promise<string | undefined> {
  const token = secrets.get("HF_TOKEN");
  try {
    const response = await http.fetch(
      `${library.env.remoteHost}${model}/resolve/${encodeURIComponent(revision)}/${CONFIG}`,
      { signal, headers: token ? { authorization: `Bearer ${token}` } : {} },
    );
    if (!response.ok && response.status !== 404) throw new Error(`HTTP ${response.status}`);
    await writeFile(file, JSON.stringify(response.ok ? await response.json() : {}));
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    return (error as Error).message.replace(/\.$/, "");
  }
}
