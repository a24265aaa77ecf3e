import {
  defineProvider,
  Http,
  ProviderError,
  Secrets,
  type Answer,
  type Image,
  type Provider,
} from "evenhand/plugin";
import { checkEndpoint } from "../../shared/providers/endpoint.js";
import {
  embedInTemplates,
  isForWords,
  templateMethods,
  templatesOption,
} from "../../shared/providers/templates.js";
import { field, listAt, malformedResponse, numberAt, textAt } from "../../shared/responses/json.js";
import { createClient, type Client, type ClientOptions } from "./client.js";
import { readReply } from "./reply.js";

interface Options extends ClientOptions {
  model: string;
  prompt: string;
  temperature: number | null;
  maxTokens?: number;
  body?: Record<string, unknown>;
  templates?: string[];
}

const PROMPT =
  "List the labels that describe this image. Reply with only a JSON array of short lowercase strings.";

export const openaiCompatible = defineProvider({
  id: "openai-compatible",
  title: "OpenAI, or a server like it",
  credentials: [{ variable: "OPENAI_API_KEY" }],
  description:
    "A vision-language model as a tagger, or an embedding model, through any server that speaks OpenAI's API.",
  capabilities: ["labels", "vectors"],
  needsImages: true,
  options: {
    type: "object",
    required: ["model"],
    properties: {
      model: { type: "string", minLength: 1, description: "The model's name on that server." },
      endpoint: {
        type: "string",
        description:
          "The API's base address, such as `http://127.0.0.1:11434/v1` for Ollama. Default: `OPENAI_BASE_URL`, or else OpenAI.",
      },
      apiKey: {
        type: "string",
        description: "Default: `OPENAI_API_KEY`. Only OpenAI must have one.",
        "x-evenhand": { role: "secret" },
      },
      prompt: {
        type: "string",
        minLength: 1,
        default: PROMPT,
        description: "What to ask about each image. The report quotes it.",
      },
      temperature: {
        type: ["number", "null"],
        minimum: 0,
        default: 0,
        description: "The sampling temperature. `null` sends none, for a model that refuses it.",
      },
      maxTokens: { type: "integer", minimum: 1, description: "The longest reply. Default: the server's." },
      templates: templatesOption,
      body: {
        type: "object",
        additionalProperties: true,
        description: "More fields for each request, such as `seed`.",
      },
    },
  },
  inject: { http: Http, secrets: Secrets },
  check: checkEndpoint,
  create(options: Options, services, { wanted }) {
    const { model, prompt, temperature } = options;
    const client = createClient(options, services);
    if (isForWords(wanted)) return encoder(client, options);
    return {
      ...client.traits,
      methods:
        `We showed each image to ${model}${temperature === null ? "" : `, at temperature ${temperature},`} with the prompt "${prompt}" ` +
        "and read its reply as a list of labels. A refusal was counted as such, and not as an empty list.",
      annotate: (images, { signal }) =>
        Promise.all(images.map((image) => annotate(client, options, image, signal))),
    };
  },
});

function encoder(client: Client, { model, templates, body }: Options): Provider {
  return {
    ...client.traits,
    limits: { ...client.traits.limits, batch: Math.ceil(128 / (templates?.length ?? 1)) },
    takesText: true,
    modelFor: () => "",
    methods: templateMethods(model, templates),
    embed: (words, { signal, answeredBy }) =>
      embedInTemplates(words, templates, async (input) => {
        const { raw, error } = await client.post(
          "embeddings",
          { ...body, model, input, encoding_format: "float" },
          signal,
        );
        if (error) throw error;
        const byIndex = new Map(
          listAt(raw, "data")?.map((item) => [numberAt(item, "index"), listAt(item, "embedding")]),
        );
        if (!input.every((_, at) => byIndex.get(at)?.length)) throw malformedResponse("it lacks a vector");
        answeredBy(textAt(raw, "model") ?? model);
        return input.map((_, at) => byIndex.get(at));
      }),
  };
}

async function annotate(
  client: Client,
  options: Options,
  image: Image,
  signal: AbortSignal,
): Promise<Answer> {
  const url = `data:image/${image.format};base64,${Buffer.from(await image.bytes()).toString("base64")}`;
  const content = [
    { type: "text", text: options.prompt },
    { type: "image_url", image_url: { url } },
  ];
  const request = {
    temperature: options.temperature ?? undefined,
    [client.isOpenAi ? "max_completion_tokens" : "max_tokens"]: options.maxTokens,
    ...options.body,
    model: options.model,
    messages: [{ role: "user", content }],
  };
  const { raw, error } = await client.post("chat/completions", request, signal);
  if (error) {
    const filtered = /content_(filter|policy)/.test(textAt(field(raw, "error"), "code") ?? "");
    return { error, refused: filtered || undefined, raw };
  }
  const choice = listAt(raw, "choices")?.[0];
  if (!choice) throw malformedResponse("it has no choices");
  const [message, finish] = [field(choice, "message"), textAt(choice, "finish_reason")];
  const known = { model: textAt(raw, "model"), raw };
  if (finish === "content_filter")
    return { error: "A content filter withheld the reply", refused: true, ...known };
  const refusal = textAt(message, "refusal");
  if (refusal) return { error: refusal, refused: true, ...known };

  const said = field(message, "content");
  const text = Array.isArray(said)
    ? said.map((part) => textAt(part, "text") ?? "").join("")
    : (textAt(message, "content") ?? "");
  const reply = readReply(text, finish === "length");
  if ("labels" in reply) return { labels: reply.labels, capped: finish === "length", ...known };
  return "refusal" in reply
    ? { error: reply.refusal, refused: true, ...known }
    : { error: new ProviderError("skip", reply.fault), ...known };
}
