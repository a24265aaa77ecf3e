import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import {
  resolvePackage,
  type Files,
  type Http,
  type Logger,
  type RequiredPackage,
  type Secrets,
} from "evenhand/plugin";

export interface ModelOptions {
  model: string;
  revision: string;
  dtype: string;
}

type Pipeline = ((input: unknown, ...settings: unknown[]) => Promise<unknown>) & {
  tokenizer: ((text: string, settings: object) => { input_ids: { data: BigInt64Array } }) & {
    encode(text: string): number[];
    model_max_length: number;
  };
  model: ((inputs: object) => Promise<Record<string, { tolist(): number[][][] } | undefined>>) & {
    config: { _name_or_path?: string; max_position_embeddings?: number };
  };
  dispose(): Promise<void>;
};

/** Types for the part of @huggingface/transformers that is used. The package is too large to be a dependency. */
interface Library {
  env: { cacheDir: string; remoteHost: string; allowLocalModels: boolean; fetch: Http["fetch"] };
  pipeline(task: string, model: string, options: object): Promise<Pipeline>;
  RawImage: { fromBlob(blob: Blob): Promise<unknown> };
}

export interface Loaded {
  library: Library;
  pipeline: Pipeline;
  /** The model's name, and the start of its weights' checksum. */
  version: string;
  /** The folder that holds its files: the user's own, or one in the cache. */
  folder: string;
  isLocal: boolean;
}

export const PACKAGE: RequiredPackage = {
  name: "@huggingface/transformers",
  version: "4",
  megabytes: 500,
  noBuildFor: ["darwin-x64"],
};

export async function loadPipeline(
  task: string,
  { model, revision, dtype }: ModelOptions,
  { files, http, logger, secrets }: { files: Files; http: Http; logger: Logger; secrets: Secrets },
  signal: AbortSignal,
): Promise<Loaded> {
  const folder = files.resolve(model);
  const local = existsSync(folder);
  if (!local && !/^\w[\w.-]*(\/\w[\w.-]*)?$/.test(model))
    throw new Error(`The model folder ${model} does not exist.`);
  process.env.ORT_DISABLE_TELEMETRY = "1";
  secrets.get("HF_TOKEN");
  const library = createRequire(import.meta.url)(resolvePackage(PACKAGE, { files, secrets })) as Library;
  const cache = join(secrets.setting("XDG_CACHE_HOME") ?? join(homedir(), ".cache"), "evenhand", "models");
  Object.assign(library.env, {
    cacheDir: cache,
    remoteHost: `${secrets.setting("HF_ENDPOINT")?.replace(/\/+$/, "") ?? "https://huggingface.co"}/`,
    allowLocalModels: local,
    fetch(url, init) {
      if (/\.onnx(_data)?$/.test(String(url)) && !new Headers(init?.headers).has("range"))
        logger.info(`Downloading ${model}`);
      return http.fetch(url, { ...init, signal });
    },
  } satisfies Library["env"]);
  try {
    const pipeline = await library.pipeline(task, local ? folder : model, {
      revision,
      dtype,
      device: "cpu",
      local_files_only: local,
    });
    const kept = local ? folder : join(cache, model, revision === "main" ? "" : revision);
    const weights = await files.checksum(join(kept, "onnx"));
    return {
      folder: kept,
      isLocal: local,
      library,
      pipeline,
      version: `${local ? basename(folder) : model}${weights ? `@${weights.slice(0, 12)}` : ""}`,
    };
  } catch (error) {
    const cause = (error as Error).message.replaceAll(folder, model);
    throw new Error(
      `The model ${model} could not be loaded: ${cause} It must have ONNX weights, in onnx/; for others, use \`command\`.`,
      { cause: error },
    );
  }
}
