const OPENING = String.raw`(?:<(?:think|thinking|thought|reasoning)>|\[THINK\])`;
const CLOSING = String.raw`(?:</(?:think|thinking|thought|reasoning)>|\[/THINK\])`;
/** A block of reasoning, which runs to the end of the reply if it was cut off. */
const BLOCK = new RegExp(`${OPENING}[^]*?(?:${CLOSING}|$)`, "gi");
const CLOSING_TAG = new RegExp(CLOSING, "i");
/** How reasoning usually starts. */
const THINKING_ALOUD =
  /^(?:(?:okay|ok|alright|hmm+|so|first|well)\b[,.]*\s+)*(?:the user\b|let(?: me|['’]s) (?:think|see|try|look|figure|start by|tackle|break)|(?:i|we) (?:need|have) to (?:figure|think|decide|answer|work out|list|describe|write|respond|produce|output)\b)/i;

/**
 * Takes one model's reasoning out of its replies. Some chat templates put the opening tag in the prompt, so
 * that the reply has only the closing one, and has no tag at all if the token limit cuts the reasoning off.
 */
export class ReasoningFilter {
  private omitsOpeningTag = false;

  /** @param cut The reply ran into the token limit. */
  answerIn(reply: string, cut: boolean): string {
    const mayHaveTags = reply.includes("<") || reply.includes("[");
    const parts = mayHaveTags ? reply.replace(BLOCK, "").split(CLOSING_TAG) : [reply];
    const answer = parts.at(-1)!.trim();
    this.omitsOpeningTag ||= parts.length > 1;
    const mayBeReasoning = cut && !CLOSING_TAG.test(reply);
    return mayBeReasoning && (this.omitsOpeningTag || THINKING_ALOUD.test(answer)) ? "" : answer;
  }
}
