import { ProviderError, type Answer } from "evenhand/plugin";
import { isRefusal } from "./refusal.js";

/**
 * What a model wrote, once its reasoning is out, as a text, a refusal or a failure.
 * @param cut The reply ran into the token limit.
 */
export function toTextAnswer(text: string, cut: boolean): Answer {
  if (text) return isRefusal(text, cut) ? { error: text, refused: true } : { text, capped: cut };
  const cause = cut
    ? "The reply ran into the token limit before its answer began; raise the limit (`maxTokens`)"
    : "The reply is empty";
  return { error: new ProviderError("skip", cause) };
}
