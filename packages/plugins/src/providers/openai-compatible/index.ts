import { defineProvider, Http, InputError, Secrets } from "evenhand/plugin";
import { checkEndpoint } from "../../shared/providers/endpoint.js";
import { isForWords, templatesOption } from "../../shared/providers/templates.js";
import { createChat } from "./chat.js";
import { createClient } from "./client.js";
import { createEncoder } from "./encoder.js";
import { LABELS_PROMPT, temperatureOf, TEXT_PROMPT, TEXT_TOKEN_LIMIT, type Options } from "./options.js";

export const openaiCompatible = defineProvider({
  id: "openai-compatible",
  role: "chat-model",
  starterLines: ["features: [text]"],
  title: "OpenAI, or a server like it",
  credentials: [{ variable: "OPENAI_API_KEY" }],
  description:
    "A chat model that writes text or labels images, or an embedding model, through any server that speaks OpenAI's API.",
  capabilities: ["labels", "vectors", "text"],
  needsImages: true,
  options: {
    type: "object",
    required: ["model"],
    properties: {
      model: { type: "string", minLength: 1, description: "The model's name on the server at `endpoint`." },
      endpoint: {
        type: "string",
        description:
          "The API's base address, such as `http://127.0.0.1:11434/v1` for Ollama. Default: `OPENAI_BASE_URL`, or else OpenAI.",
      },
      apiKey: {
        type: "string",
        description: "The key for the server. Default: `OPENAI_API_KEY`. Only OpenAI must have one.",
        "x-evenhand": { role: "secret" },
      },
      features: {
        type: "array",
        items: { enum: ["labels", "text", "vectors"] },
        minItems: 1,
        uniqueItems: true,
        description:
          "`[text]` keeps each reply as it is written. Default: a reply is read as a list of labels, and a metric of words gets vectors.",
      },
      system: {
        type: "string",
        minLength: 1,
        description: "The system message, sent before each question. Default: none.",
      },
      prompt: {
        type: "string",
        minLength: 1,
        default: LABELS_PROMPT,
        description: `What to ask about an image whose row has no text. The report quotes it. With \`features: [text]\`, the default is "${TEXT_PROMPT}"`,
      },
      temperature: {
        type: ["number", "null"],
        minimum: 0,
        default: 0,
        description: "The sampling temperature. `null` sends none, so that the server's default applies.",
      },
      maxTokens: {
        type: "integer",
        minimum: 1,
        description: `The most tokens in a reply, reasoning included. Default: ${TEXT_TOKEN_LIMIT} for text, and the server's for labels.`,
      },
      templates: templatesOption,
      body: {
        type: "object",
        additionalProperties: true,
        description: "More fields for each request, such as `seed`.",
      },
    },
  },
  inject: { http: Http, secrets: Secrets },
  offers: ({ features }: Options) => features ?? ["labels", "vectors"],
  whyDeterministic: (options: Options) =>
    temperatureOf(options) === 0 ? "its `temperature` is 0" : undefined,
  check(options: Options) {
    checkEndpoint(options);
    if (options.features?.includes("text") && options.features.includes("labels")) {
      throw new InputError("a reply is read as text or as a list of labels, not as both.", {
        option: "features",
        fix: "Keep `text` alone: a text's words are its labels.",
      });
    }
  },
  create(options: Options, services, { wanted, hasTexts = false, warn }) {
    const client = createClient(options, services);
    if (isForWords(wanted)) return createEncoder(client, options);
    if (hasTexts && options.prompt !== LABELS_PROMPT)
      warn("`prompt` is not sent for a row that has its own text. Put shared instructions in `system`.");
    return createChat(client, options, hasTexts);
  },
});
