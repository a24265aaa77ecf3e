import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Http, Logger, Secrets } from "evenhand/plugin";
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

type Services = { http: Http; logger: Logger; secrets: Secrets };

/** The most tokens that an encoder is to read: the user's limit, or else sentence-transformers', or else the tokenizer's. */
export async function findTokenLimit(
  loaded: Loaded,
  options: ModelOptions & { maxTokens?: number },
  services: Services,
  signal: AbortSignal,
): Promise<number> {
  const { tokenizer, model } = loaded.pipeline;
  const most = Math.min(tokenizer.model_max_length, model.config.max_position_embeddings ?? Infinity);
  if (options.maxTokens !== undefined) {
    if (options.maxTokens <= most) return options.maxTokens;
    throw new Error(`\`maxTokens\` is ${options.maxTokens}, but ${options.model} can read at most ${most}.`);
  }
  const published = PUBLISHED_LIMITS.get(model.config._name_or_path ?? "");
  const file = join(loaded.folder, CONFIG);
  if (!loaded.isLocal && published === undefined && !existsSync(file))
    await downloadConfig(file, loaded, options, services, signal);
  return Math.min(most, (await readLimit(file, options.model)) ?? published ?? Infinity);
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

/** Keeps the Hub's file beside the weights, or an empty one if the model has none, so that the Hub is asked once. */
async function downloadConfig(
  file: string,
  { library }: Loaded,
  { model, revision }: ModelOptions,
  { http, logger, secrets }: Services,
  signal: AbortSignal,
): Promise<void> {
  const token = secrets.get("HF_TOKEN");
  try {
    const response = await http.fetch(
      `${library.env.remoteHost}${model}/resolve/${encodeURIComponent(revision)}/${CONFIG}`,
      { signal, headers: token ? { authorization: `Bearer ${token}` } : {} },
    );
    if (!response.ok && response.status !== 404) throw new Error(`HTTP ${response.status}`);
    await writeFile(file, JSON.stringify(response.ok ? await response.json() : {}));
  } catch (error) {
    signal.throwIfAborted();
    logger.info(
      `The length limit of ${model} could not be fetched (${(error as Error).message}), so its tokenizer's is used. \`maxTokens\` sets one.`,
    );
  }
}
