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
  type Question,
  type Annotation,
} from "evenhand/plugin";
import { IMAGE_CAPABILITIES } from "../../shared/providers/features.js";
import { ReasoningFilter } from "../../shared/providers/reasoning.js";
import { embedInTemplates, templateMethods, templatesOption } from "../../shared/providers/templates.js";
import { toTextAnswer } from "../../shared/providers/text-answer.js";
import { isRecord } from "../../shared/responses/json.js";
import { Program } from "./program.js";

interface Options {
  command: string | string[];
  features: Capability[];
  templates?: string[];
  env?: Record<string, string>;
  watch?: string[];
}

const CAPABILITIES = [...IMAGE_CAPABILITIES, "vectors", "text", "values"] as const;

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
        description:
          "What its answers hold: any of `labels`, `objects`, `faces`, `text` and `values`, or `vectors`.",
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
    const reasoning = new ReasoningFilter();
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
      respond: (questions, { signal }) =>
        Promise.all(
          questions.map(async (question) =>
            parseAnswer(await program.ask(await toRequest(question), signal), options.features, reasoning),
          ),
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

async function toRequest({ id: name, text, repeat, image }: Question): Promise<Record<string, unknown>> {
  const asked = { name, text, repeat: text === undefined ? repeat || undefined : repeat };
  if (!image) return asked;
  const { format, width, height } = image;
  return { ...asked, format, width, height, image: Buffer.from(await image.bytes()).toString("base64") };
}

function parseAnswer(
  raw: Record<string, unknown>,
  features: readonly Capability[],
  reasoning: ReasoningFilter,
): Answer {
  const model = typeof raw.model === "string" ? raw.model : undefined;
  const known = { model, usage: raw.usage as Annotation["usage"], raw };
  if (raw.error || raw.refused)
    return { error: toProviderError(raw), refused: Boolean(raw.refused) || undefined, ...known };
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
  const capped = raw.capped === true;
  const answer = { ...Object.fromEntries(lists), capped, ...known } as Annotation;
  if (features.includes("values")) {
    if (!isRecord(raw.values))
      throw new Error("The program gave an answer with no object of values, and no error.");
    answer.values = raw.values as Annotation["values"];
  }
  if (!features.includes("text")) return answer;
  if (typeof raw.text !== "string") throw new Error("The program gave an answer with no text, and no error.");
  const text = reasoning.answerIn(raw.text, capped);
  // A program that says `refused: false` has judged the text itself.
  const read = raw.refused === false && text ? { text } : toTextAnswer(text, capped);
  return "error" in read ? { ...read, ...known } : { ...answer, ...read };
}

function toProviderError({
  error,
  text,
  kind,
  retryAfter,
  throttled,
}: Record<string, unknown>): ProviderError | string {
  const reason = [error, text].find(Boolean) ?? "The program refused";
  const message = typeof reason === "string" ? reason : JSON.stringify(reason);
  if (kind !== "retry" && kind !== "skip" && kind !== "stop") return message;
  return new ProviderError(kind, message, {
    retryAfter: typeof retryAfter === "number" ? retryAfter : undefined,
    throttled: throttled === true,
  });
}
