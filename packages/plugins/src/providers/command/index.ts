import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import {
  defineProvider,
  Files,
  InputError,
  Logger,
  ProviderError,
  type Answer,
  type Capability,
} from "evenhand/plugin";
import { IMAGE_CAPABILITIES } from "../../shared/providers/features.js";
import { embedInTemplates, templateMethods, templatesOption } from "../../shared/providers/templates.js";
import { isRecord } from "../../shared/responses/json.js";
import { Program } from "./program.js";

interface Options {
  command: string | string[];
  features: Capability[];
  templates?: string[];
  env?: Record<string, string>;
  watch?: string[];
}

const CAPABILITIES = [...IMAGE_CAPABILITIES, "vectors"] as const;

export const command = defineProvider({
  id: "command",
  description: "Any program, kept running and spoken to in JSON Lines.",
  capabilities: CAPABILITIES,
  needsImages: true,
  options: {
    type: "object",
    required: ["command"],
    properties: {
      command: {
        type: ["string", "array"],
        items: { type: "string" },
        minItems: 1,
        description: "The program and its arguments. It runs in the audit file's folder, with no shell.",
      },
      features: {
        type: "array",
        items: { enum: CAPABILITIES },
        minItems: 1,
        uniqueItems: true,
        default: ["labels"],
        description: "What its answers hold: any of `labels`, `objects` and `faces`, or `vectors`.",
      },
      templates: templatesOption,
      env: {
        type: "object",
        additionalProperties: { type: "string" },
        description: "Variables to add to the program's environment.",
      },
      watch: {
        type: "array",
        items: { type: "string" },
        description:
          "Further files or folders that its answers depend on, such as weights. A change to one collects anew.",
      },
    },
  },
  inject: { files: Files, logger: Logger },
  offers: ({ features }: Options) => features,
  check(options: Options) {
    if (!splitCommand(options)[0]) throw new InputError("the command is empty.", { option: "command" });
  },
  create(options: Options, { files, logger }, { wanted }) {
    const words = splitCommand(options);
    const program = new Program(words, { cwd: files.resolve("."), env: options.env, logger });
    const forWords = wanted.length > 0 && wanted.every((each) => each === "vectors");
    return {
      // The first answer waits for the model to load, and perhaps to download.
      limits: { batch: forWords ? 32 : 1, concurrency: 1, timeout: 300 },
      takesText: true,
      methods: forWords ? templateMethods("a program of our own", options.templates) : undefined,
      embed: (asked, { language, signal, answeredBy }) =>
        embedInTemplates(asked, options.templates, async (texts) => {
          const answer = await program.ask({ texts, language }, signal);
          const error = answer.error ? toProviderError(answer) : undefined;
          if (error) throw typeof error === "string" ? new Error(error) : error;
          if (typeof answer.model === "string") answeredBy(answer.model);
          return answer.vectors;
        }),
      fingerprint: () => fingerprintFiles(words, options.watch ?? [], files),
      annotate: (images, { signal }) =>
        Promise.all(
          images.map(async (image) => {
            const { id: name, format, width, height } = image;
            const request = {
              name,
              format,
              width,
              height,
              image: Buffer.from(await image.bytes()).toString("base64"),
            };
            return parseAnswer(await program.ask(request, signal), options.features);
          }),
        ),
      close: () => program.close(),
    };
  },
});

/** Splits a command at spaces outside quotes. No other character is special. */
function splitCommand({ command: written }: Options): string[] {
  if (Array.isArray(written)) return written;
  return (written.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"),
  );
}

/** Checksums every file that the command names, so that an edited script or word list is not answered from the store. */
async function fingerprintFiles(
  words: readonly string[],
  watched: readonly string[],
  files: Files,
): Promise<string> {
  const hash = createHash("sha256");
  for (const [at, word] of words.entries()) {
    const path = word.replace(/^--?[\w-]+=/, "");
    const stats = await stat(files.resolve(path)).catch(() => undefined);
    // An interpreter is not the model, and is updated with the machine.
    const isInterpreter =
      at === 0 && words.length > 1 && /(^|[/\\])(python[\d.]*|node|Rscript|(ba)?sh)(\.exe)?$/.test(word);
    if (stats?.isFile() && !isInterpreter) hash.update(`${at} ${await files.checksum(path)}\n`);
  }
  for (const path of watched) {
    const checksum = await files.checksum(path);
    if (!checksum) throw new Error(`\`watch\` names ${path}, which does not exist.`);
    hash.update(`${checksum}\n`);
  }
  return hash.digest("hex");
}

function parseAnswer(raw: Record<string, unknown>, features: readonly Capability[]): Answer {
  const model = typeof raw.model === "string" ? raw.model : undefined;
  if (raw.error || raw.refused)
    return { error: toProviderError(raw), refused: Boolean(raw.refused) || undefined, model, raw };
  const lists = IMAGE_CAPABILITIES.filter((feature) => features.includes(feature)).map((feature) => {
    const list = raw[feature];
    if (!Array.isArray(list))
      throw new Error(`The program gave an answer with no list of ${feature}, and no error.`);
    // Hugging Face pipelines say `label` for `name`.
    return [
      feature,
      list.map((item: unknown) => (isRecord(item) ? { name: item.label, ...item } : { name: item })),
    ];
  });
  return { ...Object.fromEntries(lists), capped: raw.capped === true, model, raw } as Answer;
}

function toProviderError({ error, kind, retryAfter }: Record<string, unknown>): ProviderError | string {
  const message = typeof error === "string" ? error : error ? JSON.stringify(error) : "The program refused";
  if (kind !== "retry" && kind !== "skip" && kind !== "stop") return message;
  return new ProviderError(kind, message, {
    retryAfter: typeof retryAfter === "number" ? retryAfter : undefined,
  });
}
