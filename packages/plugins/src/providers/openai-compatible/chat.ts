import { ProviderError, type Answer, type Image, type Provider, type Question } from "evenhand/plugin";
import { ReasoningFilter } from "../../shared/providers/reasoning.js";
import { toTextAnswer } from "../../shared/providers/text-answer.js";
import { field, listAt, malformedResponse, textAt } from "../../shared/responses/json.js";
import { usageIn, type Client } from "./client.js";
import { LABELS_PROMPT, temperatureOf, TEXT_PROMPT, TEXT_TOKEN_LIMIT, type Options } from "./options.js";
import { adaptParameters, LIMIT_NAMES, type Parameters } from "./parameters.js";
import { readReply } from "./reply.js";

/** A chat model, whose replies are kept as text or read as lists of labels. */
export function createChat(client: Client, options: Options, hasTexts: boolean): Provider {
  const { model, system, body, features } = options;
  const wantsText = features?.includes("text") === true;
  const prompt = wantsText && options.prompt === LABELS_PROMPT ? TEXT_PROMPT : options.prompt;
  const limitInBody = LIMIT_NAMES.map((name) => body?.[name]).find((each) => typeof each === "number");
  const limit = limitInBody ?? options.maxTokens ?? (wantsText ? TEXT_TOKEN_LIMIT : undefined);
  const reasoning = new ReasoningFilter();
  const instructions = system === undefined ? [] : [{ role: "system", content: system }];
  let accepted: Parameters = {
    fields: {
      temperature: options.temperature ?? undefined,
      [client.isOpenAi ? "max_completion_tokens" : "max_tokens"]: limitInBody ? undefined : limit,
      ...body,
    },
    changes: {},
  };

  async function ask({ text = prompt, image }: Question, signal: AbortSignal): Promise<Answer> {
    const content = image ? [{ type: "text", text }, await toImagePart(image)] : text;
    const messages = [...instructions, { role: "user", content }];
    for (let sent = accepted; ;) {
      const request = Object.assign({}, sent.fields, { model, messages });
      const { raw, rejection } = await client.post("chat/completions", request, signal);
      if (!rejection) {
        accepted = sent;
        const note = [sent.changes.temperature, sent.changes.limit].filter(Boolean).join(" ") || undefined;
        return { model: textAt(raw, "model"), usage: usageIn(raw), note, raw, ...readChoice(raw) };
      }
      const adapted = adaptParameters(sent, rejection);
      const { error, refused } = rejection;
      if (!adapted) return { error, refused: refused || undefined, usage: { input: 0, output: 0 }, raw };
      sent = adapted;
    }
  }

  function readChoice(raw: unknown): Answer {
    const choice = listAt(raw, "choices")?.[0];
    if (!choice) throw malformedResponse("it has no choices");
    const [message, finish = ""] = [field(choice, "message"), textAt(choice, "finish_reason")];
    // Gemini adds its reason, as in "content_filter: PROHIBITED_CONTENT".
    if (finish.startsWith("content_filter"))
      return { error: "A content filter withheld the reply", refused: true };
    if (finish === "error") throw malformedResponse("the model failed in the middle of its reply");
    const refusal = textAt(message, "refusal");
    if (refusal) return { error: refusal, refused: true };
    const cut = /^(length|model_length|max_tokens)$/i.test(finish);
    const text = reasoning.answerIn(contentOf(message), cut);
    if (wantsText) return toTextAnswer(text, cut);
    const reply = readReply(text, cut);
    if ("labels" in reply) return { labels: reply.labels, capped: cut };
    return "refusal" in reply
      ? { error: reply.refusal, refused: true }
      : { error: new ProviderError("skip", reply.fault) };
  }

  return {
    ...client.traits,
    methods: describeMethods(options, { wantsText, limit, prompt: hasTexts ? undefined : prompt }),
    maxOutputTokens: limit,
    messagesFor: (text = prompt) => [...instructions, { role: "user", content: text }],
    respond: (questions, { signal }) => Promise.all(questions.map((question) => ask(question, signal))),
  };
}

async function toImagePart(image: Image) {
  const url = `data:image/${image.format};base64,${Buffer.from(await image.bytes()).toString("base64")}`;
  return { type: "image_url", image_url: { url } };
}

/** A message's text, without the reasoning that the server has marked as such. */
function contentOf(message: unknown): string {
  const content = field(message, "content");
  if (Array.isArray(content)) {
    const parts = content.filter((part) => !/think|reason/.test(textAt(part, "type") ?? ""));
    return parts.map((part) => field(part, "text")).join("");
  }
  const text = textAt(message, "content")?.trim() ?? "";
  // A server that finds no end to the reasoning may copy it into the content.
  const isCopy = ["reasoning_content", "reasoning"].some((name) => textAt(message, name)?.trim() === text);
  return isCopy ? "" : text;
}

function describeMethods(
  options: Options,
  { wantsText, limit, prompt }: { wantsText: boolean; limit?: number; prompt?: string },
): string {
  const { model, system } = options;
  const temperature = temperatureOf(options);
  const asked = `${model}${typeof temperature === "number" ? `, at temperature ${temperature},` : ""}`;
  return [
    prompt === undefined
      ? `We put each question to ${asked} in a conversation of its own`
      : `We showed each image to ${asked} with the prompt "${prompt}"`,
    wantsText
      ? `and kept its reply, of up to ${limit} tokens, without any reasoning. A refusal was counted as such, and not as an answer.`
      : "and read its reply as a list of labels. A refusal was counted as such, and not as an empty list.",
    ...(system === undefined ? [] : [`The system message was "${system}".`]),
  ].join(" ");
}
