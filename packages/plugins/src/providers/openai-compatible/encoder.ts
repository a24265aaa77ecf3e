import type { Provider, Usage } from "evenhand/plugin";
import { embedInTemplates, templateMethods } from "../../shared/providers/templates.js";
import { listAt, malformedResponse, numberAt, textAt } from "../../shared/responses/json.js";
import { usageIn, type Client } from "./client.js";
import type { Options } from "./options.js";

/** The most texts that Gemini's endpoint takes in a request. */
const MAX_INPUTS = 100;

/** An embedding model, asked for words' vectors. */
export function createEncoder(client: Client, { model, templates, body }: Options): Provider {
  async function encode(input: string[], signal: AbortSignal) {
    const request = { ...body, model, input, encoding_format: "float" };
    const { raw, rejection } = await client.post("embeddings", request, signal);
    if (rejection) throw rejection.error;
    // Gemini leaves out an index of 0.
    const byIndex = new Map(
      listAt(raw, "data")?.map((item, at, all) => {
        const hasIndexes = all.some((each) => numberAt(each, "index") !== undefined);
        return [hasIndexes ? (numberAt(item, "index") ?? 0) : at, listAt(item, "embedding")];
      }),
    );
    if (!input.every((_, at) => byIndex.get(at)?.length)) throw malformedResponse("it lacks a vector");
    return {
      vectors: input.map((_, at) => byIndex.get(at)),
      model: textAt(raw, "model"),
      usage: usageIn(raw),
    };
  }

  return {
    ...client.traits,
    limits: {
      ...client.traits.limits,
      batch: Math.max(1, Math.floor(MAX_INPUTS / (templates?.length ?? 1))),
    },
    takesText: true,
    modelFor: () => "",
    methods: templateMethods(model, templates),
    messagesFor: (word = "") =>
      (templates ?? ["{}"]).map((each) => ({ role: "user", content: each.replaceAll("{}", () => word) })),
    async respond(questions, { signal }) {
      const replies: Awaited<ReturnType<typeof encode>>[] = [];
      const words = questions.map(({ text }) => text!);
      const vectors = await embedInTemplates(words, templates, async (texts) => {
        for (let at = 0; at < texts.length; at += MAX_INPUTS)
          replies.push(await encode(texts.slice(at, at + MAX_INPUTS), signal));
        return replies.flatMap((reply) => reply.vectors);
      });
      // The server counts tokens for the whole request, so the words share them.
      const tokens = replies.reduce((sum, { usage }) => sum + (usage?.input ?? NaN), 0);
      const usage: Usage | undefined = tokens >= 0 ? { input: tokens / words.length, output: 0 } : undefined;
      return vectors.map((vector) => ({ vector, model: replies[0]!.model ?? model, usage }));
    },
  };
}
