import type { Answer, Question } from "evenhand/plugin";
import { embedInTemplates } from "../../shared/providers/templates.js";
import type { Loaded } from "./library.js";

interface Encoding {
  templates?: readonly string[];
  pooling: string;
  /** The most tokens to read, special ones included. */
  limit: number;
}

/** A token takes at least a byte, so a text of this size fits in 256 tokens, and in 128 unless it is mostly symbols. */
const SHORT_TEXT_BYTES = 254;

const fillTemplates = (text: string, templates: readonly string[] = ["{}"]) =>
  templates.map((template) => template.replaceAll("{}", () => text));

/** A store may hold a long text's vector that was cut at the tokenizer's limit, with no flag. A version leaves it unused. */
export const versionOf = (text: string, templates: Encoding["templates"]) =>
  fillTemplates(text, templates).some((each) => Buffer.byteLength(each) > SHORT_TEXT_BYTES) ? "2" : undefined;

/** Gives each text's vector, and flags a text that was longer than the limit. */
export function createEncoder({ pipeline, version }: Loaded, { templates, pooling, limit }: Encoding) {
  const { tokenizer, model } = pipeline;

  /** Cuts as sentence-transformers does. The library's own cut would also drop the closing token, such as [SEP]. */
  async function encodeStart(text: string): Promise<number[]> {
    const inputs = tokenizer(text, { truncation: true, max_length: limit });
    const last = tokenizer.encode(text).at(-1)!;
    if (last === tokenizer.encode("").at(-1)) inputs.input_ids.data[limit - 1] = BigInt(last);
    const outputs = await model(inputs);
    const tokens = (outputs.last_hidden_state ?? outputs.logits ?? outputs.token_embeddings)!.tolist()[0]!;
    const pooled =
      pooling === "mean"
        ? tokens[0]!.map((_, axis) => tokens.reduce((sum, token) => sum + token[axis]!, 0))
        : tokens.at(pooling === "cls" ? 0 : -1)!;
    const length = Math.hypot(...pooled);
    return pooled.map((value) => Math.fround(value / length));
  }

  return async (questions: readonly Question[]): Promise<Answer[]> => {
    const asked = questions.map(({ text }) => text!);
    const filled = asked.map((text) => fillTemplates(text, templates));
    const long = new Set(filled.flat().filter((text) => tokenizer.encode(text).length > limit));
    const vectors = await embedInTemplates(asked, templates, async (texts) => {
      const encoded = new Map<string, number[]>();
      const whole = texts.filter((text) => !long.has(text));
      // In a batch, a shorter text's last token would be padding.
      for (const batch of pooling === "last_token" ? whole.map((text) => [text]) : [whole]) {
        if (batch.length === 0) continue;
        const output = (await pipeline(batch, { pooling, normalize: true })) as { tolist(): number[][] };
        output.tolist().forEach((vector, at) => encoded.set(batch[at]!, vector));
      }
      for (const text of long) encoded.set(text, await encodeStart(text));
      return texts.map((text) => encoded.get(text));
    });
    return vectors.map((vector, at) => ({
      vector,
      capped: filled[at]!.some((text) => long.has(text)),
      model: version,
    }));
  };
}
